"""Histograms of gradient direction around points of a grey picture."""

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.jit import kernel
from streamauth.numerics.lanes import filled, larger, load, store, total
from streamauth.vision.sampling import mean_level

DIRECTIONS = 8
_COSINES = np.cos(2 * np.pi * np.arange(DIRECTIONS) / DIRECTIONS).astype(np.float32)
_SINES = np.sin(2 * np.pi * np.arange(DIRECTIONS) / DIRECTIONS).astype(np.float32)


@kernel
def direction_sums(picture: Array) -> Array:
    """The integral image, (rows + 1, columns + 1, directions), of the gradient's strength in each direction.

    The gradient is taken relative to the local brightness, so that light and shade count alike.
    """
    rows, columns = picture.shape
    sums = np.empty((rows + 1, columns + 1, DIRECTIONS), np.float32)
    sums[0] = 0
    across, down, strength = np.zeros(columns, np.float32), np.zeros(columns, np.float32), np.zeros(columns, np.float32)
    cosines, sines = load(_COSINES, 0, DIRECTIONS), load(_SINES, 0, DIRECTIONS)
    floor = np.float32(mean_level(picture) * 2 + 4)
    for y in range(rows):
        above, here, below = picture[max(y - 1, 0)], picture[y], picture[min(y + 1, rows - 1)]
        for x in range(columns - 2):
            left, right = np.float32(here[x]), np.float32(here[x + 2])
            up, under = np.float32(above[x + 1]), np.float32(below[x + 1])
            gain = np.float32(1) / (left + right + up + under + floor)
            dx, dy = (right - left) * gain, (under - up) * gain
            across[x + 1], down[x + 1] = dx, dy
            strength[x + 1] = np.float32(0.7071) * np.sqrt(dx * dx + dy * dy)
        run, higher, lower = filled(0, DIRECTIONS), sums[y, 1:], sums[y + 1, 1:]
        store(sums[y + 1], 0, run)
        for x in range(columns):
            run += larger(cosines * across[x] + sines * down[x] - strength[x], 0)
            store(lower, x * DIRECTIONS, load(higher, x * DIRECTIONS, DIRECTIONS) + run)
    return sums


@kernel
def histograms(sums: Array, points: Array, cells: int, cell_px: float) -> Array:
    """Square-rooted histograms, (points, cells * cells * directions), of a grid of cells around each point.

    Each has about unit length, less where the picture is flat. Cell edges may fall between pixels.
    """
    out = np.empty((len(points), cells * cells * DIRECTIONS), np.float32)
    corners = np.empty((cells + 1, cells + 1, DIRECTIONS), np.float32)
    last_row, last_column = sums.shape[0] - 1.001, sums.shape[1] - 1.001
    line, corner_line = sums.shape[1] * DIRECTIONS, (cells + 1) * DIRECTIONS
    for p in range(len(points)):
        for j in range(cells + 1):
            x = min(max(0.0, points[p, 0] + 0.5 + (j - cells / 2) * cell_px), last_column)
            for i in range(cells + 1):
                y = min(max(0.0, points[p, 1] + 0.5 + (i - cells / 2) * cell_px), last_row)
                at = int(y) * line + int(x) * DIRECTIONS
                top, low = load(sums, at, DIRECTIONS), load(sums, at + line, DIRECTIONS)
                top += (load(sums, at + DIRECTIONS, DIRECTIONS) - top) * (x - int(x))
                low += (load(sums, at + line + DIRECTIONS, DIRECTIONS) - low) * (x - int(x))
                store(corners, i * corner_line + j * DIRECTIONS, top + (low - top) * (y - int(y)))
        found, everything = out[p], filled(0, DIRECTIONS)
        for i in range(cells):
            for j in range(cells):
                at = i * corner_line + j * DIRECTIONS
                right = load(corners, at + corner_line + DIRECTIONS, DIRECTIONS) - load(
                    corners, at + DIRECTIONS, DIRECTIONS
                )
                cell = larger(right - load(corners, at + corner_line, DIRECTIONS) + load(corners, at, DIRECTIONS), 0)
                store(found, (i * cells + j) * DIRECTIONS, cell)
                everything += cell
        scale = np.float32(1 / (total(everything) + 5e-4 * (cells * cell_px) ** 2))
        for n in range(len(found)):
            found[n] = np.sqrt(found[n] * scale)
    return out
