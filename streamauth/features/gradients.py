"""Histograms of gradient direction around points of a grey picture."""

import numpy as np

from streamauth.arrays import Array
from streamauth.jit import kernel

DIRECTIONS = 8
_COSINES = np.cos(2 * np.pi * np.arange(DIRECTIONS) / DIRECTIONS).astype(np.float32)
_SINES = np.sin(2 * np.pi * np.arange(DIRECTIONS) / DIRECTIONS).astype(np.float32)


@kernel
def direction_sums(picture: Array) -> Array:
    """The integral image, (rows + 1, columns + 1, directions), of the gradient's strength in each direction.

    The gradient is taken relative to the local brightness, so that light and shade count alike.
    """
    rows, columns = picture.shape
    sums = np.empty((rows + 1, (columns + 1) * DIRECTIONS), np.float32)
    sums[0] = 0
    across, down = np.zeros(columns, np.float32), np.zeros(columns, np.float32)
    strength, run = np.zeros(columns, np.float32), np.zeros(sums.shape[1], np.float32)
    floor = np.float32(picture.mean() * 2 + 4)
    for y in range(rows):
        above, here, below = picture[max(y - 1, 0)], picture[y], picture[min(y + 1, rows - 1)]
        for x in range(columns - 2):
            left, right = np.float32(here[x]), np.float32(here[x + 2])
            up, under = np.float32(above[x + 1]), np.float32(below[x + 1])
            gain = np.float32(1) / (left + right + up + under + floor)
            dx, dy = (right - left) * gain, (under - up) * gain
            across[x + 1], down[x + 1] = dx, dy
            strength[x + 1] = np.float32(0.7071) * np.sqrt(dx * dx + dy * dy)
        # Three plain loops, each of which vectorises, beat one that does it all.
        for x in range(columns):
            for d in range(DIRECTIONS):
                along = across[x] * _COSINES[d] + down[x] * _SINES[d] - strength[x]
                run[(x + 1) * DIRECTIONS + d] = along if along > 0 else np.float32(0)
        for n in range(columns * DIRECTIONS):
            run[n + DIRECTIONS] += run[n]
        higher, lower = sums[y], sums[y + 1]
        for n in range(len(run)):
            lower[n] = higher[n] + run[n]
    return sums.reshape(rows + 1, columns + 1, DIRECTIONS)


@kernel
def histograms(sums: Array, points: Array, cells: int, cell_px: float) -> Array:
    """Square-rooted histograms, (points, cells * cells * directions), of a grid of cells around each point.

    Each has about unit length, less where the picture is flat. Cell edges may fall between pixels.
    """
    out = np.empty((len(points), cells * cells * DIRECTIONS), np.float32)
    corners = np.empty((cells + 1, cells + 1, DIRECTIONS), np.float32)
    last_row, last_column = sums.shape[0] - 1.001, sums.shape[1] - 1.001
    for p in range(len(points)):
        for i in range(cells + 1):
            y = min(max(points[p, 1] + 0.5 + (i - cells / 2) * cell_px, 0.0), last_row)
            for j in range(cells + 1):
                x = min(max(points[p, 0] + 0.5 + (j - cells / 2) * cell_px, 0.0), last_column)
                row, column = int(y), int(x)
                fy, fx = np.float32(y - row), np.float32(x - column)
                for d in range(DIRECTIONS):
                    top = sums[row, column, d] + fx * (sums[row, column + 1, d] - sums[row, column, d])
                    low = sums[row + 1, column, d] + fx * (sums[row + 1, column + 1, d] - sums[row + 1, column, d])
                    corners[i, j, d] = top + fy * (low - top)
        found = out[p]
        for i in range(cells):
            for j in range(cells):
                for d in range(DIRECTIONS):
                    cell = corners[i + 1, j + 1, d] - corners[i, j + 1, d] - corners[i + 1, j, d] + corners[i, j, d]
                    found[(i * cells + j) * DIRECTIONS + d] = max(cell, np.float32(0))
        scale = np.float32(1 / (found.sum() + 5e-4 * (cells * cell_px) ** 2))
        for n in range(len(found)):
            found[n] = np.sqrt(found[n] * scale)
    return out
