"""The service on its socket, with the real pipeline behind it."""

import socket
import time

from support import A, B, scripted
from support.service import ME, request, serving

from streamauth import Login
from streamauth.capture.recording import Recording
from streamauth.capture.replay import Replay
from streamauth.core.cast import clip_path
from streamauth.service.protocol import Receiver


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


def test_a_silent_caller_holds_nobody_up(site, path):
    with serving(scripted(site), path), socket.socket(socket.AF_UNIX) as silent:
        silent.connect(str(path))
        assert request(path, action="login", name=A)["accepted"]
        assert "error" in Receiver(silent, 999).receive(time.monotonic() + 30)
    assert not path.exists()
