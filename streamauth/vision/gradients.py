"""Histograms of gradient direction around points of a grey picture."""

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.jit import kernel
from streamauth.vision.sampling import mean_level

DIRECTIONS = 8
_DIAGONAL = np.float32(0.5**0.5)


@kernel
def direction_sums(picture: Array) -> Array:
    """The integral image, (rows + 1, columns + 1, directions), of the gradient's strength in each direction.

    The gradient is taken relative to the local brightness, so that light and shade count alike.
    """
    rows, columns = picture.shape
    sums = np.empty((rows + 1, columns + 1, DIRECTIONS), np.float32)
    sums[0] = 0
    across, down, strength = np.zeros(columns, np.float32), np.zeros(columns, np.float32), np.zeros(columns, np.float32)
    zero = np.float32(0)
    floor = np.float32(mean_level(picture) * 2 + 4)
    for y in range(rows):
        above, here, below = picture[max(y - 1, 0)], picture[y], picture[min(y + 1, rows - 1)]
        for x in range(columns - 2):
            left, right = np.float32(here[x]), np.float32(here[x + 2])
            up, under = np.float32(above[x + 1]), np.float32(below[x + 1])
            gain = np.float32(1) / (left + right + up + under + floor)
            dx, dy = (right - left) * gain, (under - up) * gain
            across[x + 1], down[x + 1] = dx, dy
            strength[x + 1] = _DIAGONAL * np.sqrt(dx * dx + dy * dy)
        higher, lower = sums[y].reshape(-1), sums[y + 1].reshape(-1)
        lower[:DIRECTIONS] = 0
        for x in range(columns):
            dx, dy, least, at = across[x], down[x], strength[x], np.uintp(DIRECTIONS * x)
            rising, falling = _DIAGONAL * (dx + dy), _DIAGONAL * (dy - dx)
            for d, along in enumerate((dx, rising, dy, falling, -dx, -rising, -dy, -falling)):
                lower[at + np.uintp(DIRECTIONS + d)] = lower[at + np.uintp(d)] + max(along - least, zero)
        for n in range(len(lower)):
            lower[n] += higher[n]
    return sums


@kernel
def histograms(sums: Array, points: Array, cells: int, cell_px: float) -> Array:
    """Square-rooted histograms, (points, cells * cells * directions), of a grid of cells around each point.

    Each has about unit length, less where the picture is flat. Cell edges may fall between pixels.
    """
    out = np.empty((len(points), cells * cells * DIRECTIONS), np.float32)
    corners = np.empty((cells + 1, cells + 1, DIRECTIONS), np.float32)
    last_row, last_column = sums.shape[0] - 1.001, sums.shape[1] - 1.001
    one = np.uintp(1)  # Unsigned indices need no check for a negative one.
    for p in range(len(points)):
        for j in range(cells + 1):
            x = min(max(0.0, points[p, 0] + 0.5 + (j - cells / 2) * cell_px), last_column)
            for i in range(cells + 1):
                y = min(max(0.0, points[p, 1] + 0.5 + (i - cells / 2) * cell_px), last_row)
                r, c, fx, fy = np.uintp(int(y)), np.uintp(int(x)), np.float32(x - int(x)), np.float32(y - int(y))
                for d in range(DIRECTIONS):
                    top, low = sums[r, c, d], sums[r + one, c, d]
                    top += (sums[r, c + one, d] - top) * fx
                    low += (sums[r + one, c + one, d] - low) * fx
                    corners[i, j, d] = top + (low - top) * fy
        found, everything = out[p], np.float32(0)
        for i in range(cells):
            upper, under, target = corners[i].reshape(-1), corners[i + 1].reshape(-1), found[i * cells * DIRECTIONS :]
            for n in range(cells * DIRECTIONS):
                cell = max(under[n + DIRECTIONS] - upper[n + DIRECTIONS] - under[n] + upper[n], np.float32(0))
                target[n] = cell
                everything += cell
        scale = np.float32(1 / (everything + 5e-4 * (cells * cell_px) ** 2))
        for n in range(len(found)):
            found[n] = np.sqrt(found[n] * scale)
    return out
