"""``status``, and searching and summing up the audit log."""

import csv
import io
import json
import shutil
import time

import pytest
from support import OTHER_PIN, PIN, fail, logged, sql
from support.door import Door, enrol

from streamauth import Authenticator, Reason
from streamauth.login.methods import set_method
from streamauth.login.pins import set_pin
from streamauth.login.upkeep import Upkeep
from streamauth.store import audit_search


@pytest.fixture
def site(address, home, monkeypatch):
    """A log that takes several pages."""
    monkeypatch.setattr(audit_search, "_PAGE", 2)
    monkeypatch.setattr(audit_search, "_SUMMED_PAGE", 3)
    home.mkdir()
    (home / "settings.toml").write_text(f'store = "{address}"\n' * bool(address))
    made = Authenticator()
    enrol(made, "Ada", "=Bob")
    with made.store.database.transaction(write=True) as transaction:
        lobby, cellar = (Authenticator(kiosk_name=name).store.audit for name in ("lobby", "cellar"))
        lobby.add_each(transaction, "login", ["Ada", "=Bob", "=Bob"], "match")
        lobby.add_each(transaction, "login", [""] * 4, "other_face", cause="face", resembles="Ada")
        cellar.add_each(transaction, "login", ["", "", "=Bob"], "unsure", cause="light")
    return made


def test_filters_alone_and_together(site, command, monkeypatch):
    def count(*options):
        return len(json.loads(command("audit", "--json", *options)[1]))

    assert [count(), count("--person", "Ada"), count("--kiosk", "cellar"), count("--person", "Nobody")] == [12, 6, 3, 0]
    assert [count("--outcome", each) for each in ("accepted", "refused", "light", "other_face", "done")] == [
        3,
        7,
        3,
        4,
        2,
    ]
    assert count("--person", "=Bob", "--kiosk", "cellar", "--outcome", "refused") == 1
    sql(site, "UPDATE audit SET at = at - 3 * 86400 WHERE id < 6 OR id = 9")
    yesterday = time.strftime("%Y-%m-%d", time.localtime(time.time() - 86400))
    assert [count("--since", when) for when in ("2d", yesterday, "4d", "2999-01-01T09:00+01:00")] == [6, 6, 12, 0]
    assert [
        command("audit", *bad)[0]
        for bad in (["--since", "1/2/27"], ["--outcome", "ligth"], ["--prune", "--kiosk", "x"])
    ] == [2] * 3
    assert len(command("audit")[1].splitlines()) == 13


def test_the_summary_says_who_should_add_an_enrolment_and_which_kiosk_needs_a_lamp(site, command):
    site.rename("Ada", "Augusta")
    enrol(site, "Ada")
    found = json.loads(command("audit", "--summary", "--json")[1])
    people = [(row["name"], row["accepted"], row["causes"], row["advice"][:16]) for row in found["people"]]
    assert people == [("Augusta", 1, {"face": 4}, "Add an enrolment"), ("=Bob", 2, {"light": 1}, "")]
    assert [(row["name"], row["refused"]) for row in found["kiosks"]] == [("lobby", 4), ("cellar", 3)]
    assert command("audit", "--summary", "--kiosk", "cellar")[1].endswith("Add a lamp\n")
    assert list(csv.reader(io.StringIO(command("audit", "--summary", "--csv")[1])))[2][:2] == ["person", "'=Bob"]


def test_a_search_opens_only_what_it_finds(site, monkeypatch):
    opened, open_entry = [], audit_search.opened_entry
    monkeypatch.setattr(audit_search, "opened_entry", lambda *given: opened.append(1) or open_entry(*given))
    assert len(logged(site, person="=Bob", outcome="light")) == len(opened) == 1


def test_status(address, monkeypatch, clock, command):
    door = Door(monkeypatch, "Ada", "Bob", store=address, kiosk_name="lobby")
    where = ["--store", address] if address else []
    set_pin(door.site.store, "Guest", PIN)
    set_method(door.site, "New", "face-turns")
    for _ in range(5):
        door.login.with_pin("guest", OTHER_PIN, at_keypad=True)
        door.login.with_pin("nobody", OTHER_PIN, at_keypad=True)
        door.look(None, reason=Reason.LIPS)
    fail(door.site, name="Bob", times=4)
    sql(door.site, "INSERT INTO counters VALUES ('look', 'Ada', 50, 0)")
    door.login.events.trouble("device", "No camera was found.")
    Upkeep(door.login, is_kiosk=True).once()
    clock[0] += 10
    found = json.loads(command("status", "--json", *where)[1])
    locked = [(each["of"], each["name"], each["wait_s"], bool(each["until"])) for each in found["locked"]]
    assert locked == [("kiosk", "lobby", 20, True), ("look", "Ada", None, False), ("pin", "Guest", 20, True)]
    assert (found["people"], found["needs_enrolment"], found["needs_pin"]) == (4, ["New"], ["New"])
    assert [(each["name"], each["trouble"]) for each in found["kiosks"]] == [("lobby", "No camera was found.")]
    assert command("unlock", "--kiosk", "lobby", *where)[0] == 0
    assert "walk-ups" not in command("status", *where)[1]
    clock[0] += 600
    assert "It has stopped reporting. No camera" in command("status", *where)[1]
    assert "No kiosk or service has reported" in command("status", "--forget", "lobby", *where)[1]


def test_status_names_who_must_enrol_again(cast, home, command):
    shutil.copytree(cast.home.key.parent, home)
    sql(Authenticator(), "DELETE FROM samples")
    sql(Authenticator(), "UPDATE templates SET version = 'older'")
    assert "Need to enrol again: Simulated A, Simulated B\n" in command("status")[1]


def test_an_empty_home_has_a_status_and_stays_empty(command, home):
    assert (command("status")[0], command("audit", "--summary")[0], command("audit", "--json")[1]) == (0, 0, "[]\n")
    assert not home.exists()
