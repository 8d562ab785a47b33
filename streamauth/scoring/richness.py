"""How much of a mixture the recent frames reach."""

import math

import numpy as np

from streamauth.core.arrays import Array
from streamauth.scoring import reliability

_WINDOW_S, _BEST_S = 1.0, 3.0


class Richness:
    """Equation 4 as the paper has it, for a scorer with `means`, against the best that it has lately been."""

    def __init__(self, means: Array, shares: Array | None, variance: float) -> None:
        self.means, self._variance = np.ascontiguousarray(means, np.float32), variance
        equal = np.full(means.shape[:2], 1 / means.shape[1])
        self._shares = equal if shares is None else np.ascontiguousarray(shares, float)
        self._centres = np.zeros((reliability.RECENT_COMPONENTS, means.shape[2]), np.float32)
        self._counts, self._best = np.zeros(reliability.RECENT_COMPONENTS), np.zeros(len(means))

    def __call__(self, features: Array, gap_s: float) -> Array:
        reliability.follow(self._centres, self._counts, features, math.exp(-gap_s / _WINDOW_S))
        found = reliability.coverage(self._centres, self._counts, self.means, self._shares, self._variance) + 1e-300
        self._best = np.maximum(found, found + (self._best - found) * math.exp(-gap_s / _BEST_S))
        return found / self._best
