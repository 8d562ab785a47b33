"""The one decision: pure functions from evidence and scene to a verdict and a reason. Evidence is in nats.

Liveness, lockout and the other checks of a login come after it, and act only through `Result.vetoed`.
"""

import math
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.jit import kernel
from streamauth.core.reasons import Reason
from streamauth.engine.frontend import Scene
from streamauth.scoring.weights import RULES, FusionRule

FACE_SUPPORT = 3.3
"""What the face must give by itself, so that a voice alone admits nobody."""
VOICE_DOUBT = -0.8
"""Under this a voice is plainly someone else's. Above it, an unsure voice does not veto a sure face."""
DOUBT_POWER = 2 / 3
"""With the voice's bar shrunk by this power of the clarity, no more wrong voices pass in noise than in quiet."""
VOICE_HEARD_S, VOICE_HASTE = 2.0, 2.5
"""A voice that has been heard for less than this must give up to so much more."""
LEAST_FACE_S, LEAST_SPEECH_S = 0.45, 0.6
"""The least recent face and speech that can be accepted. A lone picture is less."""
MARGIN = 3.0
"""How far the best of two people who both pass must lead."""
CLEARLY_NOT = -1.5
"""Under this a refusal says that it is somebody else, and not that there is too little evidence."""
DROWNED = 0.35
"""Under this clarity, a voice that falls short is put down to the noise."""
LOUD_DB = -32.0
"""A sound over this level in which no speech can be made out is put down to noise too."""
PATIENCE_S = 30.0
"""The time over which the thresholds rise by 2 ln 2."""
STILL_MATCHING_S = 0.4
"""How long before the end of a phrase the person must last have matched."""


@lru_cache(16)
def _normal_bound(rate: float) -> float:
    return NormalDist().inv_cdf(rate) ** 2 / 2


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
        return _normal_bound(rate) if self.match_voice else -math.log(rate)

    def support(self, speech_s: float, clarity: float) -> tuple[float, float]:
        """What the face and the voice must each give, after this much recent speech.

        Every voice is unsure at first. One must be heard for long enough to give itself away, or else speak for the
        person, before it gets the benefit of the doubt. Noise shrinks the evidence for and against a voice, so it
        shrinks this bar too, and making noise gains nothing.
        """
        if not self.match_voice:
            return 0.0, -math.inf
        return FACE_SUPPORT, (VOICE_DOUBT + VOICE_HASTE * max(1 - speech_s / VOICE_HEARD_S, 0)) * clarity**DOUBT_POWER

    def penalty(self, elapsed_s: float) -> float:
        """What the thresholds have risen by. The chances that a longer attempt adds then have a finite sum."""
        return 2 * math.log1p(min(elapsed_s, self.longest_s) / PATIENCE_S)


class Evidence(NamedTuple):
    modalities: Array
    """(2, people): the face's and the voice's."""
    face_s: float
    speech_s: float
    is_one_sided: bool = False
    """Whether the streams cannot check a modality that the policy needs."""
    clarity: float = 1.0
    """What noise leaves of the evidence, for or against, that the voice would give in quiet."""


class Verdict(NamedTuple):
    scores: Array
    """(people,): the fused scores."""
    threshold: float
    passing: Array
    """(people,): who meets the threshold, with support from both face and voice."""
    leader: int | None
    reason: Reason


def decide(evidence: Evidence, scene: Scene | None, policy: Policy, candidates: int, elapsed_s: float = 0) -> Verdict:
    """Someone is accepted exactly when the reason is `MATCH`. A stored sample has no `scene`."""
    obstacle = _unusable(evidence) if scene is None else _obstacle(evidence, scene, policy)
    threshold, penalty = policy.threshold(candidates), policy.penalty(elapsed_s)
    scores, passing, leader, close = _compare(
        evidence.modalities,
        threshold,
        *policy.support(evidence.speech_s, evidence.clarity),
        math.inf if obstacle else penalty,
    )
    if obstacle:
        reason = obstacle
    elif passing[leader]:
        reason = Reason.MATCH if close == 1 else Reason.AMBIGUOUS
    else:
        reason = _shortfall(evidence, leader)
    return Verdict(scores, threshold + penalty, passing, leader if len(scores) else None, reason)


