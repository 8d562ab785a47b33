"""Recordings played in real time through the capture threads and rings, as if they were devices."""

import threading
import time
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from streamauth.capture.camera import Camera
from streamauth.capture.live import LiveSource
from streamauth.capture.microphone import BLOCKS_HZ, Microphone
from streamauth.capture.recording import Recording
from streamauth.core.arrays import RATE_HZ, Array, Windower
from streamauth.core.clock import now_s

_LEAD_S = 0.3
_REST_S = 0.004  # A camera's thread sleeps after each frame, so the next is not decoded while the engine works.


class Player:
    """`source` plays the recordings once, end to end. Frames are due at fixed times, however late they are taken."""

    def __init__(self, recordings: Sequence[Recording]) -> None:
        self._recordings = recordings
        self._starts_s = [sum(each.length_s for each in recordings[:n]) for n in range(len(recordings))]
        self._origin_s: float | None = None
        self._lock, self._frames = threading.Lock(), self._paced_frames()
        self._given_s: list[float] = []
        self._due_s: list[float] = []
        self._frame: Array | None = None
        self.length_s = sum(recording.length_s for recording in recordings)
        self.source = LiveSource(Camera(lambda: self), _PlayedMicrophone(self.paced_sound()))

    def _wait_until(self, time_s: float) -> float:
        with self._lock:
            self._origin_s = self._origin_s or now_s() + _LEAD_S
        time.sleep(max(self._origin_s + time_s - now_s(), 0))
        return self._origin_s + time_s

    def _paced_frames(self) -> Iterator[Array]:
        for start_s, recording in zip(self._starts_s, self._recordings, strict=True):
            for picture in recording.pictures():
                self._due_s.append(self._wait_until(start_s + picture.time_s))
                self._given_s.append(now_s())
                yield picture.pixels
                time.sleep(_REST_S)

    def paced_sound(self) -> Iterator[Array]:
        """In the blocks that a microphone gives, whatever those of the files are."""
        size = RATE_HZ // BLOCKS_HZ
        blocks = Windower(size, size)
        for start_s, recording in zip(self._starts_s, self._recordings, strict=True):
            for sound in recording.sounds():
                whole = blocks(sound.samples)
                for n, block in enumerate(whole, 1):
                    self._wait_until(start_s + sound.end_s - (blocks.held + (len(whole) - n) * size) / RATE_HZ)
                    yield block

    def clock_s(self, time_s: float) -> float:
        """When, on the capture clock, that time in the recordings was due."""
        assert self._origin_s is not None
        return self._origin_s + time_s

    def due_s(self, stamp_s: float) -> float:
        """When the frame that the camera thread stamped so was due. Both are on the capture clock."""
        return self._due_s[bisect_right(self._given_s, stamp_s + 1e-9) - 1]

    def grab(self) -> bool:
        self._frame = next(self._frames, None)
        return self._frame is not None

    def retrieve(self) -> tuple[bool, Array | None]:
        return True, self._frame

    def release(self) -> None:
        pass


class _PlayedMicrophone(Microphone):
    def __init__(self, blocks: Iterator[Array]) -> None:
        super().__init__()
        self._blocks = blocks

    def _run(self) -> None:
        _, callback = self._new_line(RATE_HZ)
        for block in self._blocks:
            if self._stopping.is_set():
                return
            callback(block[:, None], len(block), None, None)
