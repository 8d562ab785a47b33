"""Rough face positions from OpenCV's cascade."""

import threading
from functools import cache
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from streamauth.core.arrays import Array
from streamauth.vision.geometry import grey

_WINDOW_PX = 20
_LOG_TONES = (np.log1p(np.arange(256) / 12) / np.log1p(255 / 12) * 255).astype(np.uint8)


class Detector(Protocol):
    def __call__(
        self, picture: Array, smallest_px: float, largest_px: float, hidden: Array | None = None
    ) -> list[Array]:
        """The poses of likely faces of about these widths, surest first. It may skip the one at `hidden`."""


@cache
def cascade() -> Detector:
    return _Cascade()


class _Cascade:
    def __init__(self) -> None:
        # Read through Python: OpenCV cannot open a path with non-ASCII letters on Windows.
        text = (Path(cv2.__file__).parent / "data/haarcascade_frontalface_alt2.xml").read_text("utf-8")
        self._cascade, self._lock = cv2.CascadeClassifier(), threading.Lock()
        storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        self._cascade.read(storage.getFirstTopLevelNode())

    def __call__(
        self, picture: Array, smallest_px: float, largest_px: float, hidden: Array | None = None
    ) -> list[Array]:
        scale = _WINDOW_PX / smallest_px
        size = (max(round(picture.shape[1] * scale), 1), max(round(picture.shape[0] * scale), 1))
        # Sampling down to twice the size first keeps the cost the same at any resolution.
        double = grey(cv2.resize(picture, (2 * size[0], 2 * size[1])))
        # The cascade skips windows of low contrast, so a dim or backlit face must be stretched.
        toned = cv2.LUT(cv2.resize(double, size, interpolation=cv2.INTER_AREA), _LOG_TONES)
        small = cv2.createCLAHE(4, (3, 3)).apply(toned)
        if hidden is not None:
            cv2.fillConvexPoly(small, cv2.convexHull((hidden * scale).round().astype(np.int32)), (128,))
        limit = round(largest_px * scale)
        with self._lock:
            hits = np.reshape(self._cascade.detectMultiScale(small, 1.25, 0, maxSize=(limit, limit)), (-1, 4)).tolist()
        # A single hit is enough, since the aligner judges each. Listing all twice keeps it through the grouping.
        boxes, votes = cv2.groupRectangles(hits + hits, 1, 0.3)
        found = np.reshape(boxes, (-1, 4))[np.argsort(np.ravel(votes))[::-1]] / scale
        return [np.array([[0.37 * w, 0, x + 0.5 * w], [0, 0.37 * w, y + 0.385 * w]]) for x, y, w, _ in found]
