"""Clips and helpers that the tests share. Every face and voice here is simulated."""

import os
import subprocess
import sys
import time
from fractions import Fraction
from functools import cache
from itertools import islice
from pathlib import Path

import av
import numpy as np
import pytest
import soxr
from sqlalchemy import text
from streamauth_assets.training.clips import Clip

from streamauth.capture.recording import Recording, read_sound
from streamauth.capture.replay import Replay
from streamauth.core.cast import CAST_PHRASE, clip_path
from streamauth.engine.loop import run
from streamauth.login.login import Login
from streamauth.store import counters
from streamauth.store.audit_search import Filter, entries
from streamauth.verification.attempt import attempt

ROOT = Path(__file__).parents[2]
A, B = "Simulated A", "Simulated B"
RATE = 16000
PIN, OTHER_PIN, PASSPHRASE = "482915", "739104", "correct horse battery"


def require(condition, reason):
    """Skips where something is missing, except in CI, which must have everything."""
    if not condition:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def wait_for(condition, limit_s=60, step=lambda: time.sleep(0.02)):
    deadline = time.monotonic() + limit_s
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        step()
    return found


def python(*arguments, **options):
    return subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options
    )


@cache
def frames(name):
    """The first 4.8 s of a clip of the cast, which for the visit is before its troubles."""
    return [picture.pixels for picture in islice(Recording(clip_path(name)).pictures(), 144)]


def sound(name, seconds=4.8):
    return np.resize(read_sound(clip_path(name))[: int(4.8 * RATE)], int(seconds * RATE))


def film(name):
    """The picture at a time, going back and forth so that there is never a cut."""
    return lambda time_s: frames(name)[143 - abs(round(time_s * 30) % 286 - 143)]


def clip(face="visit", voice=None, seconds=4.8):
    return Clip(sound(voice or face, seconds), film(face), 30)


def readings(site, source, name=None):
    return list(run(source, site.engine(name)))


def decide(site, source, name=A):
    return attempt(source, site.engine(name))


def write(
    path,
    made,
    video="libx264",
    audio="aac",
    rate=RATE,
    layout="mono",
    options=None,
    times=None,
    sound_start_s=0,
    rotation=0,
    video_options=None,
    pixel_aspect=1,
    gains=None,
    silent_track=False,
    clock_s=0,
):
    """Save a clip. A codec of None leaves that track out, `times` stamp the frames, and `gains` are by channel."""
    times = np.arange(len(made.sound) * made.rate_hz // RATE) / made.rate_hz if times is None else times
    with av.open(str(path), "w", options=options or {}) as file:
        if video:
            quick = {"preset": "ultrafast", "crf": "23"} if video == "libx264" else {"deadline": "realtime"}
            pictures = file.add_stream(video, made.rate_hz, video_options or quick, bit_rate=2_000_000)
            codec = pictures.codec_context
            codec.height, codec.width = np.rot90(made.draw(0), -rotation // 90).shape[:2]
            codec.width = round(codec.width / pixel_aspect)
            codec.sample_aspect_ratio = Fraction(pixel_aspect)
            codec.pix_fmt = "yuvj420p" if video == "mjpeg" else "yuv420p"
            if path.suffix != ".avi":
                codec.time_base = Fraction(1, 1000)
            if rotation:
                pictures.set_display_rotation(rotation)
        tracks = [file.add_stream(audio, rate, layout=layout) for _ in range(bool(audio) + silent_track)]
        for time_s in times if video else []:
            pixels = np.ascontiguousarray(np.rot90(made.draw(time_s), -rotation // 90))
            frame = av.VideoFrame.from_ndarray(pixels, "bgr24")
            frame.pts, frame.time_base = round((clock_s + time_s) * 1000), Fraction(1, 1000)
            file.mux(pictures.encode(frame))
        if video:
            file.mux(pictures.encode(None))
        for sounds in tracks:
            count = av.AudioLayout(layout).nb_channels
            levels = np.multiply(gains or np.arange(count) == min(count - 1, 2), sounds is tracks[-1])
            channels = np.outer(levels, soxr.resample(made.sound, RATE, rate)[int(sound_start_s * rate) :])
            block = av.AudioFrame.from_ndarray(channels.astype("f4"), "fltp", layout)
            block.sample_rate, block.time_base = rate, Fraction(1, rate)
            block.pts = int((clock_s + sound_start_s) * rate)
            file.mux([*sounds.encode(block), *sounds.encode(None)])
    return path


def scripted(site, name="login", phrase=CAST_PHRASE, speed=0):
    """A login at which one of the cast's clips turns up."""
    return Login(site, phrases=lambda: phrase, devices=lambda: Replay([Recording(clip_path(name))], speed))


def log_in(login, name=A, pin=None):
    return login.run(name, lambda _: None, lambda: pin)


def reserved(site, kind="look", name=A):
    with site.store.database.transaction(write=True, at_door=True) as transaction:
        return counters.reserve(transaction, counters.Subject(kind, name))


def fail(site, kind="look", name=A, times=1):
    """Returns the wait that the last one met."""
    for _ in range(times):
        ticket = reserved(site, kind, name)
        if not ticket.wait_s:
            with site.store.database.transaction(write=True, at_door=True) as transaction:
                counters.settle(transaction, ticket, "failure")
    return ticket.wait_s


def logged(site, **wanted):
    return list(entries(site.store.database, Filter(**wanted)))


def sql(site, statement, **values):
    """Changes or reads the tables behind the store's back."""
    with site.store.database.backend.engine.begin() as connection:
        result = connection.execute(text(statement), values)
        return result.all() if result.returns_rows else None


def settle(condition):
    """Runs Qt's events until the condition holds."""
    from PySide6.QtCore import QEventLoop, QTimer

    def step():
        loop = QEventLoop()
        QTimer.singleShot(15, loop.quit)
        loop.exec()

    wait_for(condition, 90, step)