def _unusable(evidence: Evidence) -> Reason | None:
    if not evidence.modalities.size:
        return Reason.NOBODY
    return Reason.ONE_SIDED if evidence.is_one_sided else None


def _obstacle(evidence: Evidence, scene: Scene, policy: Policy) -> Reason | None:
    """What rules out everyone, whatever their scores."""
    if scene.fault:
        return Reason.DEVICE
    if reason := _unusable(evidence) or scene.picture_trouble:
        return reason
    if policy.match_voice and (scene.sound_trouble or evidence.speech_s < LEAST_SPEECH_S):
        return scene.sound_trouble or (Reason.UNSURE if scene.is_speaking else _unheard(scene.level_db > LOUD_DB))
    return Reason.UNSURE if evidence.face_s < LEAST_FACE_S or not scene.has_moved else None


def _unheard(is_loud: bool) -> Reason:
    return Reason.TOO_NOISY if is_loud else Reason.NO_SPEECH


@kernel
def _compare(
    modalities: Array, threshold: float, face_needs: float, voice_needs: float, penalty: float
) -> tuple[Array, Array, int, int]:
    """The fused scores, who passes, who leads, and how many of those who pass lie within the margin of the leader."""
    scores, passing = np.empty(modalities.shape[1]), np.empty(modalities.shape[1], np.bool_)
    leader = close = 0
    for m in range(len(scores)):
        face, voice = modalities[0, m], modalities[1, m]
        scores[m] = face + voice
        if not abs(scores[m]) < math.inf:  # The compiler folds `isfinite` away once it may reassociate.
            raise ValueError("A weight or score is not a number.")
        passing[m] = min(scores[m] - threshold, face - face_needs, voice - voice_needs) >= penalty
        leader = m if scores[m] > scores[leader] else leader
    for m in range(len(scores)):
        close += passing[m] and scores[m] > scores[leader] - MARGIN
    return scores, passing, leader, close


def _shortfall(evidence: Evidence, leader: int) -> Reason:
    face, voice = evidence.modalities[:, leader].tolist()
    if face < CLEARLY_NOT:
        return Reason.UNKNOWN if voice < CLEARLY_NOT and evidence.clarity >= DROWNED else Reason.OTHER_FACE
    if evidence.clarity < DROWNED:
        return Reason.TOO_NOISY
    return Reason.OTHER_VOICE if voice < CLEARLY_NOT else Reason.UNSURE


@dataclass
class History:
    """What an attempt has met so far. The counters hold each moment's trouble, or None."""

    picture: Counter[Reason | None] = field(default_factory=Counter)
    sound: Counter[Reason | None] = field(default_factory=Counter)
    loud: int = 0
    """How many moments were loud without speech."""
    has_moved: bool = False
    was_ambiguous: bool = False

    def add(self, scene: Scene, reason: Reason) -> None:
        self.picture[scene.picture_trouble] += 1
        self.sound[scene.sound_trouble] += 1
        self.loud += scene.level_db > LOUD_DB and not scene.is_speaking
        self.has_moved |= scene.has_moved
        self.was_ambiguous |= reason is Reason.AMBIGUOUS


def main_trouble(troubles: Counter[Reason | None]) -> Reason | None:
    return next((reason for reason, _ in troubles.most_common() if reason), None)


def explain(whole: Evidence, history: History, policy: Policy) -> Reason:
    """The main reason that nobody was accepted over a whole attempt, rather than at its last moment."""
    if reason := _unusable(whole):
        return reason
    leader = int(whole.modalities.sum(0).argmax())
    shortfall = Reason.AMBIGUOUS if history.was_ambiguous else _shortfall(whole, leader)
    picture, sound = main_trouble(history.picture), main_trouble(history.sound)
    is_mostly_unseen, is_mostly_unheard = (met[None] < met.total() / 2 for met in (history.picture, history.sound))
    if not whole.face_s:
        return picture or Reason.NO_PICTURE
    if policy.match_voice and whole.speech_s < LEAST_SPEECH_S:
        return sound if sound and is_mostly_unheard else _unheard(history.loud > history.sound.total() / 2)
    is_unsure = shortfall in (Reason.UNSURE, Reason.TOO_NOISY)
    if not history.has_moved and is_unsure and picture in (None, Reason.FROZEN):
        return Reason.FROZEN
    return picture if picture and is_mostly_unseen and is_unsure else shortfall
