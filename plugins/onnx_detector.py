"""YuNet in place of the cascade. It finds turned and dim faces that the cascade misses."""

import hashlib
import threading

import cv2
import numpy as np

from streamauth.plugin import Array, Model, similarity

_SMALLEST_PX, _SURE_PX, _SIDES_PX = 16, 22, (64, 128)
_POINTS = np.array([[-0.52, 0.02], [0.52, 0.02], [0, 0.62], [-0.41, 1.15], [0.41, 1.15]])


def _gains(picture: Array) -> list[float]:
    """A dark picture is brightened. That would burn out a lit face in it, so its highlights set the first try."""
    by_mean = min(max(90 / (picture.mean() + 1), 1), 4)
    by_highlights = max(230 / (float(np.percentile(picture[::2, ::2], 99)) + 1), 1) if by_mean > 1 else 1
    return [by_highlights, by_mean] if by_mean > 1.25 * by_highlights else [by_mean]


def _points(network: cv2.FaceDetectorYN, picture: Array) -> list[Array]:
    network.setInputSize(picture.shape[1::-1])
    for gain in _gains(picture):
        if (found := network.detect(cv2.convertScaleAbs(picture, alpha=gain))[1]) is not None:
            return [row[4:14].reshape(5, 2).astype(float) for row in found]
    return []


class YuNet:
    def __init__(self, model: Model) -> None:
        weights, empty = np.frombuffer(model.path.read_bytes(), np.uint8), np.empty(0, np.uint8)
        # A new input size makes a network plan its memory afresh, so there are two usual sizes, with a network each.
        self._networks = [cv2.FaceDetectorYN.create("onnx", weights, empty, (side, side), 0.5) for side in _SIDES_PX]
        self._lock = threading.Lock()
        self._last: tuple[bytes, list[Array]] = b"", []

    def __call__(
        self, picture: Array, smallest_px: float, largest_px: float, hidden: Array | None = None
    ) -> list[Array]:
        scales = [side / min(picture.shape[:2]) for side in _SIDES_PX]
        is_fine = smallest_px * scales[0] < _SURE_PX
        scale = min(max(_SMALLEST_PX / smallest_px, scales[int(is_fine)]), 1)
        size = (max(round(picture.shape[1] * scale), 1), max(round(picture.shape[0] * scale), 1))
        small = cv2.resize(cv2.resize(picture, (2 * size[0], 2 * size[1])), size, interpolation=cv2.INTER_AREA)
        with self._lock:
            # It finds faces of all sizes at once, so several searches of one frame need one run.
            if self._last[0] != (digest := hashlib.sha1(small.tobytes(), usedforsecurity=False).digest()):
                self._last = digest, _points(self._networks[int(is_fine)], small)
            return [similarity(_POINTS, points / scale) for points in self._last[1]]
