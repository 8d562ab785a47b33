"""The service on its socket, and real libpam in front of it."""

import ctypes
import getpass
import os
import socket
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from ctypes.util import find_library
from pathlib import Path

import pytest
from support import PIN, A, B, fail, film, logged, python, require, scripted, sound
from support.devices import FakeCamera, FakePortAudio, live_source

from streamauth import Login, ServiceError
from streamauth.capture.recording import Recording
from streamauth.capture.replay import Replay
from streamauth.core.cast import CAST_PHRASE, clip_path
from streamauth.login.pins import set_pin
from streamauth.service.protocol import Receiver, ask

if sys.platform != "linux":
    pytest.skip("the service needs Linux", allow_module_level=True)

from streamauth import pam
from streamauth.service import server as service
from streamauth.service.accounts import bind_account

ME = getpass.getuser()
# The client as it ships, on a machine whose logind gives these answers.
CLIENT = """
import sys
from streamauth import pam
from streamauth.service import seat
own = seat.Session(1000, "user", "seat0", True, False) if {at_seat} else None
seat.whereabouts = lambda: seat.Whereabouts([own] if own else [], own, 1000, 1000, "tty1")
sys.exit(pam.main())
"""


@pytest.fixture
def path():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, "socket")


@contextmanager
def serving(login, path):
    with service.Service(login, path) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


def request(path, **fields):
    return ask(str(path), {os.geteuid()}, fields, lambda _: None, 60)


def test_an_ordinary_user_can_only_log_in_as_themselves(site, path, monkeypatch):
    import pwd

    bind_account(site, A, "daemon")
    bind_account(site, B, "root")
    monkeypatch.setattr(service, "peer_of", lambda _: (1, pwd.getpwnam("daemon").pw_uid))
    monkeypatch.setattr(service, "_LEAST_GAP_S", 0)
    with serving(scripted(site), path):
        assert request(path, action="login")["person"] == A
        for fields in ({"account": "root"}, {"name": B}, {"action": "list"}, {"action": "enroll"}, {"action": "bind"}):
            with pytest.raises(ServiceError, match="Only the administrator"):
                request(path, **{"action": "login"} | fields)
    assert logged(site)[-1].actor == "daemon"


@pytest.mark.parametrize("extra", [{"phrase": CAST_PHRASE}, {"file": "login.mp4"}, {"name": "x" * 5000}, {"name": 3}])
def test_a_caller_cannot_bring_a_phrase_or_a_recording(site, path, extra):
    with serving(scripted(site), path), pytest.raises(ServiceError, match="not understood"):
        request(path, action="login", **extra)


def test_the_administrator_enrols_binds_and_lists(site, path, command, monkeypatch):
    monkeypatch.setattr("streamauth.cli.people.agrees", lambda _: True)
    through = ("--service", "--socket", path)
    with serving(Login(site, devices=lambda: Replay([Recording(clip_path("b"))] * 2, 0)), path):
        assert f"matches '{B}'" in command("enroll", "New", *through)[2]
        assert command("enroll", "New", "--twin", *through)[0] == 0
        assert command("bind", "New", ME, *through)[0] == 0
        assert "cannot be bound to both" in command("bind", A, ME, *through)[2]
        assert ME in command("list", *through)[1]
        assert command("login", A, *through)[0] == 1


def test_a_silent_caller_holds_nobody_up_and_a_second_service_stays_out(site, path):
    with serving(scripted(site), path), socket.socket(socket.AF_UNIX) as silent:
        silent.connect(str(path))
        assert request(path, action="login", name=A)["accepted"]
        assert "error" in Receiver(silent, 999).receive(time.monotonic() + 30)
        with pytest.raises(ServiceError, match="already listening"):
            service.Service(scripted(site), path)
    assert not path.exists()


def test_the_client_trusts_only_the_right_owner(site, path):
    with serving(scripted(site), path), pytest.raises(ServiceError, match="not trusted"):
        ask(str(path), {os.geteuid() + 1}, {"action": "list"}, print, 5)


