"""Equation 1: a frame's log-likelihood under the best component of a Gaussian mixture."""

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.jit import kernel
from streamauth.numerics.linear import affine


def coefficients(weights: Array, means: Array, variances: Array) -> Array:
    """A diagonal mixture, (k,), (k, d) and (k, d), as the (k, 2 d + 1) table that the kernels take.

    A component's weighted log density is, per dimension, ``x * (linear + x * quadratic)``, plus a constant.
    """
    constant = np.log(weights) - 0.5 * (means**2 / variances + np.log(2 * np.pi * variances)).sum(1)
    return np.ascontiguousarray(np.column_stack([means / variances, -0.5 / variances, constant]), np.float32)


@kernel
def _log_densities(frames: Array, table: Array) -> Array:
    """(n, k): each component's weighted log density."""
    size = frames.shape[1]
    powers = np.empty((len(frames), 2 * size), np.float32)
    for n in range(len(frames)):
        for d in range(size):
            powers[n, d], powers[n, size + d] = frames[n, d], frames[n, d] * frames[n, d]
    return affine(powers, table)


@kernel
def best_component(frames: Array, tables: Array, transforms: Array) -> Array:
    """Equation 1 for frames (n, d) and each model's table (m, k, 2 d + 1). Returns (n, m).

    `transforms` is (m, d, d), or empty for none. Each must have determinant 1, or models would not compare.
    A frame that holds NaN scores NaN.
    """
    out, size = np.empty((len(frames), len(tables)), np.float32), frames.shape[1]
    turned = frames.astype(np.float32)
    for m in range(len(tables)):
        for n in range(len(frames) if len(transforms) else 0):
            for i in range(size):
                total = np.float32(0)
                for j in range(size):
                    total += transforms[m, i, j] * frames[n, j]
                turned[n, i] = total
        densities = _log_densities(turned, tables[m])
        for n in range(len(frames)):
            out[n, m] = densities[n].max()
    return out


@kernel
def memberships(frames: Array, table: Array) -> Array:
    """(n, k): the chance that each component made each frame. Chances under 1% of the best are dropped."""
    out = _log_densities(frames, table)
    for n in range(len(out)):
        row = out[n]
        best, total = row[0], np.float32(0)
        for k in range(len(row)):
            best = max(best, row[k])
        for k in range(len(row)):
            row[k] = np.exp(row[k] - best) if row[k] > best - np.float32(4.6) else 0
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
