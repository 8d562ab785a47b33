import sys
import threading
import time
from contextlib import closing
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from support import ROOT, A, film, python, sound
from support.devices import FakeCamera, FakePortAudio, live_source

from streamauth import DeviceError
from streamauth.capture import camera
from streamauth.capture.microphone import Microphone
from streamauth.core import clock
from streamauth.engine.loop import run
from streamauth.loading.warmup import warm_up
from streamauth.verification.attempt import attempt


@pytest.fixture
def portaudio(monkeypatch, cast):
    warm_up(cast.engine(A))
    fake = FakePortAudio(sound("visit"))
    monkeypatch.setitem(sys.modules, "sounddevice", fake)
    return fake


def until(readings, condition):
    """The readings up to the first that meets the condition."""
    seen = []
    for reading in readings:
        seen.append(reading)
        if condition(reading):
            return seen
        assert reading.time_s - seen[0].time_s < 25, reading.explanation
    raise AssertionError("the source ended")


def test_an_attempt_through_the_threads_and_rings_releases_both_devices(cast, portaudio):
    fake = FakeCamera(film("visit"))
    assert attempt(live_source(fake), cast.engine(A), 20)
    assert (fake.opened, fake.released, portaudio.streams) == (1, 1, [])


@pytest.mark.parametrize(
    ("state", "words"), [("unplugged", "camera"), ("blocked", "stopped"), ("frozen", "frozen"), ("starved", "stopped")]
)
def test_a_failing_camera_is_named_accepts_nobody_and_recovers(cast, portaudio, state, words):
    fake = FakeCamera(film("visit"))
    with closing(run(live_source(fake), cast.engine(A))) as readings:
        until(readings, lambda r: r.accepted)
        fake.state = state
        failed = until(readings, lambda r: r.scene.fault)
        assert words in failed[-1].explanation
        assert not any(r.accepted for r in until(readings, lambda r: r.time_s > failed[-1].time_s + 1.5))
        fake.state = "working"
        until(readings, lambda r: r.accepted)


def test_after_a_suspend_the_score_starts_afresh_and_capture_goes_on(cast, portaudio, monkeypatch):
    asleep_s = [0]
    monkeypatch.setattr(clock, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + asleep_s[0]))
    with closing(run(live_source(FakeCamera(film("visit"))), cast.engine(A, endless=True))) as readings:
        until(readings, lambda r: r.accepted)
        asleep_s[0] = 3600
        woken = next(r for r in readings if r.time_s > 3600)
        assert (woken.accepted, woken.score) == (False, pytest.approx(0, abs=5))
        assert until(readings, lambda r: r.accepted)[-1].time_s > woken.time_s + 0.4


def test_a_camera_that_never_returns_is_opened_afresh(cast, portaudio, monkeypatch):
    monkeypatch.setattr(camera, "_OPENING_S", 0.5)
    stuck, working = FakeCamera(film("visit"), "blocked"), FakeCamera(film("visit"))
    source = live_source(stuck)
    source.camera._opener = iter([stuck, *[working] * 5]).__next__
    assert attempt(source, cast.engine(A), 20)
    stuck.state = "working"


def test_a_busy_camera_is_an_error_and_not_a_refusal(cast, portaudio):
    with pytest.raises(DeviceError, match="Another program"):
        attempt(live_source(FakeCamera(film("visit"), "busy")), cast.engine(A), 1)


def test_a_microphone_that_comes_late_and_is_pulled_out(cast, portaudio):
    portaudio.plugged = portaudio._listed = []
    with closing(run(live_source(FakeCamera(film("visit"))), cast.engine(A))) as readings:
        until(readings, lambda r: "No microphone" in r.explanation)
        portaudio.plugged = ["USB Microphone"]
        until(readings, lambda r: r.accepted)
        portaudio.plugged = []
        assert not until(readings, lambda r: "microphone" in r.scene.fault)[-1].accepted


@pytest.mark.parametrize("drift", [0.999, 1.001])
def test_sound_stays_on_the_cameras_clock_despite_drift_and_jitter(monkeypatch, drift):
    microphone, rng, errors_s, now_s = Microphone(), np.random.default_rng(0), [], [0.0]
    monkeypatch.setattr("streamauth.capture.microphone.now_s", lambda: now_s[0])
    _, callback = microphone._new_line(48000)
    delivered = 0
    for n in range(1, 30_000):  # Ten minutes, in which the two clocks part by 0.6 s.
        now_s[0] = n * 0.02 * drift + rng.exponential(0.01)
        callback(np.zeros((960, 2), "f4"), 960, None, None)
        for piece in microphone.read(0):
            delivered += len(piece.samples)
            errors_s.append(piece.end_s - delivered / 16000 * drift)
    assert np.abs(errors_s[100:]).max() < 0.015


def test_a_sideways_grey_camera_with_dark_first_frames(cast, portaudio):
    def draw(time_s):
        grey = cv2.cvtColor(film("visit")(time_s), cv2.COLOR_BGR2GRAY)
        return np.rot90((grey * min(time_s, 1) ** 4).astype("u1")).copy()

    assert attempt(live_source(FakeCamera(draw), rotation=90), cast.engine(A), 20)


def test_a_16_bit_infrared_camera_and_a_microphone_that_clips(cast, portaudio):
    def draw(time_s):
        return cv2.cvtColor(film("visit")(time_s), cv2.COLOR_BGR2GRAY).astype("u2") * 4

    portaudio.say(np.clip(sound("visit") * 3 / np.abs(sound("visit")).max(), -1, 1))
    assert attempt(live_source(FakeCamera(draw)), cast.engine(A), 20)


def test_a_stalled_reader_loses_old_frames_and_says_so(cast, portaudio):
    source = live_source(FakeCamera(film("visit")))
    with closing(iter(source)) as batches:
        next(batch for batch in batches if batch.pictures)
        ring = source.camera._cursor.ring
        goal = ring.written + camera.RING_FRAMES + 12
        while ring.written < goal:
            threading.Event().wait(0.02)
        assert len(next(batches).pictures) <= camera.RING_FRAMES
        assert source.overruns >= 12


def test_a_camera_that_is_slow_to_open_is_not_given_up_on_and_costs_the_attempt_no_time(portaudio, monkeypatch):
    late_s = [0]
    monkeypatch.setattr(clock, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + late_s[0]))
    monkeypatch.setattr(camera, "_OPENING_S", 600)
    fake = FakeCamera(film("visit"))
    fake.may_open.clear()
    with closing(iter(live_source(fake))) as batches:
        next(batches)
        late_s[0] = 300
        waiting = [next(batches) for _ in range(3)]
        fake.may_open.set()
        first = next(batch for batch in batches if batch.pictures)
    assert {(batch.now_s, batch.fault) for batch in waiting} == {(0, "The camera is still opening.")}
    assert (first.now_s < 100, fake.opened) == (True, 1)


def test_a_program_that_ends_with_the_microphone_open_prints_nothing():
    code = """
import sys, numpy, support.devices as fakes
sys.modules["sounddevice"] = fakes.FakePortAudio(numpy.zeros(16000))
batches = iter(fakes.live_source(fakes.FakeCamera(lambda _: numpy.zeros((48, 64, 3), "u1"))))
next(batch for batch in batches if batch.sounds)
"""
    done = python("-c", code, cwd=ROOT / "tests")
    assert (done.returncode, done.stderr) == (0, "")
