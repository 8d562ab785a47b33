"""How much evidence is enough."""

import math
from dataclasses import dataclass
from statistics import NormalDist

from streamauth.scoring.weights import RULES, FusionRule

FACE_SUPPORT, VOICE_SUPPORT = 3.3, 0.5
"""The evidence, in nats, that face and voice must each give. A sum alone would let one carry the other.

By the bound in `Policy.threshold`, a wrong face gives that much at most once in 200, and a wrong voice once in 6.
"""
LEAST_S = (0.45, 0.6)
"""The least recent face and speech that can be accepted. A lone picture is less."""
MARGIN = 3.0
"""How far the best of two people who both pass must lead."""
_PATIENCE_S = 30.0


@dataclass(frozen=True)
class Policy:
    false_accept_rate: float = 1e-4
    rule: FusionRule = RULES["reliability"]
    memory_s: float = 4.0
    cover_s: float = 2.0
    longest_s: float = math.inf
    """A view that never ends is held to the threshold of an attempt this long."""
    match_voice: bool = True

    def threshold(self, candidates: int) -> float:
        """The score that a stranger reaches at most at the target rate, against any of the `candidates`.

        A calibrated log-likelihood ratio that is normal has mean -s^2 / 2 and deviation s, and whatever s is, it
        exceeds z^2 / 2 no more often than a standard normal exceeds z. With the face alone there is no second check to
        cover for tails that are heavier, so Markov's bound is used, which holds for any shape.
        """
        rate = self.false_accept_rate / max(candidates, 1)
        return NormalDist().inv_cdf(rate) ** 2 / 2 if self.match_voice else -math.log(rate)

    def toll(self, elapsed_s: float) -> float:
        """What the thresholds have risen by. The chances that a longer attempt adds then have a finite sum."""
        return 2 * math.log1p(min(elapsed_s, self.longest_s) / _PATIENCE_S)
