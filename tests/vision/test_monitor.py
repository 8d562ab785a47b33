"""Whether there is one live face, and whether it stays the same."""

import cv2
import numpy as np
import pytest
from streamauth_assets.training.clips import Clip
from support import RATE, A, decide, film, frames, readings, sound, write
from support.batches import between
from support.phrase import speaker

from streamauth import Authenticator, Reason
from streamauth.core.chunks import Picture
from streamauth.core.reasons import MISMATCHES
from streamauth.vision.monitor import SLOWEST_KEYS_S, FaceMonitor
from streamauth.vision.tracker import Tracker

BLACK = np.zeros((480, 640, 3), np.uint8)


def test_the_score_starts_afresh_when_the_face_is_gone_for_long(cast):
    speech = np.concatenate([sound("visit", 3), np.zeros(4 * RATE, "f4")])
    seen = readings(cast, Clip(speech, lambda t: BLACK if 3 < t < 6 else film("visit")(t), 30), A)
    assert between(seen, 4.4, 4.5)[0].score > 9
    assert between(seen, 5.5, 5.6)[0].score == 0
    assert not any(reading.accepted for reading in between(seen, 3.3, 7))


@pytest.mark.parametrize("hidden_s", [0, 0.1, 1])
def test_whoever_replaces_the_face_inherits_nothing(cast, hidden_s):
    def draw(time_s):
        return film("visit")(time_s) if time_s < 3 else BLACK if time_s < 3 + hidden_s else film("stranger")(time_s)

    seen = readings(cast, Clip(sound("visit", 6), draw, 30), A)
    assert between(seen, 2.9, 3)[-1].accepted
    assert not any(r.accepted for r in between(seen, 3 + hidden_s, 6) if r.scene.landmarks is not None)
    assert any(r.scene.is_afresh for r in between(seen, 3 + hidden_s, 3.9 + hidden_s))
    assert seen[-1].reason in MISMATCHES


@pytest.mark.parametrize(("picture", "reason"), [(BLACK, Reason.TOO_DARK), (BLACK + 128, Reason.NO_FACE)])
def test_a_blank_picture_is_refused(cast, picture, reason):
    assert decide(cast, Clip(sound("visit"), lambda _: picture, 30)).reason is reason


@pytest.mark.parametrize(
    "options",
    [
        {"crf": "18"},
        {"crf": "34", "g": "12"},
        {"b": "60k", "g": "30"},
        {"b": "40k", "g": "15"},
        {"b": "30k", "g": "15"},
    ],
)
def test_a_frozen_frame_is_refused_however_it_is_compressed(cast, tmp_path, options):
    frozen = Clip(sound("visit"), lambda _: frames("visit")[20], 30)
    assert cast.verify(A, write(tmp_path / "frozen.mp4", frozen, video_options=options)).reason is Reason.FROZEN


def test_two_faces_pause_the_attempt(cast):
    both = Clip(sound("visit"), lambda t: np.hstack([film(name)(t)[:, 160:480] for name in ("visit", "stranger")]), 30)
    seen = readings(cast, both, A)
    assert {reading.reason for reading in seen} == {Reason.TWO_FACES}


def key_times_s(draw):
    monitor, times_s = FaceMonitor(None, SLOWEST_KEYS_S), np.arange(120) / 30
    return [t for t in times_s if monitor.see(Picture(t, draw(t)), t, may_skip=True).is_key]


def test_a_steady_face_is_described_half_as_often_until_it_changes():
    steady = key_times_s(film("visit"))
    assert np.median(np.diff(steady)) == pytest.approx(0.5, abs=0.04)
    change_s = steady[4] + 0.05
    blurred = key_times_s(lambda t: cv2.blur(film("visit")(t), (21, 21)) if t > change_s else film("visit")(t))
    assert blurred[5] - change_s < 0.3


def test_a_steady_face_is_not_gone_under_the_shortest_cover(cast):
    seen = readings(Authenticator(cast.home, cover_s=0.3), Clip(sound("visit"), film("visit"), 30), A)
    assert seen[-1].accepted
    assert not any(reading.scene.is_afresh for reading in seen)


def test_a_face_that_comes_back_elsewhere_is_checked_for_company_at_once():
    alone = np.hstack([frames("visit")[0][:, 160:480], np.full((480, 320, 3), 128, np.uint8)])
    pair = np.hstack([np.roll(frames("visit")[0], -90, 0)[:, 160:480], frames("stranger")[0][:, 160:480]])
    tracker = Tracker()
    for time_s in np.arange(0, 0.8, 0.05):
        tracker(alone if time_s < 0.2 else BLACK if time_s < 0.6 else pair, time_s, sparing=True)
    assert tracker.has_rival


def test_tracking_does_not_drift(cast):
    first, *_, last = (
        r.scene.landmarks for r in readings(cast, Clip(sound("visit"), lambda _: frames("visit")[0], 30))
    )
    assert np.abs(last - first).max() < 5


@pytest.mark.parametrize("rate_hz", [10, 60])
def test_any_frame_rate(cast, rate_hz):
    assert decide(cast, Clip(sound("visit"), film("visit"), rate_hz))


def test_eight_frames_a_second_that_a_recorder_repeats(cast):
    assert decide(cast, Clip(sound("visit"), lambda time_s: film("visit")(int(time_s * 8) / 8), 30))


def test_a_grey_camera_whose_every_other_frame_is_unlit(cast):
    def draw(time_s):
        lit = cv2.cvtColor(cv2.cvtColor(film("visit")(time_s), cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
        return lit if round(time_s * 30) % 2 else lit // 40

    assert decide(cast, Clip(sound("visit"), draw, 30))


def test_a_quiet_scene_is_seldom_searched_for_one():
    tracker, searches = Tracker(), []
    detect, tracker._detect = tracker._detect, lambda *given, **more: searches.append(1) or detect(*given, **more)
    assert all(tracker(speaker(n / 30), n / 30) for n in range(120))
    assert len(searches) <= 4
