"""Given that the right words were said: were they said by one live face?"""

from typing import NamedTuple

import numpy as np

from streamauth.core.arrays import Arrays
from streamauth.core.reasons import Reason
from streamauth.liveness.delay import DELAYS_S, Delay
from streamauth.liveness.lip_model import general_model
from streamauth.liveness.lips import LEAST_AGREEMENT, Speech, agreement, paired
from streamauth.liveness.utterance import Utterance
from streamauth.liveness.whole_face import LEAST_EYE_EVIDENCE, jaw_follows

MOST_UNSEEN_S = 0.35
_EYES_MARGIN_S = 0.6


class Signs(NamedTuple):
    """What the picture showed during the phrase."""

    had_second_face: bool
    longest_unseen_s: float
    agreement: float = 0.0
    delay_s: float = 0.0
    """At which the lips agreed best."""
    jaw_follows: bool = False
    eye_evidence: float = 0.0

    @property
    def objection(self) -> Reason | None:
        """A photo with a hole gets the answer that dubbed video does, so neither learns what gave it away."""
        if self.had_second_face:
            return Reason.TWO_FACES
        if self.longest_unseen_s > MOST_UNSEEN_S:
            return Reason.UNCLEAR
        is_whole = self.jaw_follows and self.eye_evidence >= LEAST_EYE_EVIDENCE
        return None if self.agreement >= LEAST_AGREEMENT and is_whole else Reason.LIPS


def signs_of_life(utterance: Utterance, speech: Speech, delay: Delay, own_model: Arrays | None = None) -> Signs:
    start_s, end_s = speech.span_s
    view = utterance.had_second_face(start_s, end_s), utterance.longest_unseen_s(start_s, end_s)
    if not utterance.mouth.times_s:
        return Signs(*view)
    pairing = paired(utterance.mouth, speech)
    score, delay_s = delay.search(agreement(pairing, own_model or general_model(), DELAYS_S))
    jaw = jaw_follows(pairing.positions[pairing.steps(np.array([delay_s]))[0]])
    eyes = utterance.eyes.evidence(start_s + delay_s - _EYES_MARGIN_S, end_s + delay_s + _EYES_MARGIN_S)
    return Signs(*view, score, delay_s, jaw, eyes)
