"""The settings file."""

import pytest

from streamauth import Authenticator


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("memory = 4", "no setting 'memory'. Did you mean 'memory_s'"),
        ("false_accept_rate = 0.5", "false_accept_rate cannot be 0.5"),
        ("false_accept_rate = nan", "false_accept_rate cannot be nan"),
        ('keep_samples = "no"', "keep_samples cannot be 'no'"),
        ("streams = []", "streams cannot be"),
        ("memory_s = 4,5", "line 1"),
    ],
)
def test_a_wrong_setting_is_named(home, command, text, words):
    home.mkdir()
    (home / "settings.toml").write_text(text + "\n")
    status, _, errors = command("list")
    assert status == 2
    assert words in errors


def test_settings_as_notepad_saves_them(home):
    home.mkdir()
    (home / "settings.toml").write_bytes('memory_s = 6\r\ncamera = "Caméra"\r\n'.encode("utf-8-sig"))
    assert (Authenticator().settings.memory_s, Authenticator().settings.camera) == (6, "Caméra")
    assert Authenticator(memory_s=7).settings.memory_s == 7


def test_a_folder_may_be_given_as_a_path(home, tmp_path):
    assert Authenticator(models=tmp_path).settings.models == str(tmp_path)
