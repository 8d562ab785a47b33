"""Equations 4 and 5: how much of a model the recent frames cover, and how unsteady its score is."""

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.jit import kernel

RECENT_COMPONENTS = 4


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
def deviation(moments: Array, scores: Array, keep: float) -> Array:
    """Equation 5, averaged over new `scores` (n, m), against each model's earlier scores. Returns (m,).

    `moments` (3, m) holds the count, sum and sum of squares of those; it fades by `keep` and is updated in place.
    Beta is the sign, so this is a distance in standard deviations. A score with no neighbourhood, or one that has
    not varied, gets 1: no frame earns weight by being first or by repeating.
    """
    moments *= keep
    out = np.zeros(moments.shape[1])
    for m in range(len(out)):
        for n in range(len(scores)):
            count, score = moments[0, m], np.float64(scores[n, m])
            mean = moments[1, m] / max(count, 1e-300)
            variance = moments[2, m] / max(count, 1e-300) - mean * mean
            steady = count < 1.5 or variance <= 1e-9 * (1e-3 + mean * mean)
            out[m] += (1.0 if steady else min(abs(score - mean) / np.sqrt(variance), 10.0)) / len(scores)
            moments[0, m] += 1
            moments[1, m] += score
            moments[2, m] += score * score
    return out
