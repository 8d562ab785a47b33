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
    """`state` is one of working, busy, unplugged, blocked, frozen and starved. Opening waits until `may_open` is set.

    A starved one does as DirectShow does when no frame comes: only `retrieve` says so.
    """

    def __init__(self, draw, state="working"):
        self.draw, self.state = draw, state
        self.started, self.opened, self.released = time.monotonic(), 0, 0
        self.may_open = threading.Event()
        self.may_open.set()

    def open(self):
        self.may_open.wait()
        if not self.isOpened():
            raise DeviceError("The camera cannot be opened. Another program may hold it.")
        return self

    def isOpened(self):
        self.opened += (is_open := self.state not in ("busy", "unplugged"))
        return is_open

    def set(self, *_):
        return True

    def grab(self):
        time.sleep(1 / 30)
        while self.state == "blocked":
            time.sleep(0.01)
        return self.state != "unplugged"

    def retrieve(self):
        # An unfilled buffer holds whatever was in that memory, which is often an earlier frame.
        return self.state != "starved", self.draw(1 if self.state == "frozen" else time.monotonic() - self.started)

    def read(self):
        return (True, self.retrieve()[1]) if self.grab() else (False, None)

    def release(self):
        self.released += 1


class FakePortAudio:
    """Microphones with a single rate, speech on their second channel only, and stamps that are all zero.

    As in PortAudio, the list is read only on starting, and stopping ends every stream. `plugged` has each one's name,
    or its name and host API.
    """

    PortAudioError = type("PortAudioError", (Exception,), {})

    def __init__(self, speech, rate=44100, plugged=("USB Microphone",)):
        self.rate, self.plugged, self.can_start = rate, list(plugged), True
        self.streams, self._initialized = [], 0
        self._initialize()
        self.say(speech)

    def say(self, speech):
        self.speech = soxr.resample(speech, RATE, self.rate)

    def _check(self):
        if not self._initialized:
            raise self.PortAudioError("PortAudio not initialized")

    def _terminate(self):
        self._check()
        self._initialized -= 1
        for stream in self.streams:
            stream.active = False

    def _initialize(self):
        if not self.can_start:
            raise self.PortAudioError("Error initializing PortAudio: Unanticipated host error")
        self._initialized += 1
        self._listed = [(each, 0) if isinstance(each, str) else each for each in self.plugged]

    def get_portaudio_version(self):
        return 1246720, "PortAudio V19.6.0-devel, revision unknown"

    def query_hostapis(self):
        self._check()
        return [{"name": "MME"}, {"name": "Windows WASAPI"}]

    def query_devices(self, index=None, kind=None):
        self._check()
        devices = [
            {"index": n, "name": name, "hostapi": host, "max_input_channels": 2, "default_samplerate": self.rate}
            for n, (name, host) in enumerate(self._listed)
        ]
        if index is None and not kind:
            return devices
        if not devices:
            raise self.PortAudioError("Error querying device -1")
        return devices[index or 0]

    def InputStream(self, samplerate, channels, blocksize, callback, **_):
        self._check()
        if samplerate != self.rate or not self.plugged:
            raise self.PortAudioError("Invalid sample rate")
        return _Stream(self, channels, blocksize, callback)


class _Stream:
    latency, active = 0.0, True

    def __init__(self, owner, *arguments):
        self.owner, self.thread = owner, threading.Thread(target=self.run, args=arguments, daemon=True)

    def run(self, channels, size, callback):
        started, done = time.monotonic(), 0
        while self.active and self.owner.plugged:
            block = np.zeros((size, channels), "f4")
            block[:, -1] = self.owner.speech.take(range(done, done + size), mode="wrap")
            done += size
            time.sleep(max(started + done / self.owner.rate - time.monotonic(), 0))
            callback(block, size, SimpleNamespace(inputBufferAdcTime=0, currentTime=0), None)

    def __enter__(self):
        self.owner.streams.append(self)
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.active = False
        self.thread.join()
        self.owner.streams.remove(self)


def live_source(camera, rotation=0):
    return LiveSource(Camera(camera.open, rotation), Microphone())
