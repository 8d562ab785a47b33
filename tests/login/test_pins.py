"""Choosing a PIN, reaching it from the keypad, and what guessing can and cannot do."""

import csv
import io
import json
import random

import pytest
from argon2 import PasswordHasher
from support import OTHER_PIN, PIN, A, fail, log_in, logged, scripted
from support.door import enrol, quick_hashes

from streamauth import Authenticator, Login, Reason, SettingsError
from streamauth.login import pin_attempt, pins
from streamauth.login.pins import is_guessable, set_pin

WRONG = "905172"


@pytest.fixture(autouse=True)
def cheap(monkeypatch):
    quick_hashes(monkeypatch)


def at_keypad(site, name, pin):
    return Login(site).with_pin(name, pin, at_keypad=True)


def test_repeats_runs_and_the_commonest_choices_are_refused():
    weak = "000000 123456 987654 890123 121212 583583 445566 123321 666888 999998 159753 147258 246810 １２３４５６"  # noqa: RUF001
    for pin in weak.split():
        with pytest.raises(SettingsError, match="too easy"):
            set_pin(Authenticator().store, A, pin)
    assert sum(is_guessable(f"{n:06}") for n in random.Random(0).sample(range(10**6), 500)) < 8


def test_a_persons_own_login_clears_what_a_passer_by_did_to_their_pin(fleet, clock):
    site = fleet()
    set_pin(site.store, A, PIN)
    for _ in range(5):
        at_keypad(site, "simulated a", WRONG)
    assert Login(site).with_pin(A, PIN).reason is Reason.WAIT
    assert log_in(scripted(site), None)
    assert at_keypad(site, "simulated a", PIN)


def test_guessing_gets_slow_but_locks_no_pin_for_good(clock):
    site = Authenticator()
    set_pin(site.store, "Guest", PIN)
    for _ in range(51):
        clock[0] += 3601
        last = Login(site).with_pin("Guest", WRONG)
    assert last.wait_s == pytest.approx(86400 - 3601)
    clock[0] += 86400
    assert Login(site).with_pin("Guest", PIN)


def test_neither_answers_nor_work_tell_which_names_exist(address, clock, monkeypatch):
    site, hashes, is_right = Authenticator(store=address), [], pin_attempt.is_right_pin
    enrol(site, A)
    for name in ("Ada", "José", "Jose"):
        set_pin(site.store, name, PIN)
    site.store.credentials.change("Ada", "bind", account="lovelace")
    monkeypatch.setattr(pin_attempt, "is_right_pin", lambda *given: hashes.append(1) or is_right(*given))

    def answers(name):
        hashes.clear()
        spellings = [name] * 5 + [name.upper(), f" {name}\u200b"]
        return [at_keypad(site, spelling, WRONG).for_login() for spelling in spellings], len(hashes)

    expected = answers("nobody")
    assert [answer["reason_code"] for answer in expected[0]] == ["wrong_pin"] * 5 + ["wait"] * 2
    for name in ("ada", "someone else", "lovelace", "jose", A):
        assert answers(name) == expected
    assert not at_keypad(site, next(p.keypad_name for p in site.people() if p.name == "José"), PIN)
    assert "nobody" not in {entry.person for entry in logged(site)}


def test_a_missing_pin_costs_one_hash_like_any_other(monkeypatch):
    calls = []
    for name in ("hash", "verify"):
        monkeypatch.setattr(PasswordHasher, name, lambda *_: calls.append(1))
    assert not pins.is_right_pin(None, PIN)
    assert len(calls) == 1


def test_what_is_typed_as_a_name_is_not_stored(site):
    at_keypad(site, PIN, WRONG)
    assert PIN.encode() not in site.home.database.read_bytes()


@pytest.mark.parametrize(
    ("name", "typed"),
    [("Søren", "soren"), ("Łukasz", "lukasz"), ("Weiß", "weiss"), ("O'Neil-Æ", "oneil ae"), ("李小龙", "li xiao long")],
)
def test_the_keypad_reaches_any_script(name, typed):
    set_pin(Authenticator().store, name, PIN)
    assert at_keypad(Authenticator(), typed, PIN).person == name


def test_namesakes_are_told_apart_by_their_pins_and_clear_only_their_own_counts(clock):
    site = Authenticator()
    set_pin(site.store, "José", PIN)
    set_pin(site.store, "Jose", OTHER_PIN)
    assert [at_keypad(site, "jose", pin).person for pin in (PIN, OTHER_PIN)] == ["José", "Jose"]
    assert not Login(site).with_pin("José", OTHER_PIN)
    for _ in range(4):
        assert not at_keypad(site, "jose", WRONG)
        assert at_keypad(site, "jose", OTHER_PIN)
    assert not at_keypad(site, "jose", PIN)


def test_everyone_has_a_keypad_name_of_their_own_even_with_the_same_pin(typing, command):
    said = [typing(PIN, "pin", name)[1] for name in ("Zoë", "Zoé", "!!!", "Иван")]
    assert said[-1].endswith("they type: ivan\n")
    people = json.loads(command("list", "--json")[1])
    for person in people:
        assert person["keypad_name"].isascii() and person["keypad_name"].isalnum()
        assert at_keypad(Authenticator(), person["keypad_name"], PIN).person == person["name"]
    assert len(people) == 4
    assert not at_keypad(Authenticator(), "zoe", PIN)


def test_a_pin_is_off_until_set_and_has_its_own_count(fleet, clock):
    site = fleet()
    assert not Login(site).with_pin(A, PIN)
    set_pin(site.store, A, PIN)
    assert site.store.credentials.everyone()[A].pin_hash.startswith("$argon2id$")
    fail(site, times=9)
    assert Login(fleet()).with_pin(A, PIN).person == A
    assert [Login(site).with_pin(A, "000000").reason for _ in range(6)] == [Reason.WRONG_PIN] * 5 + [Reason.WAIT]
    assert not Login(site).with_pin(A, PIN)


@pytest.mark.parametrize("pin", ["12345", "12345a", "", "1" * 65])
def test_a_pin_has_six_digits_or_more(site, pin):
    with pytest.raises(SettingsError):
        set_pin(site.store, A, pin)


def test_a_pin_as_the_second_factor(site):
    strict = Authenticator(require_pin=True)
    assert not log_in(scripted(strict), pin=PIN)
    set_pin(strict.store, A, PIN)
    assert log_in(scripted(strict), pin=PIN).person == A
    assert log_in(scripted(strict)).as_dict()["person"] is None
    assert not log_in(scripted(strict), pin="000000")
    assert not log_in(scripted(strict, "intruder"), pin=PIN)
    assert Login(strict).with_pin(A, PIN).reason is Reason.NEEDS_LOOK


def test_someone_with_only_a_pin_and_the_audit_log(fleet, typing, command):
    assert typing(PIN, "pin", "=Guest")[0] == 0
    assert "PIN only" in command("list")[1]
    assert typing(PIN, "login", "=Guest", "--pin")[0] == 0
    assert typing("999999", "login", "=Guest", "--pin")[0] == 1
    assert command("remove", "=Guest")[0] == 0
    assert typing(PIN, "login", "=Guest", "--pin")[0] == 1
    entries = [
        (e["action"], e["outcome"]) for e in json.loads(command("audit", "--json")[1]) if e["person"] == "=Guest"
    ]
    assert entries == [("set PIN", "done"), ("PIN", "pin"), ("PIN", "wrong_pin"), ("remove", "done")]
    assert list(csv.DictReader(io.StringIO(command("audit", "--csv")[1])))[2]["person"] == "'=Guest"
