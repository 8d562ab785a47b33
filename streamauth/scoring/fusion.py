"""From a stream's weighted mean scores to log-likelihood ratios."""

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.jit import kernel
from streamauth.numerics.linear import moments


@kernel
def standardise(means: Array, people: int) -> None:
    """Restate, in place, each mean score against those of the cohort, which fills the places after `people`.

    The unit is the cohort's standard deviation and zero is the mean of its closest tenth. A stranger then scores
    about the same whatever the noise, light or length. With no cohort nothing changes.
    """
    cohort = means[people:]
    if not len(cohort):
        return
    closest = np.full(max(len(cohort) // 10, 1), -np.inf)
    for score in cohort:  # Kept in rising order. Numba's own partition takes four seconds to compile.
        place = 0
        while place < len(closest) and score > closest[place]:
            closest[max(place - 1, 0)], closest[place] = closest[place], score
            place += 1
    zero, unit = moments(closest)[0], np.sqrt(moments(cohort)[1]) + 1e-9
    for m in range(len(means)):
        means[m] = (means[m] - zero) / unit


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
def bounded(ratios: Array, knee: float, limit: float) -> Array:
    out = np.empty(len(ratios))
    for m in range(len(out)):
        bent = (ratios[m] + knee) / 2 if ratios[m] > knee else ratios[m]
        out[m] = limit if bent > limit else bent
    return out


@kernel
def evidence(observed: Array, keep: float, curve: Array, knee: float, limit: float) -> Array:
    """The `bounded` `log_ratios` of rows of score, quality, seconds and mean share. The seconds have faded by `keep`.

    Evidence for a person is in proportion to the stream's share. Evidence against them is never discounted.
    """
    out = bounded(log_ratios(observed[0], observed[1], keep * observed[2], curve), knee, limit)
    for m in range(len(out)):
        if not out[m] <= 0:
            out[m] *= observed[3, m]
    return out
