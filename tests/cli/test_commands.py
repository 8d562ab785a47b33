import json
import re
import sys

import pytest
from support import ROOT, A, B, python

from streamauth import Authenticator
from streamauth.core.cast import clip_path

VISIT, STRANGER = clip_path("visit"), clip_path("stranger")


def test_enrol_list_verify_identify_remove(command):
    assert command("list", "--json")[:2] == (0, "[]\n")
    assert command("enroll", "Ada", clip_path("a"))[0] == 0
    assert [person["name"] for person in json.loads(command("list", "--json")[1])] == ["Ada"]
    status, out, _ = command("verify", "Ada", VISIT, "--json")
    result = json.loads(out)
    assert (status, result["accepted"], result["person"], result["liveness_checked"]) == (0, True, "Ada", False)
    assert result["score"] >= result["threshold"]
    status, out, _ = command("identify", STRANGER, "--json")
    result = json.loads(out)
    assert (status, result["accepted"], result["person"]) == (1, False, None)
    assert result["reason"].startswith("Unknown person")
    assert "not a login" in command("identify", VISIT)[2]
    assert command("enroll", "Ada", VISIT)[0] == 2
    assert command("enroll", "Ada", VISIT, "--add")[0] == 0
    assert command("remove", "Ada")[0] == 0
    assert command("verify", "Ada", VISIT)[0] == 2


def test_options_may_come_between_the_arguments(site, command):
    assert command("verify", A, "--json", VISIT)[0] == 0
    assert command("--fusion", "product", "enroll", A, "--replace", VISIT)[0] == 0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("verify", A, "nowhere.mp4"), "nowhere.mp4: No such file"),
        (("verify", A, ""), "not a regular file"),
        (("verify", A, ROOT / "pyproject.toml"), "not a recording"),
        (("verify", "simulated b", VISIT), f"Did you mean '{B}'"),
        (("remove", "Nobody\nat all"), "Nobody named"),
        (("enroll", "New", "nowhere.mp4"), "No such file"),
        (("verify", A, "--camera", "No such camera"), "There is no camera"),
        (("enroll", "New", "--camera", "No such camera"), "There is no camera"),
        (("--camera", "No such camera"), "streamauth demo"),
        (("live", "nowhere.mp4"), "nowhere.mp4: No such file"),
        (("live", ROOT / "docs/window.png"), "is a picture"),
        (("verify", A, VISIT, "--streams", "fcae"), "no stream named 'fcae'"),
        (("verify", A, VISIT, "--fusion", "best"), "no fusion named 'best'"),
        (("verify",), "required"),
    ],
)
def test_an_error_is_one_clear_line(site, command, arguments, words):
    status, out, errors = command(*arguments)
    assert (status, out, errors.count("\n")) == (2, "", 1)
    assert words in errors


def test_an_error_is_json_too_when_asked(site, command):
    status, out, _ = command("identify", "nowhere.mp4", "--json")
    assert (status, json.loads(out)["accepted"], json.loads(out)["reason_code"]) == (2, False, "error")


def test_an_unexpected_failure_is_an_error_and_not_a_refusal(site, command, monkeypatch):
    monkeypatch.setattr(Authenticator, "verify", lambda *_: 1 / 0)
    status, _, errors = command("verify", A, VISIT)
    assert (status, errors.count("\n")) == (2, 1)


@pytest.mark.parametrize("arguments", [("verify", A, VISIT), ("--help",), ("list",)])
def test_nothing_succeeds_under_pam(site, command, monkeypatch, arguments):
    monkeypatch.setenv("PAM_TYPE", "auth")
    assert command(*arguments)[0] == 2


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_a_missing_qt_library_or_display_is_named(command, monkeypatch):
    from streamauth.ui.qt import display

    monkeypatch.setenv("DISPLAY", ":987")
    monkeypatch.setattr(display, "_loads", lambda library: "cursor" not in library)
    status, _, errors = command("live")
    assert (status, errors.count("\n")) == (2, 1)
    assert "apt install libxcb-cursor0" in errors


def test_the_demo_in_a_terminal(command, home):
    status, out, _ = command("demo", "--headless")
    lines = out.splitlines()
    assert status == 0
    assert "simulated" in lines[0]
    assert [f"Accepted: {A}" in line for line in lines[3:]] == [True, True, True, False, True, True, False]
    assert [line.endswith("Constant weights refuse.") for line in lines[3:]] == [False] * 5 + [True, False]
    assert "Refused. Unknown person" in lines[-1]
    quiet, noisy, _, covered, *_ = map(int, re.findall(r"voice weight (\d+)%", out))
    assert noisy < quiet < covered
    assert not home.exists()


def loaded(code, *heavy):
    done = python("-c", f"import sys\n{code}\nprint(*[name for name in {heavy} if name in sys.modules])")
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()[-1]


@pytest.mark.parametrize("argument", ["--help", "list"])
def test_light_commands_import_nothing_heavy(site, argument):
    code = f"from streamauth.cli import main\ntry: main([{argument!r}])\nexcept SystemExit: pass"
    assert loaded(code, "numba", "cv2", "PySide6", "numpy") == ""


def test_the_api_imports_neither_qt_nor_portaudio(site):
    code = f"import streamauth\nassert streamauth.Authenticator().identify({str(VISIT)!r}).person == {A!r}"
    assert loaded(code, "PySide6", "sounddevice", "sklearn", "torch", "onnxruntime", "matplotlib") == ""
