"""Each person's method and staff number, and that none of them opens another way in."""

import json

import pytest
from support import OTHER_PIN, PIN, fail, logged, sql
from support.door import Door, Visit, enrol

from streamauth import Reason, SettingsError
from streamauth.core import clock as clocks
from streamauth.login import pin_attempt
from streamauth.login.claims import Claim, by_number, without_speech
from streamauth.login.methods import set_method, set_number
from streamauth.login.pins import set_pin
from streamauth.login.refusals import Terms
from streamauth.store.people import Enrolment


@pytest.fixture
def door(monkeypatch, clock):
    made = Door(monkeypatch, "Ada", "Bob")
    set_pin(made.site.store, "Ada", PIN)
    return made


def run(door, pin, face="Ada", **visit):
    door.visit = Visit(face, **visit)
    return door.login.run("Ada", lambda _: None, lambda: pin)


@pytest.mark.parametrize(
    ("method", "with_pin", "shown", "look", "pin_alone"),
    [
        (None, False, "phrase", Reason.MATCH, True),
        ("face-voice", False, "phrase", Reason.MATCH, True),
        ("face-speech", False, "phrase", Reason.MATCH, True),
        (None, True, "phrase", Reason.NEEDS_PIN, False),
        ("face-speech", True, "phrase", Reason.NEEDS_PIN, False),
        ("face-turns", False, "turns", Reason.NEEDS_PIN, False),
        ("pin", False, "", Reason.PIN_ONLY, True),
    ],
)
def test_what_each_method_takes(door, method, with_pin, shown, look, pin_alone):
    set_method(door.site, "Ada", method, with_pin)
    alone = run(door, None)
    assert (alone.reason, bool(alone), "".join(door.shown)[: len(shown)]) == (look, look is Reason.MATCH, shown)
    assert alone.person == ("Ada" if alone else None)
    assert bool(door.login.with_pin("Ada", PIN)) == bool(door.login.with_pin("ada", PIN, at_keypad=True)) == pin_alone
    assert run(door, PIN).person == "Ada"
    assert bool(run(door, OTHER_PIN)) == bool(alone)
    assert bool(run(door, PIN, face=None)) == (method == "pin")
    assert door.look("Bob", "Bob")


@pytest.mark.parametrize("method", ["pin", "face-turns"])
def test_a_phrase_admits_nobody_whose_method_is_another_and_does_not_say_so(door, method):
    set_method(door.site, "Ada", method)
    assert door.look(None, "Ada").for_login() == door.look(None).for_login()
    assert logged(door.site, person="Ada")[-1].cause == "method"


def test_nor_do_turns(door):
    assert door.look(Claim("Bob", "face-turns"), "Bob").reason is Reason.OTHER_METHOD
    assert without_speech(door.site.store, "ada").is_decoy
    assert not door.look(without_speech(door.site.store, "ada"), "Ada").person
    set_method(door.site, "Ada", "face-turns")
    assert door.look(without_speech(door.site.store, "ada"), "Ada").person == "Ada"
    assert door.shown == ["turns"] * 3


def test_a_method_that_gets_stricter_during_a_login_holds(door):
    set_method(door.site, "Ada", "face-speech")
    assert run(door, PIN, meanwhile=lambda: set_method(door.site, "Ada", None)).reason is Reason.OTHER_METHOD
    assert run(door, None, meanwhile=lambda: set_method(door.site, "Ada", None, True)).reason is Reason.NEEDS_PIN


def test_so_does_one_that_changes_while_a_pin_is_checked(door, monkeypatch):
    monkeypatch.setattr(pin_attempt, "is_right_pin", lambda *_: set_method(door.site, "Ada", None, True) or True)
    assert not door.login.with_pin("Ada", PIN)


def test_a_second_factor_cannot_be_guessed_without_the_face(door, monkeypatch):
    set_method(door.site, "Ada", "face-turns")
    hashes = []
    monkeypatch.setattr(pin_attempt, "is_right_pin", lambda pin_hash, _: hashes.append(pin_hash))
    assert door.login.with_pin("Ada", PIN) == door.login.with_pin("Nobody", PIN)
    assert (hashes, logged(door.site, person="Ada")[-1].cause) == ([None, None], "method")


