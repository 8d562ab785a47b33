"""Rough face positions from OpenCV's cascade."""

from pathlib import Path

import cv2
import numpy as np

from streamauth.arrays import Array
from streamauth.features.geometry import grey

_WINDOW_PX = 20


class CascadeDetector:
    def __init__(self) -> None:
        # Read through Python: OpenCV cannot open a path with non-ASCII letters on Windows.
        text = (Path(cv2.__file__).parent / "data/haarcascade_frontalface_alt2.xml").read_text("utf-8")
        self._cascade = cv2.CascadeClassifier()
        storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
        self._cascade.read(storage.getFirstTopLevelNode())

    def __call__(
        self, picture: Array, smallest_px: float, largest_px: float, hidden: Array | None = None
    ) -> list[Array]:
        """The poses of likely faces between these widths, most certain first. The cost falls with `smallest_px`.

        The face with the landmarks `hidden` is passed over.
        """
        scale = _WINDOW_PX / smallest_px
        size = (max(round(picture.shape[1] * scale), 1), max(round(picture.shape[0] * scale), 1))
        # Sampling down to twice the size first keeps the cost the same at any resolution.
        double = grey(cv2.resize(picture, (2 * size[0], 2 * size[1])))
        # The cascade skips windows of low contrast, so a dim picture must be stretched.
        small = cv2.equalizeHist(cv2.resize(double, size, interpolation=cv2.INTER_AREA))
        if hidden is not None:
            cv2.fillConvexPoly(small, cv2.convexHull((hidden * scale).round().astype(np.int32)), (128,))
        limit = round(largest_px * scale)
        boxes, votes = self._cascade.detectMultiScale2(small, 1.18, 1, maxSize=(limit, limit))
        found = np.reshape(boxes, (-1, 4))[np.argsort(votes)[::-1]] / scale
        return [np.array([[0.37 * w, 0, x + 0.5 * w], [0, 0.37 * w, y + 0.385 * w]]) for x, y, w, _ in found]
