"""Equations 4 and 5: how much of a model the recent frames cover, and how unsteady its score is."""

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.jit import kernel

RECENT_COMPONENTS = 4
LEAST_TRUST = 0.08
"""The least that a frame counts in its neighbourhood, so that a change that stays becomes the usual in the end."""
LEAST_SPREAD = 0.27
"""A still face's match hardly varies, and its least fall would otherwise be a large deviation."""


@kernel
def follow(centres: Array, counts: Array, frames: Array, keep: float) -> None:
    """Update, in place, the small mixture of the recent frames that equation 4 needs.

    The paper refits it around every frame. Here the old `counts` (c,) fade by `keep`, and each frame either takes
    over a component that has faded below half a frame or moves the nearest of the `centres` (c, d).
    Only the first d values of a frame are used.
    """
    counts *= keep
    for frame in frames:
        chosen = int(counts.argmin())
        if counts[chosen] < 0.5:
            counts[chosen] = 0
        else:
            nearest = np.inf
            for c in range(len(counts)):
                distance = _distance(centres[c], frame)
                if distance < nearest:
                    nearest, chosen = distance, c
        counts[chosen] += 1
        rate = np.float32(1 / counts[chosen])
        for d in range(centres.shape[1]):
            centres[chosen, d] += rate * (frame[d] - centres[chosen, d])


@kernel
def _distance(a: Array, b: Array) -> float:
    total = np.float32(0)
    for d in range(len(a)):
        total += (a[d] - b[d]) ** 2
    return float(total)


@kernel
def coverage(centres: Array, counts: Array, means: Array, shares: Array, variance: float) -> Array:
    """Equation 4 for each model's `means` (m, k, d), weighed by `shares` (m, k) that sum to 1. Returns (m,).

    The paper's sum of log-likelihoods is negative, so its share of a total would favour the worse stream.
    This is its exponential, per dimension and relative to a perfect match: 1 is full coverage and 0 is none.
    The recent mixture's components all have this `variance` in every dimension.
    """
    log_weights = np.log(np.maximum(counts / counts.sum(), 1e-300))
    out = np.empty(len(means))
    for m in range(len(means)):
        total = 0.0
        for k in range(means.shape[1]):
            best = -1e300
            for c in range(len(counts)):
                if counts[c] > 0:
                    best = max(best, log_weights[c] - _distance(centres[c], means[m, k]) / (2 * variance))
            total += shares[m, k] * best
        out[m] = np.exp(total / means.shape[2])
    return out


@kernel
def compare(
    moments: Array, scores: Array, slope: float, keep: float, smooth: float, covered: Array, out: Array
) -> None:
    """Hold the newest frames' match of each model against that of their neighbourhood.

    `slope` turns scores into matches, in units of the fall that halves the coverage.

    `covered` (m,) is scaled down as that match falls. `out` (m,) gets equation 5: the fall in standard deviations.
    `moments` (4, m) holds the neighbourhood's weight, sum and sum of squares, which fade by `keep`, and the newest
    match, in which each of `scores` (n, m) leaves `smooth` of the one before. A frame joins the neighbourhood by its
    coverage, so damage that lasts goes on deviating.
    """
    for m in range(len(out)):
        count, total, squares, match = keep * moments[0, m], keep * moments[1, m], keep * moments[2, m], moments[3, m]
        coverage = covered[m]
        for n in range(len(scores)):
            earlier = min(smooth, count / (count + 1))
            match = earlier * match + (1 - earlier) * slope * scores[n, m]
            mean = total / count if count > 0 else match
            fall, variance = max(mean - match, 0.0), squares / count - mean * mean if count > 0 else 0.0
            out[m] = min(fall / np.sqrt(max(variance, LEAST_SPREAD**2)), 10.0)
            coverage = covered[m] / (1 + fall**4)
            trust = max(coverage, LEAST_TRUST)
            count, total, squares = count + trust, total + trust * match, squares + trust * match * match
        moments[0, m], moments[1, m], moments[2, m], moments[3, m], covered[m] = count, total, squares, match, coverage
