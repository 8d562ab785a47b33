"""Equation 1: a frame's log-likelihood under the best component of a Gaussian mixture."""

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.jit import kernel
from streamauth.numerics.lanes import WIDE, filled, larger, load, store


def coefficients(weights: Array, means: Array, variances: Array) -> Array:
    """A diagonal mixture, (k,), (k, d) and (k, d), as the (k, 2 d + 1) table that the kernels take.

    A component's weighted log density is, per dimension, ``x * (linear + x * quadratic)``, plus a constant.
    """
    constant = np.log(weights) - 0.5 * (means**2 / variances + np.log(2 * np.pi * variances)).sum(1)
    return np.ascontiguousarray(np.column_stack([means / variances, -0.5 / variances, constant]), np.float32)


@kernel
def _fill(block: Array, frames: Array, start: int) -> int:
    """Lay the next frames side by side in `block` (d, WIDE), so that each has a lane. Returns how many there are."""
    count = min(len(frames) - start, WIDE)
    for n in range(count):
        for d in range(len(block)):
            block[d, n] = frames[start + n, d]
    return count


@kernel
def _log_densities(block: Array, table: Array, out: Array) -> None:
    """Fill `out` (k + 1, WIDE): a row for each component, and last the best of them. NaN in a frame gives NaN."""
    size, last, best = len(block), len(table) - 1, filled(-np.inf, WIDE)
    for a in range(0, len(table), 4):  # Four sums at once keep the processor busy.
        b, c, e = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        first = second = third = fourth = filled(0, WIDE)
        for d in range(size):
            x, q = load(block, d * WIDE, WIDE), size + d
            first += (x * table[a, q] + table[a, d]) * x
            second += (x * table[b, q] + table[b, d]) * x
            third += (x * table[c, q] + table[c, d]) * x
            fourth += (x * table[e, q] + table[e, d]) * x
        for k, sums in ((a, first), (b, second), (c, third), (e, fourth)):
            store(out, k * WIDE, sums + table[k, 2 * size])
            best = larger(sums + table[k, 2 * size], best)
    store(out, len(table) * WIDE, best)


@kernel
def best_component(frames: Array, tables: Array, transforms: Array) -> Array:
    """Equation 1 for frames (n, d) and each model's table (m, k, 2 d + 1). Returns (n, m).

    `transforms` is (m, d, d), or empty for none. Each must have determinant 1, or models would not compare.
    A frame that holds NaN scores NaN.
    """
    out, size = np.empty((len(frames), len(tables)), np.float32), frames.shape[1]
    block, turned = np.zeros((size, WIDE), np.float32), np.empty((size, WIDE), np.float32)
    densities = np.empty((tables.shape[1] + 1, WIDE), np.float32)
    for start in range(0, len(frames), WIDE):
        count = _fill(block, frames, start)
        for m in range(len(tables)):
            for i in range(size if len(transforms) else 0):
                sums = filled(0, WIDE)
                for j in range(size):
                    sums += load(block, j * WIDE, WIDE) * transforms[m, i, j]
                store(turned, i * WIDE, sums)
            _log_densities(turned if len(transforms) else block, tables[m], densities)
            for n in range(count):
                out[start + n, m] = densities[-1, n]
    return out


@kernel
def memberships(frames: Array, table: Array) -> Array:
    """(n, k): the chance that each component made each frame. Chances under 1% of the best are dropped."""
    out, block = np.zeros((len(frames), len(table)), np.float32), np.zeros((frames.shape[1], WIDE), np.float32)
    densities = np.empty((len(table) + 1, WIDE), np.float32)
    for start in range(0, len(frames), WIDE):
        count = _fill(block, frames, start)
        _log_densities(block, table, densities)
        for n in range(count):
            row, best, total = out[start + n], densities[-1, n], np.float32(0)
            for k in range(len(row)):
                if densities[k, n] > best - np.float32(4.6):
                    row[k] = np.exp(densities[k, n] - best)
                    total += row[k]
            for k in range(len(row)):
                row[k] /= total
    return out


@kernel
def shift_scores(frames: Array, shares: Array, means: Array, spreads: Array, shifts: Array) -> Array:
    """Equation 1 against the background, to first order, for mixtures that only shift the background's means.

    Frames are (n, g, d) in groups that are scored together, `shares` (n, g, k) weighs each frame's components,
    and `shifts` (k, d, m) is each model's shift in units of the background's `spreads`. Returns (n, m).
    """
    count, group, size = frames.shape
    out, offsets = np.zeros((count, shifts.shape[2]), np.float32), np.zeros(size + 3, np.float32)
    for n in range(count):
        row = out[n]
        for k in range(len(means)):
            share = np.float32(0)
            for g in range(group):
                share += shares[n, g, k]
            if share == 0:
                continue
            for d in range(size):
                offset = -share * means[k, d]
                for g in range(group):
                    offset += shares[n, g, k] * frames[n, g, d]
                offsets[d] = offset / spreads[k, d]
            for d in range(0, size, 4):  # Four dimensions for each pass over the row. Offsets past the last are 0.
                a, b, c, e = offsets[d], offsets[d + 1], offsets[d + 2], offsets[d + 3]
                first, second = shifts[k, d], shifts[k, min(d + 1, size - 1)]
                third, fourth = shifts[k, min(d + 2, size - 1)], shifts[k, min(d + 3, size - 1)]
                for m in range(len(row)):
                    row[m] += a * first[m] + b * second[m] + c * third[m] + e * fourth[m]
    return out
