"""How much evidence is enough."""

import math
from dataclasses import dataclass

from streamauth.scoring.weights import RULES, FusionRule

SUPPORT = 1.0
"""The evidence, in nats, that face and voice must each give. A sum alone would let one carry the other."""
LEAST_S = (0.45, 0.5)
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

    def threshold(self, candidates: int) -> float:
        """A stranger's likelihood ratio has mean 1, so it exceeds 1 / rate at most that often (Markov)."""
        return math.log(max(candidates, 1) / self.false_accept_rate)

    def toll(self, elapsed_s: float) -> float:
        """What the thresholds have risen by. The chances that a longer attempt adds then have a finite sum."""
        return 2 * math.log1p(min(elapsed_s, self.longest_s) / _PATIENCE_S)