def test_half_a_login_buys_no_guesses_and_works_once(door):
    set_method(door.site, "Ada", None, True)
    half = door.look("Ada", "Ada")
    assert not door.login.second_factor(half, OTHER_PIN)
    assert door.login.second_factor(half, PIN).reason is Reason.NEEDS_PIN
    assert [run(door, OTHER_PIN).reason for _ in range(5)] == [Reason.WRONG_PIN] * 4 + [Reason.WAIT]
    assert run(door, PIN).wait_s == 30
    assert {"event": "lockout", "of": "pin", "person": "Ada", "wait_s": 30} in door.events
    assert "login" not in [event["event"] for event in door.events]


def test_a_pin_completes_only_the_latest_look(door):
    asked = Terms(needs_pin=True)
    first, other = door.look(None, "Ada", asked), door.look(None, "Bob", asked)
    assert not door.login.second_factor(first, PIN)
    assert not door.login.second_factor(other, PIN)
    first = door.look("Ada", "Ada", asked)
    door.look("Bob")
    assert not door.login.second_factor(first, PIN)
    assert not door.login.second_factor(door.look("Bob", "Bob"), PIN)


@pytest.mark.parametrize(("change", "reason"), [(119, "match"), (121, "interrupted"), ("suspend", "interrupted")])
def test_and_only_soon_after_it(door, monkeypatch, change, reason):
    now_s, slept_s = [100.0], [50.0]
    monkeypatch.setattr(clocks, "now_s", lambda: now_s[0])
    monkeypatch.setattr(clocks, "suspended_s", lambda: slept_s[0])
    half = door.look("Ada", "Ada", Terms(needs_pin=True))
    now_s[0], slept_s[0] = (101, 50.3) if change == "suspend" else (100 + change, 50.2)
    done = door.login.second_factor(half, PIN)
    assert (done.reason.code, done.seconds) == (reason, now_s[0] - 100 + 2)


def test_a_suspend_or_a_changed_enrolment_refuses_a_match(door, monkeypatch):
    def replace():
        door.site.remove("Bob")
        enrol(door.site, "Bob")

    assert door.look("Bob", "Bob", meanwhile=replace).reason is Reason.UNKNOWN
    assert door.look(None, "Bob", meanwhile=lambda: door.site.remove("Bob")).reason is Reason.UNKNOWN
    slept = iter(range(999))
    monkeypatch.setattr(clocks, "suspended_s", lambda: next(slept))
    assert door.look("Ada", "Ada").reason is door.login.with_pin("Ada", PIN).reason is Reason.INTERRUPTED


def test_the_sites_demand_for_a_pin_is_a_floor(monkeypatch):
    lax = Door(monkeypatch, "Ada")
    set_pin(lax.site.store, "Ada", PIN)
    strict = Door(monkeypatch, require_pin=True)
    assert (run(strict, None).reason, run(strict, PIN).person) == (Reason.NEEDS_PIN, "Ada")
    with pytest.raises(SettingsError, match="require_pin"):
        set_method(strict.site, "Ada", "pin")
    set_method(lax.site, "Ada", "pin")
    assert run(strict, PIN).reason is Reason.NEEDS_LOOK


def test_damage_does_not_take_a_second_factor_away(door):
    set_method(door.site, "Ada", "face-speech", True)
    sql(door.site, "UPDATE credentials SET sealed = substr(sealed, 2)")
    assert run(door, PIN).reason is Reason.WRONG_PIN
    set_pin(door.site.store, "Ada", OTHER_PIN)
    assert (run(door, None).reason, run(door, OTHER_PIN).person) == (Reason.NEEDS_PIN, "Ada")


def test_a_forged_lookup_reaches_nobody(door):
    set_number(door.site, "Bob", "42")
    sql(door.site, "UPDATE lookups SET name = 'Ada' WHERE kind = 'number'")
    assert by_number(door.site.store, "42").person is None
    assert not door.login.with_pin("42", PIN, at_keypad=True)


