"""``enroll --manifest``."""

import json

import pytest
from support import clip, write

from streamauth import Authenticator
from streamauth.admin.staff import read_staff


def test_bad_rows_are_named_the_rest_are_enrolled_and_a_second_run_does_no_harm(command, tmp_path):
    write(tmp_path / "a.mp4", clip("a"))
    (tmp_path / "notes.mp4").write_text("not a video")
    rows = ["Zoë;a.mp4;0042", "Lost;a.mp4;", "Lost;gone.mp4;", "Broken;notes.mp4;", ";a.mp4;", "Other;a.mp4;42.0"]
    (staff := tmp_path / "staff.csv").write_text(
        "\r\n".join(["Our staff", "Person;File;Staff Number", *rows]), "utf-8-sig"
    )
    status, output, errors = command("enroll", "--manifest", staff)
    assert (status, output.splitlines()[0]) == (2, "Enrolled 1. Already here: 0. Failed: 4.")
    for flaw in (
        "line 5: There is no file 'gone.mp4'",
        "line 6: ",
        "line 7: A name",
        "line 8: The staff number '42' belongs",
        "5/5",
    ):
        assert flaw in errors
    assert [(p["name"], p["number"]) for p in json.loads(command("list", "--json")[1])] == [("Zoë", "0042")]
    before = Authenticator().home.database.read_bytes()
    staff.write_text(f"person;file;staff_number\n{rows[0]}", "utf-8")
    assert command("enroll", "--manifest", staff)[:2] == (0, "Enrolled 0. Already here: 1. Failed: 0.\n")
    assert Authenticator().home.database.read_bytes() == before


def test_a_manifest_for_measuring_will_do(tmp_path):
    for name in "ab":
        (tmp_path / name).touch()
    (tmp_path / "m.csv").write_text("person,role,file\nAda,enroll,a\n\nBob,probe,a\nperson,role,file\n Ada ,enrol,b\n")
    assert {name: list(each.files.values()) for name, each in read_staff(tmp_path / "m.csv").items()} == {"Ada": [2, 6]}


@pytest.mark.parametrize(
    ("text", "error"), [("name,file\nAda,a", "columns person and file"), ("person,file\n", "nobody")]
)
def test_a_list_that_is_none(command, tmp_path, text, error):
    (tmp_path / "m.csv").write_text(text)
    assert error in command("enroll", "--manifest", tmp_path / "m.csv")[2]
    assert command("enroll")[0] == 2
