"""The weighted sums of equations 2 and 3, over a mixture of the recent frames that is refitted as they arrive.

It has two components. Where a hand, a blur, a noise or a second talker comes and goes, one of them takes those frames.
"""

import math

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.jit import kernel
from streamauth.scoring.fusion import standardise

SCORE, MASS, QUALITY, SECONDS, SHARE = range(5)
"""The rows of a stream's sums: weighted score, weight, weighted quality, time by the stream's share, weighted share."""
SHARPNESS = 3.0
"""The slope of a frame's membership, per standard deviation along the axis that parts the components."""
TRUST = 0.65
"""How much of the nats by which a component covers a model better counts in choosing it."""
USUAL_ODDS, USUAL_PROMINENCE, ODDS_POWER = 0.1, 1.35, 8
"""The prior odds of a damaged part, where the split is as prominent as that between one voice's sounds."""

LEAST_PART, _SMALL_NATS = 0.3, 300.0
"""A component with less of the frames than this soon cannot stand for them, so an old voice does not linger."""


@kernel
def _dot(a: Array, b: Array) -> float:
    total = np.float32(0)
    for d in range(len(a)):
        total += a[d] * b[d]
    return float(total)


@kernel
def _add(total: Array, values: Array, weight: float) -> None:
    for d in range(len(total)):
        total[d] += np.float32(weight) * values[d]


@kernel
def sides(points: Array, weights: Array, axis: Array, rounds: int) -> tuple[Array, Array]:
    """Each weighted point's (n, d) membership of the first component, and each component's log odds of being sound.

    The components are the two sides of the principal `axis` (d,), which is refined in place by power iteration.
    Their prominence is its share of the variance, times the root of the number of points.
    """
    count, size = points.shape
    along, total = np.zeros(count, np.float32), 1e-30
    for n in range(count):
        total += weights[n]
    centre, power = np.zeros(size, np.float32), 0.0
    for n in range(count):
        _add(centre, points[n], weights[n] / total)
        power += weights[n] / total * _dot(points[n], points[n])
    variance, spread = power - _dot(centre, centre), 0.0
    if not variance > 1e-5 * power:
        return along, np.full(2, -np.inf)
    # The newest point joins in, so that an axis which is stale, or still zero, can turn to it.
    newest = np.zeros(size, np.float32)
    for d in range(size):
        newest[d] = points[count - 1, d] - centre[d]
    _add(axis, newest, math.copysign(0.3, _dot(axis, newest)) / math.sqrt(_dot(newest, newest) + 1e-30))
    for step in range(rounds + 1):
        scale = np.float32(1 / math.sqrt(_dot(axis, axis) + 1e-30))
        for d in range(size):
            axis[d] *= scale
        middle, spread = _dot(centre, axis), 1e-30
        for n in range(count):
            along[n] = _dot(points[n], axis) - middle
            spread += weights[n] * along[n] ** 2 / total
        if step < rounds:
            axis[:] = 0
            for n in range(count):
                _add(axis, points[n], weights[n] * along[n] / total)
    for n in range(count):
        along[n] = 1 / (1 + math.exp(-SHARPNESS * along[n] / math.sqrt(spread)))
    prominence = spread / variance * total / math.sqrt(_dot(weights, weights))
    odds, first = min(math.log(USUAL_ODDS * (prominence / USUAL_PROMINENCE) ** ODDS_POWER), 0.0), 0.0
    for n in range(count):
        first += weights[n] * (along[n] > 0.5) / total
    both = np.full(2, odds)
    both[0] -= _SMALL_NATS * max(LEAST_PART - first, 0.0)
    both[1] -= _SMALL_NATS * max(LEAST_PART - 1 + first, 0.0)
    return along, both