def test_a_number_stands_for_the_name_and_gives_no_more_guesses(door):
    set_number(door.site, "Ada", "e1042")
    set_pin(door.site.store, "Guest", OTHER_PIN)
    set_number(door.site, "Guest", "77")
    assert by_number(door.site.store, "000E1042") == Claim("Ada", None, "e1042")
    assert by_number(door.site.store, "77").method == "pin"
    assert door.login.with_pin("00077", OTHER_PIN, at_keypad=True).person == "Guest"
    assert not door.login.with_pin("77", OTHER_PIN)
    for zeros in range(5):
        assert not door.login.with_pin("0" * zeros + "77", PIN, at_keypad=True)
    assert not door.login.with_pin("guest", OTHER_PIN, at_keypad=True)
    assert logged(door.site)[-1][4:7] == ("Guest", "wrong_pin", "locked")


def test_the_commands(door, command):
    assert "and then their PIN.\nThey have no PIN yet" in command("method", "New", "face-turns")[1]
    assert command("method", "Ada", "pin", "--with-pin")[0] == 2
    assert command("number", "Ada", "0042")[0] == 0
    assert "cannot belong to both 'Ada' and 'Bob'" in command("number", "Bob", "42")[2]
    assert [command("number", "Bob", bad)[0] for bad in ("", "P12", "abc", "1 2", "1" * 33)] == [2] * 5
    people = json.loads(command("list", "--json")[1])
    expected = [("0042", None, False), (None, None, False), (None, "face-turns", True)]
    assert [(p["number"], p["method"], p["needs_pin"]) for p in people] == expected
    assert "face-turns + PIN  not enrolled" in command("list")[1]
    assert b"0042" not in door.site.home.database.read_bytes()
    assert command("number", "Ada", "--clear")[0] == command("number", "Bob", "42")[0] == 0


def test_renaming_keeps_all_and_the_log_follows(address, monkeypatch, clock, command):
    door = Door(monkeypatch, "Ada", "Bob", store=address)
    site, where = door.site, ["--store", address] if address else []
    set_pin(site.store, "Ada", PIN)
    site.store.credentials.change("Ada", "bind", account="ada", number="7", method="face-speech")
    fail(site, "look", "Ada", 5)
    fail(site, "pin", "Ada", 5)
    assert [command("rename", "Ada", taken, *where)[0] for taken in ("Bob", "BOB", "Ada", " ")] == [2] * 4
    assert command("rename", "Ada", "Augusta", *where)[1].endswith("they type: augusta\n")
    assert (door.look("Augusta", "Augusta").wait_s, door.login.with_pin("Augusta", PIN).wait_s) == (30, 30)
    clock[0] += 31
    enrol(site, "Ada")
    site.rename("Augusta", "AUGUSTA")
    assert door.login.with_pin("7", PIN, at_keypad=True).person == "AUGUSTA"
    assert list(site.store.credentials.holders("account", "ada")) == ["AUGUSTA"]
    record = site.record("AUGUSTA")
    made = site.store.people.enrolment(record)
    assert (made.sample, list(made.templates.values()), record.is_face_only) == (b"sample", [b"template"], True)
    theirs = ["enrol", "set PIN", "bind", "rename from Ada", "login", "PIN", "rename from Augusta", "PIN"]
    for name in ("AUGUSTA", "Augusta"):
        assert [entry.action for entry in logged(site, person=name)] == theirs
    assert len(logged(site, person="Ada")) == len(theirs) + 1  # Both of those who have had that name.


def test_the_look_must_still_hold_when_the_pin_comes(door):
    half = door.look("Ada", "Ada", Terms(needs_pin=True))
    door.site.store.people.save(Enrolment("Ada", 1, 5.0, None, {}), door.site.record("Ada"))
    assert door.login.second_factor(half, PIN).reason is Reason.UNKNOWN


def test_a_pin_that_is_changed_while_it_is_checked_lets_nobody_in(door, monkeypatch):
    monkeypatch.setattr(pin_attempt, "is_right_pin", lambda *_: set_pin(door.site.store, "Ada", OTHER_PIN) or True)
    assert not door.login.with_pin("Ada", PIN)
