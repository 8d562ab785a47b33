"""Passers-by, missing devices, a store that is away, and the other ways in."""

from contextlib import closing
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
from support import PIN, RATE, frames, logged, sql
from support.door import Door, Visit, enrol

from streamauth import Login, StoreError
from streamauth.core.chunks import Batch, Picture, Sound
from streamauth.kiosk import round as rounds
from streamauth.kiosk.approach import Approach
from streamauth.kiosk.round import Kiosk
from streamauth.login.methods import set_method, set_number
from streamauth.login.pins import set_pin
from streamauth.vision.geometry import NOSE
from streamauth.vision.tracker import Tracker


@pytest.fixture(scope="module")
def face():
    """Its eyes are about 74 pixels apart."""
    return Tracker()(frames("a")[0], 0).shape


def turned(face):
    return face + np.eye(len(face))[:, [NOSE]] * [25, 0]


@pytest.mark.parametrize(
    ("path", "stops"),
    [
        (lambda face, t: face + 6 * np.sin(5 * t), True),
        (lambda face, t: face + np.array([100 * min(t, 1), 0]), True),
        (lambda face, t: face + np.array([60 * t, 0]), False),
        (lambda face, t: face.mean(0) + (face - face.mean(0)) / (2 - 0.3 * t), False),
        (lambda face, t: turned(face), False),
        (lambda face, t: face if t % 1 < 0.7 else turned(face), False),
        (lambda face, t: face / 5, False),
    ],
    ids=["stands", "comes and stops", "walks across", "walks towards", "looks aside", "glances", "is far off"],
)
def test_an_attempt_is_for_someone_who_stops_and_faces_the_kiosk(face, path, stops):
    approach = Approach()
    assert any(approach.see(path(face, n / 5), n / 5) or approach.has_stopped for n in range(16)) == stops


class Lobby:
    """A kiosk whose devices and visitor the test sets."""

    def __init__(self, monkeypatch, face, **settings):
        self.door, self.granted, self.fault, self.has_face = Door(monkeypatch, "Ada", **settings), [], "", False
        set_pin(self.door.site.store, "Ada", PIN)
        monkeypatch.setattr(rounds, "Tracker", lambda _: lambda *_: self.has_face and SimpleNamespace(shape=face))
        self.door.login.source = lambda _: map(self._batch, count())
        self.kiosk = Kiosk(self.door.login, self.granted.append)
        self.screens = self.kiosk.screens()

    def _batch(self, n):
        pictures = [] if "camera" in self.fault else [Picture(n / 10, np.zeros((2, 2, 3), "u1"))]
        sounds = [] if "microphone" in self.fault else [Sound(n / 10, np.zeros(RATE // 10))]
        return Batch(n / 10, pictures, sounds, self.fault)

    def after(self, screens):
        return [next(self.screens) for _ in range(screens)][-1]

    def until(self, stage, *press):
        if press:
            self.kiosk.press(*press)
        return next(screen for _, screen in zip(range(200), self.screens, strict=False) if screen.stage == stage)


@pytest.fixture
def lobby(monkeypatch, face):
    made = Lobby(monkeypatch, face)
    with closing(made.screens):
        yield made


def test_without_devices_it_says_what_is_missing_offers_the_pin_and_recovers(lobby):
    lobby.fault = "No camera was found. No microphone was found."
    screen = lobby.after(20)
    assert (screen.headline, screen.note, screen.keys) == ("Please use your PIN", lobby.fault, {"use-pin"})
    assert screen.detail.startswith("The camera and the microphone are missing")
    for press in (("name", "use-pin"), ("pin", "enter", "ada"), ("granted", "enter", PIN)):
        lobby.until(*press)
    lobby.fault = "No microphone was found."
    lobby.until("idle")
    assert lobby.after(20).detail.startswith("The microphone is missing")
    lobby.fault, lobby.door.visit = "", Visit("Ada")
    assert lobby.after(30).headline == "Welcome"
    lobby.has_face = True
    assert lobby.until("granted").headline == "Welcome, Ada"
    assert [event["event"] for event in lobby.door.events] == ["fault", "login", "fault", "recovery", "login"]


def test_so_it_does_with_devices_that_are_really_not_there(site):
    site.home.settings.write_text('camera = "No such camera"\nmicrophone = "No such microphone"\n')
    set_pin(site.store, "Guest", PIN)
    with closing(Kiosk(Login(site), print).screens()) as screens:
        assert "use-pin" in next(screen for screen in screens if "No such camera" in screen.note).keys


def test_it_starts_while_the_store_is_away_and_takes_up_work_when_it_is_back(lobby):
    def away(*_):
        raise StoreError("It is away.")

    login, offers = lobby.door.login, lobby.door.site.store.credentials.offers
    login.warm_up = lobby.door.site.store.credentials.offers = away
    lobby.has_face = True
    assert lobby.after(30).headline == "Out of order"
    login.warm_up, lobby.door.site.store.credentials.offers = lambda: None, offers
    lobby.kiosk._upkeep.once()
    assert lobby.until("prompt")


def test_choosing_the_pin_during_the_prompt_is_no_failure(lobby):
    lobby.has_face, lobby.door.visit = True, Visit(is_tried=False)
    lobby.until("prompt")
    lobby.until("name", "use-pin")
    assert (sql(lobby.door.site, "SELECT * FROM counters"), logged(lobby.door.site)[-1].outcome) == ([], "abandoned")


def test_a_badge_brings_that_persons_own_method(lobby):
    site = lobby.door.site
    enrol(site, "Bob")
    set_number(site, "Ada", "1")
    set_number(site, "Bob", "2")
    set_method(site, "Ada", "face-turns")
    assert lobby.after(3).keys == {"use-pin", "use-turns", "number", "use-number"}
    lobby.door.visit = Visit("Bob")
    lobby.until("prompt", "number", "0002")
    lobby.until("granted")
    lobby.door.visit = Visit("Ada")
    assert lobby.until("turn", "number", "1").detail == "Face the camera"
    lobby.until("pin")
    lobby.until("granted", "enter", PIN)
    lobby.until("idle")
    for press in (("name", "use-turns"), ("turn", "enter", "nobody")):
        lobby.until(*press)
    assert lobby.until("refused").detail == "You were not recognised."
    assert [result.person for result in lobby.granted] == ["Bob", "Ada"]