@kernel
def component_sums(scores: Array, shares: Array, quality: Array, grades: Array, seconds: Array, side: Array) -> Array:
    """(2, 5, m): each component's sums of `scores` (n, m). The first columns count by their `shares` (n, people).

    Scores that are held against a cohort's must be of the same frames, so there the shares leave the score row alone.
    """
    columns, people = scores.shape[1], shares.shape[1]
    out = np.zeros((2, 5, columns), np.float32)
    for c in range(2):
        score, weight, graded, lasting, shared = (
            out[c, SCORE],
            out[c, MASS],
            out[c, QUALITY],
            out[c, SECONDS],
            out[c, SHARE],
        )
        cohort, cohort_mass = score[people:], np.float32(0)
        for n in range(len(scores)):
            time = np.float32(seconds[n] * (1 - side[n] if c else side[n]))
            row, share, mass, level = scores[n], shares[n], time * grades[n], quality[n]
            for m in range(people):
                own = mass * share[m]
                score[m] += (mass if len(cohort) else own) * row[m]
                weight[m] += own
                graded[m] += own * level
                lasting[m] += time * share[m]
                shared[m] += own * share[m]
            others = row[people:]
            for m in range(len(cohort)):
                cohort[m] += mass * others[m]
            cohort_mass += mass
        weight[people:] = cohort_mass
    return out


@kernel
def blended(parts: Array, older: Array, odds: Array, slope: float, people: int) -> Array:
    """Choose, softly and for each model, the frames to go by: those of the first component, the second, or both.

    `parts` are the `component_sums`, `older` (5, m) the sums of earlier frames, and `slope` the nats per unit of score.
    Returns (4, people): the chosen frames' standardised score, quality, seconds and mean share.
    """
    columns = older.shape[1]
    sums, found = np.empty((3, 5, columns), np.float32), np.empty((3, columns))
    for kind in range(5):
        for m in range(columns):
            first, second, before = parts[0, kind, m], parts[1, kind, m], older[kind, m]
            sums[0, kind, m], sums[1, kind, m], sums[2, kind, m] = (
                before + first,
                before + second,
                before + first + second,
            )
    for k in range(3):
        for m in range(columns):
            found[k, m] = sums[k, SCORE, m] / max(sums[k, MASS, -1 if columns > people else m], 1e-30)
        standardise(found[k], people)
    chance, scores, out = np.empty((3, columns)), np.zeros(columns), np.zeros((4, people))
    for m in range(columns):
        for k in range(3):
            chance[k, m] = TRUST * slope * found[k, m] + (odds[k] if k < 2 else 0.0)
        best, total = max(chance[0, m], chance[1, m], chance[2, m]), 0.0
        for k in range(3):
            chance[k, m] = math.exp(max(chance[k, m] - best, -40.0))
            total += chance[k, m]
        for k in range(3):
            chance[k, m] /= total
            scores[m] += chance[k, m] * found[k, m]
    standardise(scores, people)  # The cohort has chosen too, so a stranger gains nothing by the choice.
    for m in range(people):
        out[0, m] = scores[m]
        for k in range(3):
            mass = max(sums[k, MASS, m], 1e-30)
            out[1, m] += chance[k, m] * sums[k, QUALITY, m] / mass
            out[2, m] += chance[k, m] * sums[k, SECONDS, m]
            out[3, m] += chance[k, m] * sums[k, SHARE, m] / mass
    return out


@kernel
def append(
    scores: Array,
    points: Array,
    facts: Array,
    first: int,
    at: int,
    new: Array,
    features: Array,
    quality: Array,
    power: int,
    time_s: float,
    seconds: float,
    smooth: float,
    cohort: int,
) -> None:
    """Write `new` scores from row `at` on. A point is the smoothed scores against a `cohort`, or the features."""
    people = new.shape[1] - cohort
    for n in range(len(new)):
        row = at + n
        shared = np.float32(0)  # What all columns share says nothing about any one of them.
        for m in range(cohort):
            shared += new[n, people + m] / np.float32(cohort)
        for m in range(new.shape[1]):
            scores[row, m] = new[n, m] - shared
        for d in range(points.shape[1]):
            value = scores[row, people + d] if cohort else features[n, d]
            points[row, d] = value + smooth * (points[row - 1, d] - value) if row > first else value
        facts[row, 0], facts[row, 1], facts[row, 2], facts[row, 3] = time_s, quality[n], quality[n] ** power, seconds