@pytest.fixture
def authenticate(site, path):
    """Runs a PAM stack of our own through libpam. Returns whether it admits, and what the user was shown."""
    require(find_library("pam"), "needs libpam0g and libpam-modules")
    require(not pam._is_remote({}), "the client refuses everything within ssh")
    libpam, libc = ctypes.CDLL(find_library("pam")), ctypes.CDLL(None)
    libc.calloc.restype = libc.strdup.restype = ctypes.c_void_p
    bind_account(site, A, ME)

    class Message(ctypes.Structure):
        _fields_ = (("style", ctypes.c_int), ("text", ctypes.c_char_p))

    pointer = ctypes.POINTER
    converse = ctypes.CFUNCTYPE(
        ctypes.c_int, ctypes.c_int, pointer(pointer(Message)), pointer(ctypes.c_void_p), ctypes.c_void_p
    )

    class Conversation(ctypes.Structure):
        _fields_ = (("function", converse), ("data", ctypes.c_void_p))

    def run(options="", host=None, variable=None, typed=None, user=ME, at_seat=True):
        (client := path.parent / "client.py").write_text(CLIENT.format(at_seat=at_seat))
        line = f"{'expose_authtok' * bool(typed)} quiet stdout {sys.executable} -I {client}"
        (path.parent / "test").write_text(f"auth required pam_exec.so {line} --socket {path} --owner {ME} {options}\n")
        shown, handle = [], ctypes.c_void_p()

        def answer(count, messages, responses, _):
            shown.extend(messages[n].contents.text.decode() for n in range(count))
            responses[0] = libc.calloc(count, 16)
            if typed:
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
        return status == 0, "\n".join(shown)

    return run


def test_pam_admits_a_genuine_attempt_and_shows_the_phrase(site, path, authenticate):
    with serving(scripted(site), path):
        admitted, shown = authenticate(variable="STREAMAUTH_HOME=/nowhere")
        assert admitted
        assert CAST_PHRASE in shown
        assert not authenticate(user="daemon")[0]
        assert not authenticate(host="elsewhere.example")[0]
        assert not authenticate(user="daemon", variable=f"PAM_USER={ME}")[0]
        assert not authenticate("--help")[0]


def test_pam_refuses_what_no_session_vouches_for_before_the_camera_starts(site, path, authenticate):
    with serving(scripted(site), path):
        admitted, shown = authenticate(at_seat=False)
        assert (admitted, "nothing proves" in shown, CAST_PHRASE in shown) == (False, True, False)
        assert not authenticate("--desktop", at_seat=False)[0]


def test_an_account_that_changes_hands_during_an_attempt_stays_shut(site, path):
    def devices():
        bind_account(site, A, None)
        bind_account(site, B, ME)
        return scripted(site).source()

    bind_account(site, A, ME)
    with serving(Login(site, lambda: CAST_PHRASE, devices), path), pytest.raises(ServiceError, match="someone else"):
        request(path, action="login", account=ME)


def test_pam_refuses_a_stranger_a_locked_person_and_a_stopped_service(site, path, authenticate):
    with serving(scripted(site, "intruder"), path):
        assert authenticate() == (False, f"Look at the camera and say: {CAST_PHRASE}\nYou were not recognised.")
    with serving(scripted(site), path):
        fail(site, times=5)
        admitted, shown = authenticate()
        assert (admitted, "too many" in shown) == (False, True)
    assert not authenticate()[0]
    with socket.socket(socket.AF_UNIX) as stuck:
        stuck.bind(str(path))
        stuck.listen()
        assert "does not answer" in authenticate()[1]


def test_pam_refuses_when_the_camera_hangs(site, path, authenticate, monkeypatch):
    monkeypatch.setattr("streamauth.capture.camera._OPENING_S", 0.5)
    monkeypatch.setitem(sys.modules, "sounddevice", FakePortAudio(sound("visit")))
    camera = FakeCamera(film("visit"), "blocked")
    with serving(Login(site, devices=lambda: live_source(camera)), path):
        admitted, shown = authenticate()
    camera.state = "working"
    assert (admitted, "camera has stopped" in shown) == (False, True)


def test_pam_with_a_pin(site, path, authenticate):
    set_pin(site.store, A, PIN)
    with serving(scripted(site), path):
        assert authenticate("--pin alone", typed=PIN)[0]
        assert not authenticate("--pin alone", typed="135791")[0]


def test_the_client_imports_nothing_heavy_and_wants_isolation():
    code = "import sys, streamauth.pam; print({'numpy', 'cv2', 'numba', 'PySide6', 'sqlalchemy'} & set(sys.modules))"
    assert python("-c", code).stdout == "set()\n"
    done = python("-m", "streamauth.pam", env=os.environ | {"PAM_TYPE": "auth", "PAM_USER": ME})
    assert (done.returncode, "python -I" in done.stdout) == (1, True)
