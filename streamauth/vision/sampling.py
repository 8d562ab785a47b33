"""Small grey views of a picture, at a cost that hardly depends on its resolution."""

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.jit import kernel


def planes(picture: Array) -> Array:
    """A colour or grey picture as the kernels take it: contiguous bytes (rows, columns, 3 or 1)."""
    return np.ascontiguousarray(picture if picture.ndim == 3 else picture[..., None])


@kernel
def sampled(picture: Array, to_picture: Array, size: int) -> Array:
    """A square grey view, in which each pixel is the mean of four of the picture's."""
    rows, columns, channels = picture.shape
    flat, side = picture.ravel(), 2 * size
    out, places, greys = np.empty((size, size), np.uint8), np.empty((2, side), np.uint32), np.empty(side, np.uint32)
    step_x, step_y = np.float32(to_picture[0, 0] / 2), np.float32(to_picture[1, 0] / 2)
    green, red = np.uint32(min(channels - 1, 1)), np.uint32(channels - 1)
    for row in range(size):
        for half in range(2):  # The places come first, since working them out can be vectorised and reading cannot.
            down = row + half / 2 - 0.25
            left = np.float32(to_picture[0, 2] + to_picture[0, 1] * down - step_x / 2 + 0.5)
            top = np.float32(to_picture[1, 2] + to_picture[1, 1] * down - step_y / 2 + 0.5)
            for n in range(side):
                x = min(max(np.int32(left + step_x * np.float32(n)), np.int32(0)), np.int32(columns - 1))
                y = min(max(np.int32(top + step_y * np.float32(n)), np.int32(0)), np.int32(rows - 1))
                places[half, n] = (y * columns + x) * channels
        for n in range(side):
            a, b = places[0, n], places[1, n]
            blues, greens, reds = flat[a] + flat[b], flat[a + green] + flat[b + green], flat[a + red] + flat[b + red]
            greys[n] = 29 * blues + 150 * greens + 77 * reds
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
    total = 0
    for row in range(view.shape[0]):
        for column in range(view.shape[1]):
            total += view[row, column]
    return total / view.size
