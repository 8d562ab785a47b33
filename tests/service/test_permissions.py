"""Who may ask the service what."""

import os
import pwd
import socket
import time
from contextlib import ExitStack

import pytest
from support import OTHER_PIN, PIN, logged, wait_for
from support.door import Door, Visit
from support.service import request, serving

from streamauth import ServiceError
from streamauth.login.methods import set_method
from streamauth.login.pins import set_pin
from streamauth.service import server as service
from streamauth.service.accounts import bind_account
from streamauth.service.protocol import Receiver, ask
from streamauth.service.requests import Caller, Request
from streamauth.store import credentials

USER = pwd.getpwnam("daemon").pw_uid


@pytest.fixture
def door(monkeypatch, path):
    """Ada has the account daemon, and is at the camera. The caller is `door.uid`."""
    made = Door(monkeypatch, "Ada", "Bob")
    bind_account(made.site, "Ada", "daemon")
    bind_account(made.site, "Bob", "root")
    set_pin(made.site.store, "Ada", PIN)
    made.visit, made.uid = Visit("Ada"), USER
    monkeypatch.setattr(service, "peer_of", lambda _: (1, made.uid))
    monkeypatch.setattr(service, "_LEAST_GAP_S", 0)
    with serving(made.login, path) as made.server:
        yield made


def test_the_administrators_are_root_and_the_services_own_user():
    assert [Caller.of(uid, 500).is_administrator for uid in (0, 500, 1, 501)] == [True, True, False, False]
    assert (Caller.of(USER, 0), Caller.of(2**31 - 7, 0).account) == ((USER, False, "daemon"), None)


@pytest.mark.parametrize("action", ["login", "pin", "switch", "enroll", "bind", "list"])
def test_anyone_else_may_only_log_in_as_themselves_and_use_their_own_switch(action):
    user, nameless, root = Caller(7, False, "ada"), Caller(8, False, None), Caller(0, True, "root")
    for fields in ({}, {"account": "ada"}, {"account": "bob"}, {"name": "Ada"}, {"name": ""}):
        asked = Request(action=action, **fields)
        assert user.may_ask(asked) == (action in ("login", "pin", "switch") and fields in ({}, {"account": "ada"}))
        assert (nameless.may_ask(asked), root.may_ask(asked)) == (False, True)
        assert (user.account_in(asked), root.account_in(asked)) == ("ada", fields.get("account"))


def test_the_service_holds_callers_to_that(door, path):
    assert request(path, action="login")["account"] == logged(door.site)[-1].actor == "daemon"
    with pytest.raises(ServiceError, match="Only the administrator"):
        request(path, action="login", account="root")
    door.visit = Visit("Bob")
    assert not request(path, action="login")["accepted"]
    assert [request(path, action="pin", pin=pin)["accepted"] for pin in (PIN, OTHER_PIN, None)] == [True, False, False]
    door.uid = 0
    assert not request(path, action="login", account="daemon", name="Bob")["accepted"]
    assert request(path, action="login", name="Bob")["account"] is None
    with pytest.raises(ServiceError, match="Nobody is bound"):
        request(path, action="login", account="Bob")


@pytest.mark.parametrize("extra", [{"phrase": "1 2 3"}, {"file": "login.mp4"}, {"name": "x" * 5000}, {"name": 3}])
def test_a_caller_cannot_bring_a_phrase_or_a_recording(door, path, extra):
    with pytest.raises(ServiceError, match="not understood"):
        request(path, action="login", **extra)


def test_a_login_opens_no_credential_but_its_own(door, path, monkeypatch):
    opened, open_one = set(), credentials._opened
    monkeypatch.setattr(credentials, "_opened", lambda *given: opened.add(given[1]) or open_one(*given))
    door.site.store.credentials.offers()
    assert not opened
    assert request(path, action="login")["accepted"] and request(path, action="pin", pin=PIN)["accepted"]
    assert opened == {"Ada"}


def test_an_account_that_changes_hands_during_an_attempt_stays_shut(door, path):
    def swap():
        bind_account(door.site, "Ada", None)
        bind_account(door.site, "Bob", "daemon")

    door.visit = Visit("Ada", meanwhile=swap)
    with pytest.raises(ServiceError, match="someone else"):
        request(path, action="login")


