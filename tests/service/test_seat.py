"""Which requests the PAM client takes for those of the person at the screen."""

import ctypes
import os
import sys
from ctypes.util import find_library
from dataclasses import replace

import pytest
from support import require

from streamauth.service import seat
from streamauth.service.seat import Session, Whereabouts, is_at_seat, whereabouts

DESK = Session(1000, "user", "seat0", True, False)
SSH = Session(1000, "user", None, True, True)
CRON = Session(1000, "background", None, True, False)
MANAGER = Session(1000, "manager", None, True, False)
GREETER = Session(110, "greeter", "seat0", True, False, ":0")
AWAY = replace(DESK, is_active=False)

CASES = {
    # sessions, own, owner, uid, service, tty: by default, with --desktop
    "a local session": ([DESK, SSH], DESK, 1000, 1000, "sudo", "/dev/pts/1", True, True),
    "a session that is switched away": ([AWAY], AWAY, 1000, 1000, "sudo", "/dev/tty1", False, False),
    "another seat": ([], replace(DESK, seat="seat1"), 1000, 1000, "sudo", "", False, False),
    "ssh": ([DESK, SSH], SSH, 1000, 1000, "sudo", "/dev/pts/1", False, False),
    "cron": ([DESK, CRON], CRON, 1000, 1000, "sudo", "", False, False),
    "systemd-run --user from cron": ([DESK, CRON], None, 1000, 1000, "sudo", "", False, False),
    "systemd-run --user from ssh": ([DESK, SSH], None, 1000, 1000, "sudo", "/dev/pts/1", False, False),
    "the same while another is at the desk": ([replace(DESK, uid=7)], None, 1000, 1000, "sudo", "", False, False),
    "a desktop's terminal": ([DESK, MANAGER], MANAGER, 1000, 1000, "sudo", "/dev/pts/1", False, True),
    "systemd-run as a system service": ([DESK], None, None, 0, "sudo", "/dev/pts/1", False, False),
    "polkit's helper as a system service": ([DESK], None, None, 0, "polkit-1", "", False, False),
    "polkit's agent, asked from ssh": ([DESK, SSH], DESK, 1000, 1000, "polkit-1", "", False, False),
    "polkit's agent with nobody else": ([DESK], DESK, 1000, 1000, "polkit-1", "", True, True),
    "the console's login": ([], None, None, 0, "login", "/dev/tty1", True, True),
    "a console that is not shown": ([], None, None, 0, "login", "/dev/tty2", False, False),
    "a user who claims the console": ([], None, None, 1000, "login", "tty1", False, False),
    "a service that claims a user's console": ([DESK], None, None, 0, "su", "tty1", False, False),
    "a greeter": ([GREETER], None, None, 0, "lightdm", ":0", True, True),
    "a remote desktop": ([GREETER], None, None, 0, "xrdp-sesman", ":10", False, False),
    "no logind": ([], None, None, 0, "sudo", "", False, False),
}


@pytest.mark.parametrize("case", CASES)
def test_only_proof_of_a_local_active_seat_will_do(case):
    *facts, service, tty, by_default, with_desktop = CASES[case]
    found = Whereabouts(*facts, console="tty1")
    assert [is_at_seat(found, service, tty, trust) for trust in (False, True)] == [by_default, with_desktop]


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_the_real_library_answers():
    require(find_library("systemd"), "needs libsystemd0")
    found = whereabouts()
    assert found.uid == os.getuid()
    assert found.own is None or found.own in found.sessions


class Logind:
    """sd-login's calls: an answer goes through a pointer, and a negative status is an error."""

    def __init__(self, sessions, own, owner):
        self.sessions, self.process = sessions, {"session": own, "owner_uid": owner}

    def sd_get_sessions(self, names):
        names._obj.contents = ctypes.c_char_p.from_buffer((ctypes.c_char_p * 9)(*map(str.encode, self.sessions)))
        return len(self.sessions)

    def sd_session_is_active(self, name):
        return int(self.sessions[name.decode()].is_active)

    def sd_session_is_remote(self, name):
        return int(self.sessions[name.decode()].is_remote)

    def __getitem__(self, function):
        kind, field = function.removeprefix("sd_").split("_get_")

        def call(subject, answer):
            if kind == "pid":
                value = {0: self.process}[subject][field]
            else:
                value = getattr(self.sessions[subject.decode()], field.replace("class", "kind"))
            if value is None:
                return -61
            answer._obj.value = value.encode() if isinstance(value, str) else value
            return 0

        return call


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
@pytest.mark.parametrize(("own", "audited", "expected"), [("2", "1", SSH), (None, "1", AWAY), (None, None, None)])
def test_loginds_answers_are_read_as_they_are(monkeypatch, own, audited, expected):
    sessions, owner = {"1": AWAY, "2": SSH, "c1": GREETER}, 1000 if own else None
    monkeypatch.setattr(ctypes, "CDLL", lambda _: Logind(sessions | {"gone": replace(DESK, uid=None)}, own, owner))
    monkeypatch.setattr(seat, "_line", {"/proc/self/sessionid": audited, "/sys/class/tty/tty0/active": "tty3"}.get)
    assert whereabouts() == Whereabouts([*sessions.values()], expected, owner, os.getuid(), "tty3")
