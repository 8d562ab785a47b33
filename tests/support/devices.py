"""Devices for tests: a camera that behaves like `cv2.VideoCapture`, and a stand-in for the sounddevice module."""

import threading
import time
from types import SimpleNamespace

import numpy as np
import soxr

from streamauth.capture.camera import Camera
from streamauth.capture.live import LiveSource
from streamauth.capture.microphone import Microphone
from streamauth.core.errors import DeviceError
from support import RATE


class FakeCamera:
    """`state` is one of working, busy, unplugged, blocked and frozen."""

    def __init__(self, draw, state="working"):
        self.draw, self.state = draw, state
        self.started, self.opened, self.released = time.monotonic(), 0, 0

    def open(self):
        if self.state in ("busy", "unplugged"):
            raise DeviceError("The camera cannot be opened. Another program may hold it.")
        self.opened += 1
        return self

    def read(self):
        time.sleep(1 / 30)
        while self.state == "blocked":
            time.sleep(0.01)
        if self.state == "unplugged":
            return False, None
        return True, self.draw(1 if self.state == "frozen" else time.monotonic() - self.started)

    def release(self):
        self.released += 1


class FakePortAudio:
    """One microphone with a single rate, speech on its second channel only, and stamps that are all zero."""

    PortAudioError = type("PortAudioError", (Exception,), {})

    def __init__(self, speech, rate=44100):
        self.rate, self.is_plugged = rate, True
        self.is_listed, self.open_streams = True, 0
        self.say(speech)

    def say(self, speech):
        self.speech = soxr.resample(speech, RATE, self.rate)

    def _terminate(self):
        pass

    def _initialize(self):
        self.is_listed = self.is_plugged

    def query_devices(self, index=None, kind=None):
        device = {"index": 0, "name": "USB Microphone", "max_input_channels": 2, "default_samplerate": self.rate}
        if kind and not self.is_listed:
            raise self.PortAudioError("Error querying device -1")
        return device if kind else [device] * self.is_listed

    def InputStream(self, samplerate, channels, blocksize, callback, **_):
        if samplerate != self.rate or not self.is_plugged:
            raise self.PortAudioError("Invalid sample rate")
        return _Stream(self, channels, blocksize, callback)


class _Stream:
    latency, active = 0.0, True

    def __init__(self, owner, *arguments):
        self.owner, self.thread = owner, threading.Thread(target=self.run, args=arguments, daemon=True)

    def run(self, channels, size, callback):
        started, done = time.monotonic(), 0
        while self.active and self.owner.is_plugged:
            block = np.zeros((size, channels), "f4")
            block[:, -1] = self.owner.speech.take(range(done, done + size), mode="wrap")
            done += size
            time.sleep(max(started + done / self.owner.rate - time.monotonic(), 0))
            callback(block, size, SimpleNamespace(inputBufferAdcTime=0, currentTime=0), None)

    def __enter__(self):
        self.owner.open_streams += 1
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.active = False
        self.thread.join()
        self.owner.open_streams -= 1


def live_source(camera, rotation=0):
    return LiveSource(Camera(camera.open, rotation), Microphone())
