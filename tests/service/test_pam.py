"""The documented lines, run by real libpam in front of the service."""

import ctypes
import os
import re
import socket
import sys
from ctypes.util import find_library

import pytest
from support import OTHER_PIN, PIN, ROOT, A, fail, film, logged, python, require, scripted, sound
from support.devices import FakeCamera, FakePortAudio, live_source
from support.door import Door, Visit, scene
from support.service import ME, request, serving

from streamauth import Login, Reason, pam
from streamauth.core.cast import CAST_PHRASE
from streamauth.login.methods import set_method
from streamauth.login.pins import set_pin
from streamauth.service.accounts import bind_account

# The client as it ships, on a machine whose logind gives these answers.
CLIENT = """
import pathlib, sys
from streamauth import pam
from streamauth.service import seat
own = seat.Session(1000, "user", "seat0", True, False) if {at_seat} else None
seat.whereabouts = lambda: seat.Whereabouts([own] if own else [], own, 1000, 1000, "tty1")
pam._LIDS = pathlib.Path(__file__).with_name("lids")
sys.exit(pam.main())
"""
SHIPPED = "/opt/streamauth/bin/python -I -m streamauth.pam"
LINES = re.findall(rf"^auth sufficient .*{SHIPPED}.*", (ROOT / "docs/pam.md").read_text("utf-8"), re.MULTILINE)
LOOK, ALONE, SECOND = (next(line for line in LINES if line.endswith(end)) for end in (SHIPPED, "alone", "second"))
PASSWORD = "open sesame"
# Stands in for pam_unix. Like it, this takes what an earlier module was given, and asks only if there is none.
LATER = f"auth required pam_exec.so quiet expose_authtok /bin/grep -qz [^{PASSWORD}$]"


@pytest.fixture
def authenticate(path):
    """Runs a PAM stack of our own through libpam. Returns whether it admits, and what the user was shown and asked."""
    require(find_library("pam"), "needs libpam0g and libpam-modules")
    require(not pam._is_remote({}), "the client refuses everything within ssh")
    libpam, libc = ctypes.CDLL(find_library("pam")), ctypes.CDLL(None)
    libc.calloc.restype = libc.strdup.restype = ctypes.c_void_p

    class Message(ctypes.Structure):
        _fields_ = (("style", ctypes.c_int), ("text", ctypes.c_char_p))

    pointer = ctypes.POINTER
    converse = ctypes.CFUNCTYPE(
        ctypes.c_int, ctypes.c_int, pointer(pointer(Message)), pointer(ctypes.c_void_p), ctypes.c_void_p
    )

    class Conversation(ctypes.Structure):
        _fields_ = (("function", converse), ("data", ctypes.c_void_p))

    def run(*lines, host=None, variable=None, typed="", user=ME, at_seat=True):
        (client := path.parent / "client.py").write_text(CLIENT.format(at_seat=at_seat))
        ours = f"{sys.executable} -I {client} --socket {path} --owner {ME}"
        (path.parent / "test").write_text("\n".join([*(lines or [LOOK]), LATER, ""]).replace(SHIPPED, ours))
        shown, handle = [], ctypes.c_void_p()

        def answer(count, messages, responses, _):
            is_asked = messages[0].contents.style == 1
            shown.append("?" if is_asked else messages[0].contents.text.decode())
            responses[0] = libc.calloc(count, 16)
            if is_asked:
                ctypes.c_void_p.from_address(responses[0]).value = libc.strdup(typed.encode())
            return 0

        talk = Conversation(converse(answer), None)
        folder = bytes(path.parent)
        assert libpam.pam_start_confdir(b"test", user.encode(), ctypes.byref(talk), folder, ctypes.byref(handle)) == 0
        if host:
            libpam.pam_set_item(handle, 4, host.encode())
        if variable:
            libpam.pam_putenv(handle, variable.encode())
        status = libpam.pam_authenticate(handle, 0)
        libpam.pam_end(handle, status)
        return status == 0, shown

    return run


@pytest.fixture
def door(monkeypatch, path):
    made = Door(monkeypatch, "Ada")
    bind_account(made.site, "Ada", ME)
    set_pin(made.site.store, "Ada", PIN)
    made.visit = Visit("Ada")
    with serving(made.login, path):
        yield made


def said(n=0):
    return f"Look at the camera and say: phrase {n}"


def test_a_genuine_attempt_gets_in_and_a_stranger_goes_on_to_the_password(site, path, authenticate):
    bind_account(site, A, ME)
    with serving(scripted(site), path):
        admitted, shown = authenticate(variable="STREAMAUTH_HOME=/nowhere")
    assert admitted and shown and all(CAST_PHRASE in line for line in shown)
    with serving(scripted(site, "intruder"), path):
        admitted, shown = authenticate()
    assert (admitted, shown[-2:]) == (False, ["You were not recognised.", "?"])


