"""Small grey views of a picture, at a cost that hardly depends on its resolution."""

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.jit import kernel
from streamauth.numerics.lanes import prefetch, word

_ROWS_AHEAD = 6


def planes(picture: Array) -> Array:
    """A colour or grey picture as the kernels take it: contiguous bytes (rows, columns, 3 or 1)."""
    return np.ascontiguousarray(picture if picture.ndim == 3 else picture[..., None])


@kernel
def sampled(picture: Array, to_picture: Array, size: int) -> Array:
    """A square grey view, in which each pixel is the mean of four of the picture's.

    A new frame is in no cache, so all places are worked out first, and each is asked for well before it is read.
    """
    rows, columns, channels = picture.shape
    flat = picture.ravel() if picture.size >= 4 else np.zeros(4, np.uint8)  # Four bytes are read at a time.
    side, last = 2 * size, np.int32(len(flat) - 4)
    places = np.zeros((side + _ROWS_AHEAD, side), np.uint32)
    step_x, step_y = np.float32(to_picture[0, 0] / 2), np.float32(to_picture[1, 0] / 2)
    for row in range(side):
        left = np.float32(to_picture[0, 2] + to_picture[0, 1] * (row / 2 - 0.25) - step_x / 2 + 0.5)
        top = np.float32(to_picture[1, 2] + to_picture[1, 1] * (row / 2 - 0.25) - step_y / 2 + 0.5)
        for n in range(side):
            x = min(max(np.int32(left + step_x * np.float32(n)), np.int32(0)), np.int32(columns - 1))
            y = min(max(np.int32(top + step_y * np.float32(n)), np.int32(0)), np.int32(rows - 1))
            places[row, n] = min(np.int32((y * columns + x) * channels), last)
    out, words, greys = np.empty((size, size), np.uint8), np.empty((2, side), np.uint32), np.empty(side, np.uint32)
    blue, green, red = (29, 150, 77) if channels == 3 else (256, 0, 0)
    for row in range(size):
        for half in range(2):
            for n in range(0, side, 4):
                prefetch(flat, places[2 * row + half + _ROWS_AHEAD, n])
            for n in range(side):
                words[half, n] = word(flat, places[2 * row + half, n])
        for n in range(side):
            a, b = words[0, n], words[1, n]
            outer = (a & 0xFF00FF) + (b & 0xFF00FF)
            greys[n] = blue * (outer & 0xFFFF) + green * ((a >> 8 & 255) + (b >> 8 & 255)) + red * (outer >> 16)
        for n in range(size):
            out[row, n] = (greys[2 * n] + greys[2 * n + 1] + 512) >> 10
    return out


@kernel
def cell_means(view: Array, cell_px: int) -> Array:
    """A grey view, made `cell_px` times smaller."""
    out = np.empty((view.shape[0] // cell_px, view.shape[1] // cell_px), np.uint8)
    for row in range(out.shape[0]):
        for column in range(out.shape[1]):
            level = 0
            for y in range(row * cell_px, (row + 1) * cell_px):
                for x in range(column * cell_px, (column + 1) * cell_px):
                    level += view[y, x]
            out[row, column] = level / cell_px**2 + 0.5
    return out


@kernel
def mean_level(view: Array) -> float:
    return view.sum() / view.size
