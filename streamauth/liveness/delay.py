"""How far the picture lags the sound: what is expected, and the search around it."""

from dataclasses import dataclass

import numpy as np

from streamauth.core.arrays import Array
from streamauth.liveness.acoustics import STEP_S

MOST_DELAY_S = 0.5
DELAYS_S = np.arange(-MOST_DELAY_S, MOST_DELAY_S + STEP_S / 2, STEP_S).round(2)
NEAR_S = 0.05
_FAR_COST, _GUESSED_COST = 0.04, 0.02


@dataclass(frozen=True)
class Delay:
    seconds: float = 0.0
    is_measured: bool = False

    def costs(self) -> Array:
        """What each of `DELAYS_S` takes off the agreement. The more are tried, the more chances dubbed video has."""
        near = 0 if self.is_measured else _GUESSED_COST
        return np.interp(np.abs(DELAYS_S - self.seconds), [NEAR_S, 3 * NEAR_S], [near, _FAR_COST])

    def search(self, agreements: Array) -> tuple[float, float]:
        """From the agreement at each of `DELAYS_S`: the best, less its cost, and its delay."""
        scores = agreements - self.costs()
        return float(scores.max()), float(DELAYS_S[scores.argmax()])

    def followed(self, seen_s: float) -> "Delay":
        """A small difference is mostly the error of one measurement, and a large one is a change."""
        is_same = self.is_measured and abs(seen_s - self.seconds) <= 2 * NEAR_S
        return Delay(round(self.seconds + (seen_s - self.seconds) * (0.3 if is_same else 1), 3), True)