def test_a_pin_completes_only_the_look_of_the_same_caller(door, path):
    set_method(door.site, "Ada", None, with_pin=True)

    def then(uid, pam, first_pam=10):
        door.uid = USER
        half = request(path, action="login", pam=first_pam)
        assert (half["accepted"], half["person"], half["reason_code"]) == (False, None, "needs_pin")
        door.uid = uid
        return request(path, action="pin", account="daemon", pin=PIN, pam=pam)["accepted"]

    assert [then(USER, 11), then(0, 10), then(USER, None, None), then(USER, 10)] == [False, False, False, True]
    assert not request(path, action="pin", pin=PIN, pam=10)["accepted"]
    assert request(path, action="login", pin=PIN)["accepted"]
    assert request(path, action="login", pin=PIN, pam=10)["accepted"]


def test_a_caller_can_ask_for_both_factors_which_a_pin_alone_then_does_not_meet(door, path):
    assert not request(path, action="login", needs_pin=True, pin=OTHER_PIN)["accepted"]
    set_method(door.site, "Ada", "pin")
    assert [request(path, action="login", needs_pin=both, pin=PIN)["accepted"] for both in (True, False)] == [
        False,
        True,
    ]
    assert request(path, action="login")["reason_code"] == "pin_only"


def test_the_switch(door, path, command):
    def switch(uid, *arguments):
        door.uid = uid
        _, output, errors = command("pam", *arguments, "--socket", path)
        door.uid = USER
        return (output + errors).strip(), request(path, action="login", pam=1)["accepted"]

    assert switch(USER, "off") == ("Face login is off for daemon.", False)
    assert (door.shown, logged(door.site)[-1][2:4]) == ([], ("daemon", "switch PAM off for daemon"))
    assert request(path, action="login")["accepted"]
    assert switch(USER, "on") == ("Face login is on for daemon.", True)
    assert switch(USER, "off", "--user", "root")[1]
    assert switch(0, "off", "--user", "root")[1]
    assert switch(0, "off") == ("Face login is off for this machine.\nIt is off for: root.", False)
    assert switch(USER, "on") == ("Face login is on for daemon.\nFace login is off for this machine.", False)
    assert request(path, action="switch")["off_for"] == []
    assert switch(0, "on")[1]
    assert not switch(0, "off", "--user", "daemon")[1]
    assert not switch(USER, "off")[1]
    assert switch(USER, "on") == (
        "streamauth: The administrator switched it off, and only they can switch it on.",
        False,
    )
    assert "no Unix account" in switch(0, "off", "--user", "no such")[0]
    assert switch(0, "on", "--user", "daemon")[1]
    door.site.home.settings.with_name("pam-off.json").write_text("{damaged")
    assert not switch(USER, "on")[1]
    assert switch(0, "on")[1]


def test_it_works_during_an_attempt_and_stops_that_one_while_other_requests_wait(door, path):
    def meanwhile():
        with pytest.raises(ServiceError, match="busy"):
            request(path, action="login")
        request(path, action="switch", on=False)

    door.visit = Visit("Ada", meanwhile=meanwhile)
    with pytest.raises(ServiceError, match="switched off meanwhile"):
        request(path, action="login", pam=1)


def test_an_ordinary_user_can_flood_it_neither_with_requests_nor_with_connections(door, path, monkeypatch):
    monkeypatch.setattr(service, "_REQUEST_S", 60)
    with ExitStack() as stack:
        for _ in range(4):
            stack.enter_context(socket.socket(socket.AF_UNIX)).connect(str(path))
        wait_for(lambda: door.server._connections[USER] == 4)
        (fifth := stack.enter_context(socket.socket(socket.AF_UNIX))).connect(str(path))
        assert Receiver(fifth, 999).receive(time.monotonic() + 30) == {"error": "Too many connections."}
        door.uid = 0
        assert request(path, action="list")["people"]
    wait_for(lambda: not door.server._connections[USER])
    door.uid = USER
    assert request(path, action="login")["accepted"]
    monkeypatch.setattr(service, "_LEAST_GAP_S", 60)
    with pytest.raises(ServiceError, match="Too many requests"):
        request(path, action="login")
    door.uid = 0
    assert request(path, action="list") == request(path, action="list")


def test_a_failure_admits_nobody_and_a_second_service_stays_out(door, path):
    door.visit = Visit("Ada", meanwhile=lambda: 1 / 0)
    with pytest.raises(ServiceError, match="The service failed"):
        request(path, action="login")
    with pytest.raises(ServiceError, match="already listening"):
        service.Service(door.login, path)
    with pytest.raises(ServiceError, match="not trusted"):
        ask(str(path), {os.geteuid() + 1}, {"action": "list"}, print, 5)
