"""The weighted sums of equations 2 and 3, and the log-likelihood ratios that are read from them."""

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.jit import kernel

SCORE, MASS, QUALITY, SECONDS = range(4)
"""The rows of a stream's sums: weighted score, weight, weighted quality, and time by the stream's share of it."""


@kernel
def accumulate(sums: Array, scores: Array, quality: Array, grades: Array, shares: Array, seconds: float) -> None:
    """Add `scores` (n, m) to `sums` (4, m). A frame weighs its `seconds` times its grade times the column's share."""
    for n in range(len(scores)):
        for m in range(sums.shape[1]):
            weight = seconds * grades[n] * shares[m]
            sums[SCORE, m] += weight * scores[n, m]
            sums[MASS, m] += weight
            sums[QUALITY, m] += weight * quality[n]
            sums[SECONDS, m] += seconds * shares[m]


@kernel
def standardised(sums: Array, people: int) -> Array:
    """Each person's mean score against those of the cohort, which fills the columns after `people`.

    The unit is the cohort's standard deviation and zero is the mean of its closest tenth. A stranger then scores
    about the same whatever the noise, light or length. With no cohort this is the plain mean.
    """
    means = sums[SCORE] / np.maximum(sums[MASS], 1e-300)
    cohort = means[people:]
    if not len(cohort):
        return means
    closest = np.full(max(len(cohort) // 10, 1), -np.inf)
    for score in cohort:  # Kept in rising order. Numba's own partition takes four seconds to compile.
        place = 0
        while place < len(closest) and score > closest[place]:
            closest[max(place - 1, 0)], closest[place] = closest[place], score
            place += 1
    return (means[:people] - closest.mean()) / (cohort.std() + 1e-9)


@kernel
def log_ratios(scores: Array, quality: Array, seconds: Array, curve: Array) -> Array:
    """Calibrated evidence from standardised scores, their mean quality, and the time that they span.

    `curve` is (half time, log slope, its change with quality, even point, its changes with quality and with time).
    Evidence grows with time only up to a limit, because neighbouring frames are far from independent.
    """
    out = np.empty(len(scores))
    for m in range(len(out)):
        grown = seconds[m] / (seconds[m] + curve[0])
        even = curve[3] + curve[4] * quality[m] + curve[5] * grown
        out[m] = grown * np.exp(curve[1] + curve[2] * quality[m]) * (scores[m] - even)
    return out


@kernel
def observed(sums: Array, scores: Array) -> Array:
    """(3, people): what `log_ratios` takes, from a stream's sums and their `standardised` scores."""
    out = np.empty((3, len(scores)))
    for m in range(len(scores)):
        out[0, m], out[1, m], out[2, m] = scores[m], sums[QUALITY, m] / max(sums[MASS, m], 1e-300), sums[SECONDS, m]
    return out


@kernel
def bounded(ratios: Array, knee: float, limit: float) -> Array:
    return np.minimum(np.minimum(ratios, (ratios + knee) / 2), limit)


@kernel
def evidence(sums: Array, scores: Array, curve: Array, knee: float, limit: float) -> Array:
    """The `bounded` `log_ratios` of what is `observed`."""
    found = observed(sums, scores)
    return bounded(log_ratios(found[0], found[1], found[2], curve), knee, limit)
