"""How much evidence is enough."""

import math
from dataclasses import dataclass
from statistics import NormalDist

from streamauth.scoring.weights import RULES, FusionRule

FACE_SUPPORT = 3.3
"""The evidence, in nats, that the face must give by itself, so that a voice alone admits nobody."""
VOICE_DOUBT = -0.8
"""The evidence under which a voice is plainly someone else's. Above it, an unsure voice does not veto a sure face."""
_VOICE_HEARD_S, _VOICE_HASTE = 2.0, 2.5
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

    def support(self, speech_s: float) -> tuple[float, float]:
        """What the face and the voice must each give, after this much recent speech.

        Every voice is unsure at first. One must be heard for long enough to give itself away, or else speak for the
        person, before it gets the benefit of the doubt.
        """
        if not self.match_voice:
            return 0.0, -math.inf
        return FACE_SUPPORT, VOICE_DOUBT + _VOICE_HASTE * max(1 - speech_s / _VOICE_HEARD_S, 0)

    def toll(self, elapsed_s: float) -> float:
        """What the thresholds have risen by. The chances that a longer attempt adds then have a finite sum."""
        return 2 * math.log1p(min(elapsed_s, self.longest_s) / _PATIENCE_S)
