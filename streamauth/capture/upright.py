"""Decoded frames as a player would show them."""

import cv2
import numpy as np
from av import VideoFrame
from av.sidedata.sidedata import Type
from av.video.reformatter import VideoReformatter

from streamauth.arrays import Array


class Upright:
    """Call with a track's frames for their pixels: square, and turned and mirrored as the metadata says."""

    def __init__(self, pixel_aspect: float) -> None:
        self._aspect, self._converter = pixel_aspect, VideoReformatter()
        self._rotation: int | None = None
        self._is_transposed, self._signs = False, (1, 1)

    def __call__(self, frame: VideoFrame) -> Array:
        # Asking for side data ties a frame into a reference cycle, so it is done seldom.
        if frame.rotation != self._rotation:
            self._rotation, found = frame.rotation, frame.side_data.get(Type.DISPLAYMATRIX)
            a, b, _, c, d = np.frombuffer(bytes(found), np.int32)[:5].tolist() if found else (1, 0, 0, 0, 1)
            self._is_transposed = abs(b) > abs(a)
            self._signs = (b, c) if self._is_transposed else (d, a)
        # Only ever smaller, so that no metadata can take a frame past the limits.
        width, height = frame.width * min(self._aspect, 1), frame.height / max(self._aspect, 1)
        pixels: Array = self._converter.reformat(
            frame, max(round(width), 1), max(round(height), 1), "bgr24"
        ).to_ndarray()
        pixels = cv2.transpose(pixels) if self._is_transposed else pixels
        for axis, sign in enumerate(self._signs):
            pixels = cv2.flip(pixels, axis) if sign < 0 else pixels
        return np.ascontiguousarray(pixels)
