"""The head-turn challenge, on made-up angles and then on a simulated head."""

from types import SimpleNamespace

import numpy as np
import pytest
from support import PIN, A, frames
from support.heads import Follower, Photo

from streamauth import Authenticator, Login, Reason
from streamauth.liveness import turns
from streamauth.liveness.head_pose import yaw_of
from streamauth.liveness.turns import Turn, TurnCheck, random_turns
from streamauth.login.methods import set_method
from streamauth.login.pins import set_pin
from streamauth.vision.tracker import Tracker

ASKED = [Turn("left", 0.3), Turn("left", 0.5), Turn("right", 0.3)]
YAWS = {"left": 0.3, "right": -0.3, "ahead": 0}


@pytest.fixture
def outcome(monkeypatch):
    """Of a head whose yaw is a function of the cue that was shown `lag` frames ago, and of the time."""
    monkeypatch.setattr(turns, "yaw_of", lambda yaw: yaw)

    def run(yaw=lambda cue, _: YAWS[cue], lag=4, spoil=lambda _: {}):
        check, cues = TurnCheck(ASKED), ["ahead"] * lag
        for n in range(400):
            cues.append(check.cue)
            usual = {"landmarks": yaw(cues[n], n / 20), "picture_trouble": None, "is_afresh": False}
            if reason := check.add(SimpleNamespace(time_s=n / 20, **usual | spoil(n / 20))):
                return reason, check.has_begun
        return None, check.has_begun

    return run


def test_following_the_cues_passes_from_any_resting_angle(outcome):
    assert outcome() == outcome(lambda cue, _: YAWS[cue] + 0.25, lag=30) == (Reason.MATCH, True)


@pytest.mark.parametrize(
    ("how", "expected"),
    [
        ({"yaw": lambda *_: 0}, (Reason.NO_TURNS, False)),
        ({"yaw": lambda cue, _: YAWS[cue] * 0.6}, (Reason.NO_TURNS, False)),
        ({"lag": 70}, (Reason.NO_TURNS, False)),
        ({"lag": 0}, (Reason.WRONG_TURNS, True)),
        ({"yaw": lambda cue, _: -YAWS[cue]}, (Reason.WRONG_TURNS, True)),
        ({"yaw": lambda cue, _: abs(YAWS[cue])}, (Reason.WRONG_TURNS, True)),
        ({"yaw": lambda cue, _: max(YAWS[cue], 0)}, (Reason.WRONG_TURNS, True)),
        ({"yaw": lambda cue, t: YAWS[cue] if t < 0.9 else 0.3}, (None, True)),
        ({"yaw": lambda _, t: 0.35 * np.sin(5 * max(t - 0.9, 0))}, (Reason.WRONG_TURNS, True)),
        ({"spoil": lambda t: {"is_afresh": t == 2}}, (Reason.FACE_CHANGED, True)),
        ({"spoil": lambda t: {"landmarks": None} if 2 < t < 2.8 else {}}, (Reason.FACE_CHANGED, True)),
        ({"spoil": lambda t: {"picture_trouble": Reason.TWO_FACES if 2 < t < 2.7 else None}}, (Reason.TWO_FACES, True)),
        ({"spoil": lambda _: {"picture_trouble": Reason.FROZEN}}, (None, False)),
    ],
)
def test_anything_else_does_not(outcome, how, expected):
    assert outcome(**how) == expected


def test_the_turns_are_random():
    drawn = [random_turns() for _ in range(900)]
    assert len({tuple(turn.side for turn in each) for each in drawn}) == 32
    assert len({turn.pause_s for each in drawn for turn in each}) > 4000


def test_no_affine_map_changes_the_yaw():
    shape = Tracker()(frames("a")[0], 0).shape
    assert yaw_of(shape @ [[0.5, 0.2], [-0.3, 1.1]] + 9) == pytest.approx(yaw_of(shape))


@pytest.mark.parametrize(
    ("face", "view", "reason"),
    [("a", "turned", "match"), ("a", "tilted", "no_turns"), ("b", "turned", "not_recognised")],
)
def test_a_login_without_a_sound(site, face, view, reason):
    set_method(site, A, "face-turns")
    set_pin(site.store, A, PIN)
    visitor = Follower(getattr(Photo(frames(face)[0]), view), rate_hz=10)
    login = Login(Authenticator(false_accept_rate=1e-3), devices=lambda: visitor, turns=lambda: ASKED[1:])
    result = login.run(A, lambda prompt: setattr(visitor, "cue", prompt.phrase), lambda: PIN)
    assert result.for_login()["reason_code"] == reason