def test_with_nobody_in_view_it_gives_up_early_and_counts_nothing(site, path):
    bind_account(site, A, ME)
    fail(site, times=4)
    with serving(scripted(site, "empty"), path):
        answer = request(path, **pam._request(pam._options(["--docked"]), ME))
    assert (answer["reason_code"], answer["seconds"] < 1.5, fail(site)) == ("no_face", True, 0)


def test_advice_does_not_wipe_out_the_phrase(door, authenticate):
    door.visit = Visit("Ada", scenes=[scene(n, picture_trouble=Reason.TWO_FACES) for n in range(3)])
    assert authenticate() == (True, [said(), f"{said()} ({Reason.TWO_FACES.value})"])


def test_only_a_request_from_the_screen_for_the_bound_account_starts_the_camera(door, authenticate):
    assert "nothing proves" in authenticate(at_seat=False)[1][0]
    assert not authenticate(f"{LOOK} --desktop", at_seat=False)[0]
    assert not authenticate(host="elsewhere.example")[0]
    assert not authenticate(user="daemon")[0]
    assert not authenticate(user="daemon", variable=f"PAM_USER={ME}")[0]
    assert not authenticate(f"{LOOK} --help")[0]
    assert not door.shown


def test_switched_off_or_with_the_lid_closed_it_asks_for_the_password_without_a_word(door, path, authenticate):
    request(path, action="switch", on=False)
    assert authenticate(LOOK, ALONE, typed=PIN) == (False, ["?"])
    request(path, action="switch", on=True)
    (lid := path.parent / "lids/LID0").mkdir(parents=True)
    (lid / "state").write_text("state:      closed\n")
    assert authenticate(typed=PASSWORD) == authenticate(LOOK, ALONE, typed=PIN) == (True, ["?"])
    assert authenticate(f"{LOOK} --docked") == (True, [said()])


def test_one_prompt_takes_the_pin_or_the_password_and_a_password_is_no_guess(door, authenticate):
    assert [authenticate(ALONE, typed=each) for each in (PIN, PASSWORD)] == [(True, ["?"])] * 2
    assert authenticate(ALONE, typed="wrong password") == (False, ["?"])
    assert authenticate(ALONE, typed=OTHER_PIN) == (False, ["?", Reason.WRONG_PIN.value])
    assert [entry.outcome for entry in logged(door.site) if entry.action == "PIN"] == ["pin", "wrong_pin"]


def test_a_second_factor_is_asked_for_after_the_phrase(door, authenticate):
    set_method(door.site, "Ada", None, with_pin=True)
    assert authenticate(LOOK, ALONE, typed=PIN) == (True, [said(), Reason.NEEDS_PIN.value, "?"])
    assert [authenticate(LOOK, ALONE, typed=each)[0] for each in (OTHER_PIN, PASSWORD)] == [False, True]
    door.visit = Visit(None)
    assert not authenticate(LOOK, ALONE, typed=PIN)[0]


def test_or_before_it_in_a_single_line_which_always_wants_both(door, authenticate):
    assert authenticate(SECOND, typed=PIN) == (True, ["?", said()])
    assert authenticate(SECOND, typed=PASSWORD) == (True, ["?"])
    assert [authenticate(SECOND, typed=each)[0] for each in (OTHER_PIN, "")] == [False, False]


def test_pam_unix_does_not_ask_again(door, authenticate):
    stack = (ALONE, "auth requisite pam_unix.so nodelay")
    assert authenticate(*stack, user="no-such-account", typed=PASSWORD) == (False, ["?"])


def test_a_stopped_or_stuck_service_leads_to_the_password(path, authenticate):
    assert authenticate(typed=PASSWORD)[0] and not authenticate()[0]
    with socket.socket(socket.AF_UNIX) as stuck:
        stuck.bind(str(path))
        stuck.listen()
        assert "does not answer" in authenticate(f"{LOOK} --timeout 0.2")[1][0]


def test_so_does_a_camera_that_hangs(site, path, authenticate, monkeypatch):
    bind_account(site, A, ME)
    monkeypatch.setattr("streamauth.capture.camera._OPENING_S", 0.5)
    monkeypatch.setattr("streamauth.login.listening._DEVICES_START_S", 2.0)
    monkeypatch.setitem(sys.modules, "sounddevice", FakePortAudio(sound("visit")))
    camera = FakeCamera(film("visit"), "blocked")
    with serving(Login(site, devices=lambda: live_source(camera)), path):
        admitted, shown = authenticate()
    camera.state = "working"
    assert (admitted, "camera" in shown[0], shown[1:]) == (False, True, ["?"])


def test_the_client_imports_nothing_heavy_and_wants_isolation():
    code = "import sys, streamauth.pam; print({'numpy', 'cv2', 'numba', 'PySide6', 'sqlalchemy'} & set(sys.modules))"
    assert python("-c", code).stdout == "set()\n"
    done = python("-m", "streamauth.pam", env=os.environ | {"PAM_TYPE": "auth", "PAM_USER": ME})
    assert (done.returncode, "python -I" in done.stdout) == (1, True)
