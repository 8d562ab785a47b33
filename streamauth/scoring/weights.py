"""The normalised weights of section 4.1.3, and the rules that combine them (equations 2 and 3)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.jit import kernel

FULL_SHARE = 0.75
"""Weights waver by chance, so this much of the leading stream's weight counts as all of it."""


@dataclass(frozen=True)
class FusionRule:
    """How the streams share each moment."""

    weigh: Callable[[Array, Array, Array], Array]
    """(coverage, deviation, active) to weights. All are (streams, people), but `active` is (streams,) booleans.
    Each person's weights are at least 0, are 0 for a stream that is not active, and sum to 1 if any is."""
    graded: bool = True
    """Whether a frame also counts for less within its own stream when its quality or coverage is low."""


@kernel
def normalised(values: Array, active: Array) -> Array:
    """Each active stream's share of the total, per person."""
    out = np.zeros(values.shape)
    for m in range(values.shape[1]):
        total = 0.0
        for s in range(len(active)):
            if active[s]:
                out[s, m] = values[s, m] + 1e-12
                total += out[s, m]
        for s in range(len(active)):
            if active[s]:
                out[s, m] /= total
    return out


def by_coverage(coverage: Array, deviation: Array, active: Array) -> Array:
    return normalised(coverage, active)


def by_deviation(coverage: Array, deviation: Array, active: Array) -> Array:
    """The paper's 1 / deviation is unbounded, and would reward a frame for lying at its neighbours' mean by chance."""
    return normalised(1 / (1 + (deviation / 1.7) ** 4), active)


def by_sum(coverage: Array, deviation: Array, active: Array) -> Array:
    """Equation 2, halved so that the weights sum to 1."""
    return (by_coverage(coverage, deviation, active) + by_deviation(coverage, deviation, active)) / 2


def by_product(coverage: Array, deviation: Array, active: Array) -> Array:
    """Equation 3, scaled so that the weights sum to 1."""
    return normalised(by_coverage(coverage, deviation, active) * by_deviation(coverage, deviation, active), active)


def equally(coverage: Array, deviation: Array, active: Array) -> Array:
    return normalised(np.ones(coverage.shape), active)


@kernel
def acting(ruled: Array, worths: Array) -> tuple[Array, Array]:
    """From a rule's weights (streams, people) and each stream's standing worth, the paper's eta.

    First each stream's share of the leading one's weight, with which its frames enter its sums. A stream of no worth
    is only shown, and has a full share. Then the part of the fused score that those shares give each stream.
    """
    shares, parts = np.ones(ruled.shape), np.zeros(ruled.shape)
    for m in range(ruled.shape[1]):
        most = total = 1e-300
        for s in range(len(worths)):
            if not 0 <= ruled[s, m] < np.inf:
                raise ValueError("A weight is negative or not a number.")
            most = max(most, ruled[s, m])
        for s in range(len(worths)):
            if worths[s] > 0:
                share = min(ruled[s, m] / (FULL_SHARE * most), 1.0)
                shares[s, m], parts[s, m] = max(share, 1e-6), share * worths[s]
                total += parts[s, m]
        for s in range(len(worths)):
            parts[s, m] /= total
    return shares, parts


RULES = {
    "reliability": FusionRule(by_sum),
    "product": FusionRule(by_product),
    "coverage": FusionRule(by_coverage),
    "deviation": FusionRule(by_deviation, graded=False),
    "fixed": FusionRule(equally, graded=False),
}
