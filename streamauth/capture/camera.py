"""The camera thread. It drains the camera into a ring, and opens it again whenever it fails."""

import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

import cv2
import numpy as np

from streamauth.capture.cameras import STOPPED, next_frame
from streamauth.capture.ring import Cursor, Ring
from streamauth.core.arrays import Array
from streamauth.core.chunks import Picture
from streamauth.core.clock import now_s
from streamauth.core.errors import DeviceError

RING_FRAMES = 24  # Enough to outlast a check of the words.
_STALLED_S, _STARTING_S, _ABANDON_S, _RETRY_S = 1.0, 1.8, 4.0, 0.5
_OPENING_S = 12.0
"""How long opening and the first frame may take. Once frames flow, `_ABANDON_S` without one means stuck."""
_CHECK_EVERY_S = 0.2
_MOST_STUCK_THREADS = 4
_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}
_OPENING = "The camera is still opening."


class Camera:
    def __init__(self, opener: Callable[[], Any], rotation: int = 0) -> None:
        """`opener` returns an open `cv2.VideoCapture` or raises `DeviceError`. Nothing is opened before `start`."""
        self._opener, self._rotation = opener, rotation
        self._threads: list[threading.Thread] = []
        self._retired = threading.Event()
        self._cursor = Cursor(Ring(RING_FRAMES, object))
        self._trouble = ""
        self._due_s = self._stuck_s = self._first_by_s = 0.0
        self._bell: SimpleQueue[None] = SimpleQueue()  # It wakes a thread sooner than an Event does.

    def start(self) -> None:
        self._due_s, self._first_by_s = now_s() + _STARTING_S, now_s() + _OPENING_S
        self._spawn()

    def stop(self) -> None:
        self._retired.set()
        for thread in self._threads:
            thread.join(1.0)  # One that is stuck in the driver releases the camera when it gets out.

    def _spawn(self) -> None:
        self._retired.set()
        self._retired, self._stuck_s = threading.Event(), now_s() + _OPENING_S
        self._threads.append(threading.Thread(target=self._run, args=(self._retired,), name="camera", daemon=True))
        self._threads[-1].start()

    def _run(self, retired: threading.Event) -> None:
        while not retired.is_set():
            try:
                capture = self._opener()
                try:
                    self._drain(capture, retired)
                finally:
                    capture.release()
            except (DeviceError, cv2.error) as error:
                if retired.is_set():
                    return  # Its successor may be working by now.
                self._trouble = str(error) if isinstance(error, DeviceError) else STOPPED
                self._first_by_s, self._stuck_s = 0.0, now_s() + _OPENING_S
            retired.wait(_RETRY_S)

    def _drain(self, capture: Any, retired: threading.Event) -> None:
        last, changed_s, checked_s = np.empty(0), now_s(), -np.inf
        while True:
            frame, time_s = next_frame(capture), now_s()
            if retired.is_set():
                return
            self._write(_as_colour(frame), time_s)
            if time_s - checked_s < _CHECK_EVERY_S and not self._trouble:
                continue
            # A covered lens can give flat black for ever, but nothing else repeats to the bit.
            sparse, checked_s = frame[::7, ::7].copy(), time_s
            if not np.array_equal(sparse, last) or np.ptp(sparse, axis=(0, 1)).max() < 8:
                last, changed_s, self._trouble = sparse, time_s, "" if last.size else self._trouble
            elif time_s - changed_s > _STALLED_S:
                raise DeviceError("The camera is frozen on one picture.")

    def _write(self, frame: Array, time_s: float) -> None:
        if self._rotation:
            frame = cv2.rotate(frame, _TURNS[self._rotation])
        # OpenCV gives each frame a buffer of its own. Copying it in and out would cost more than scoring it.
        slot = np.empty(1, object)
        slot[0] = frame
        self._cursor.ring.write(slot, time_s)
        self._due_s, self._stuck_s, self._first_by_s = time_s + _STALLED_S, time_s + _ABANDON_S, 0.0
        if self._bell.empty():
            self._bell.put(None)

    def wait(self, limit_s: float) -> None:
        """Until a frame arrives."""
        with suppress(Empty):
            self._bell.get(timeout=limit_s)

    @property
    def overruns(self) -> int:
        """Frames that were overwritten before they were read."""
        return self._cursor.overruns

    def read(self, origin_s: float) -> list[Picture]:
        if now_s() > self._stuck_s:
            self._threads = [thread for thread in self._threads if thread.is_alive()]
            if len(self._threads) < _MOST_STUCK_THREADS:
                self._spawn()
        frames, times_s = self._cursor.read()
        return [
            Picture(time_s - origin_s, frame) for frame, time_s in zip(frames.tolist(), times_s.tolist(), strict=True)
        ]

    @property
    def is_opening(self) -> bool:
        """Whether, since `start`, it has neither given a frame nor failed, and still has time to."""
        return now_s() < self._first_by_s

    @property
    def fault(self) -> str:
        return self._trouble or ("" if now_s() <= self._due_s else _OPENING if self.is_opening else STOPPED)


def _as_colour(frame: Array) -> Array:
    """Grey and infrared cameras give one channel, sometimes of 16 bits."""
    if frame.dtype != np.uint8:
        frame = cv2.convertScaleAbs(frame, alpha=255 / max(float(frame.max()), 1023))
    return frame if frame.ndim == 3 and frame.shape[2] == 3 else cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR)
