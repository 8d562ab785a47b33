"""Equation 1: a frame's log-likelihood under the best component of a Gaussian mixture."""

import numpy as np

from streamauth.arrays import Array
from streamauth.jit import kernel


def coefficients(weights: Array, means: Array, variances: Array) -> Array:
    """A diagonal mixture, (k,), (k, d) and (k, d), as the (2 d + 1, k) table that the kernels take.

    A component's weighted log density is a constant plus, per dimension, ``x * (linear + x * quadratic)``.
    Components are innermost, so that the processor works on many at once.
    """
    constant = np.log(weights) - 0.5 * (means**2 / variances + np.log(2 * np.pi * variances)).sum(1)
    return np.ascontiguousarray(np.vstack([(means / variances).T, -0.5 / variances.T, constant]), np.float32)


@kernel
def _log_densities(frame: Array, table: Array, out: Array) -> None:
    size, count = len(frame), len(out)
    for k in range(count):
        out[k] = table[2 * size, k]
    for d in range(size):
        x = frame[d]
        for k in range(count):
            out[k] += x * (table[d, k] + x * table[size + d, k])


@kernel
def best_component(frames: Array, tables: Array, transforms: Array) -> Array:
    """Equation 1 for frames (n, d) and each model's table (m, 2 d + 1, k). Returns (n, m).

    `transforms` is (m, d, d), or empty for none. Each must have determinant 1, or models would not compare.
    A frame that holds NaN scores NaN.
    """
    out = np.empty((len(frames), len(tables)), np.float32)
    densities, turned = np.empty(tables.shape[2], np.float32), np.empty(frames.shape[1], np.float32)
    for m in range(len(tables)):
        for n in range(len(frames)):
            if len(transforms):
                for i in range(len(turned)):
                    total = np.float32(0)
                    for j in range(len(turned)):
                        total += transforms[m, i, j] * frames[n, j]
                    turned[i] = total
                _log_densities(turned, tables[m], densities)
            else:
                _log_densities(frames[n], tables[m], densities)
            best = densities[0]
            for k in range(1, len(densities)):
                best = densities[k] if densities[k] > best else best
            out[n, m] = best
    return out


@kernel
def memberships(frames: Array, table: Array) -> Array:
    """(n, k): the chance that each component made each frame. Chances under 1% of the best are dropped."""
    out = np.empty((len(frames), table.shape[1]), np.float32)
    for n in range(len(frames)):
        row = out[n]
        _log_densities(frames[n], table, row)
        best = row.max()
        for k in range(len(row)):
            row[k] = np.exp(row[k] - best) if row[k] > best - 4.6 else 0
        row /= row.sum()
    return out


@kernel
def shift_scores(frames: Array, shares: Array, means: Array, spreads: Array, shifts: Array) -> Array:
    """Equation 1 against the background, to first order, for mixtures that only shift the background's means.

    Frames are (n, g, d) in groups that are scored together, `shares` (n, g, k) weighs each frame's components,
    and `shifts` (k, d, m) is each model's shift in units of the background's `spreads`. Returns (n, m).
    """
    count, group, size = frames.shape
    out = np.zeros((count, shifts.shape[2]), np.float32)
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
                offset /= spreads[k, d]
                column = shifts[k, d]
                for m in range(len(row)):
                    row[m] += offset * np.float32(column[m])
    return out
