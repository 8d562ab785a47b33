"""Reading manifests."""

import pytest
from support.manifests import ROWS, manifest

from streamauth import SettingsError
from streamauth.evaluation.manifest import read_manifest


def test_a_manifest_as_spreadsheets_save_it(folder):
    clean = read_manifest(manifest(folder, ROWS))
    body = "".join(f'"{file}"; {role.title()} ;{person};\r\n;;;\r\n' for person, role, file in ROWS)
    (folder / "excel.csv").write_text(f"Lobby trials\r\n\r\nFile;Role;Person;Notes\r\n{body}", "utf-8-sig", newline="")
    assert read_manifest(folder / "excel.csv") == clean


@pytest.mark.parametrize(
    ("row", "words"),
    [
        (("a", "test", "a.mp4"), "line 8: the role is 'test'"),
        (("a", "probe", "gone.mp4"), "no file 'gone.mp4'"),
        (("", "probe", "a.mp4"), "cannot be empty"),
        (("b", "probe", "photo.png"), "already a probe of 'a'"),
    ],
)
def test_a_wrong_row_is_named(folder, row, words):
    with pytest.raises(SettingsError, match=words):
        read_manifest(manifest(folder, [*ROWS, row]))
