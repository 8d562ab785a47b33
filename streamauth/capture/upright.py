"""Decoded frames as a player would show them."""

import cv2
import numpy as np
from av import VideoFrame
from av.sidedata.sidedata import Type
from av.video.reformatter import VideoReformatter

from streamauth.core.arrays import Array


def upright(frame: VideoFrame, pixel_aspect: float, converter: VideoReformatter) -> Array:
    """With square pixels, and turned and mirrored as the metadata says."""
    # Only ever smaller, so that no metadata can take a frame past the limits.
    width, height = round(frame.width * min(pixel_aspect, 1)), round(frame.height / max(pixel_aspect, 1))
    pixels: Array = converter.reformat(frame, max(width, 1), max(height, 1), "bgr24").to_ndarray()
    if matrix := frame.side_data.get(Type.DISPLAYMATRIX):
        down, across = 4, 0
        entries = np.frombuffer(bytes(matrix), np.int32).tolist()
        if abs(entries[1]) > abs(entries[0]):
            pixels, down, across = cv2.transpose(pixels), 1, 3
        for axis, entry in enumerate((down, across)):
            pixels = cv2.flip(pixels, axis) if entries[entry] < 0 else pixels
    return np.ascontiguousarray(pixels)
