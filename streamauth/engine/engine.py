"""Batches in, readings out."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from streamauth.arrays import Array
from streamauth.chunks import Batch
from streamauth.engine.gallery import Gallery
from streamauth.engine.policy import LEAST_S, MARGIN, Policy
from streamauth.engine.pooling import Pool
from streamauth.engine.reading import Reading
from streamauth.engine.senses import Scene, Senses
from streamauth.engine.track import Sums, tracks_for
from streamauth.features.moment import Moment
from streamauth.jit import kernel
from streamauth.reasons import Reason
from streamauth.results import Result

_CLEARLY_NOT = -1.5


class Engine:
    """One attempt, or one live view. Readings are causal, and do not depend on how the input is cut into batches."""

    def __init__(self, gallery: Gallery, policy: Policy, candidates: int | None = None) -> None:
        """With `candidates` of 1, each person is judged as if nobody else were enrolled."""
        self.gallery, self.policy, self._people = gallery, policy, gallery.names
        self._threshold = policy.threshold(candidates or len(gallery.names))
        in_blocks = all(stream.takes_blocks for stream in gallery.streams if stream.modality != "face")
        self.senses = Senses(policy.cover_s, gallery.detector, in_blocks)
        self.tracks = tracks_for(gallery)
        self._names = tuple(stream.name for stream in gallery.streams)
        self._pool = Pool(gallery.streams)
        self._members = self._pool.members
        self._has_say = [any(s in members for members in self._members) for s in range(len(self.tracks))]
        self._is_one_sided = not self._members[0] or (policy.match_voice and not self._members[1])
        self._coverage, self._deviation = np.zeros((2, len(self.tracks), len(self._people)))
        self._first_s = self._last_s = math.nan
        self._toll, self._was_ambiguous, self._has_moved = 0.0, False, False
        self._troubles: tuple[Counter[Reason | None], ...] = (Counter(), Counter())

    @property
    def threshold(self) -> float:
        """What the fused score must reach by now."""
        return self._threshold + self._toll

    def push(self, batch: Batch) -> Iterator[Reading]:
        for moment, scene in self.senses.push(batch):
            yield self.step(moment, scene)

    def step(self, moment: Moment, scene: Scene) -> Reading:
        if math.isnan(self._first_s):
            self._first_s = self._last_s = moment.time_s
        keep, self._last_s = math.exp((self._last_s - moment.time_s) / self.policy.memory_s), moment.time_s
        self._troubles[0][scene.sight_trouble] += 1
        self._troubles[1][scene.sound_trouble] += 1
        self._has_moved |= scene.has_moved
        is_active = []
        for s, track in enumerate(self.tracks):
            if scene.is_afresh:
                track.forget()
            is_seen = track.observe(moment, self._coverage[s], self._deviation[s])
            if not is_seen:
                self._coverage[s] = self._deviation[s] = 0
            is_active.append(is_seen and self._has_say[s])
        rule, count = self.policy.rule, sum(is_active)
        weights = rule.weigh(self._coverage, self._deviation, np.array(is_active, bool))
        for s, track in enumerate(self.tracks):
            track.weigh(weights[s] * count if is_active[s] else 1.0, rule.graded, keep)

        evidence, modalities, seconds = self._evidence([track.recent for track in self.tracks])
        self._toll, obstacle = self.policy.toll(moment.time_s - self._first_s), self._obstacle(scene, seconds)
        needs = self.policy.support(seconds[1])
        scores, passing, best, close = _judged(
            modalities, self._threshold, *needs, math.inf if obstacle else self._toll
        )
        leader = best if len(scores) else None
        if obstacle or leader is None:
            reason = obstacle or Reason.NOBODY
        elif passing[leader]:
            reason = Reason.MATCH if close == 1 else Reason.AMBIGUOUS
            self._was_ambiguous |= close > 1
        else:
            reason = _shortfall(modalities[0, leader], modalities[1, leader])
        return Reading(
            *(scene, self._people, self._names, evidence, self._coverage.copy(), self._deviation.copy(), weights),
            *(scores, self.threshold, passing, leader, reason),
        )

    def _evidence(self, sums: Sequence[Sums]) -> tuple[Array, Array, list[float]]:
        """Per stream, per modality, and the seconds of each modality behind them."""
        evidence = np.empty(self._coverage.shape)
        for s, track in enumerate(self.tracks):
            evidence[s] = track.evidence(sums[s])
        seconds = [max((sums[s].seconds for s in members), default=0.0) for members in self._members]
        return evidence, self._pool(evidence, tuple(each.seconds > 0 for each in sums)), seconds

    def _obstacle(self, scene: Scene, seconds: list[float]) -> Reason | None:
        """What rules out everyone, whatever their scores."""
        if scene.fault:
            return Reason.DEVICE
        if not self._people:
            return Reason.NOBODY
        if self._is_one_sided:
            return Reason.ONE_SIDED
        if scene.sight_trouble:
            return scene.sight_trouble
        if self.policy.match_voice and (scene.sound_trouble or seconds[1] < LEAST_S[1]):
            return scene.sound_trouble or (Reason.UNSURE if scene.is_speaking else Reason.NO_SPEECH)
        return Reason.UNSURE if seconds[0] < LEAST_S[0] or not scene.has_moved else None

    def totals(self) -> tuple[Array, Array]:
        """The evidence of everything so far, with nothing forgotten: fused (people,) and (streams, people)."""
        evidence, modalities, _ = self._evidence([track.whole for track in self.tracks])
        return modalities.sum(0), evidence

    def refusal(self, reason: Reason, liveness_checked: bool = False) -> Result:
        seconds = 0.0 if math.isnan(self._last_s) else self._last_s
        score = float(max(self.totals()[0], default=0))
        return Result(False, None, score, self.threshold, seconds, reason, liveness_checked)

    def main_trouble(self, modality: int = 0) -> Reason | None:
        """What most often kept the face (0) or the sound (1) from being used."""
        return next((reason for reason, _ in self._troubles[modality].most_common() if reason), None)

    def why_not(self) -> Reason:
        """The main reason that nobody was accepted over the whole attempt, rather than at its last moment."""
        if not self._people or self._is_one_sided:
            return Reason.ONE_SIDED if self._people else Reason.NOBODY
        _, (face, voice), seconds = self._evidence([track.whole for track in self.tracks])
        leader = int((face + voice).argmax())
        shortfall = Reason.AMBIGUOUS if self._was_ambiguous else _shortfall(face[leader], voice[leader])
        sight, sound = (self.main_trouble(modality) for modality in (0, 1))
        is_mostly_blind, is_mostly_deaf = (seen[None] < seen.total() / 2 for seen in self._troubles)
        if not seconds[0]:
            return sight or Reason.NO_PICTURE
        if self.policy.match_voice and seconds[1] < LEAST_S[1]:
            return sound if sound and is_mostly_deaf else Reason.NO_SPEECH
        if not self._has_moved and shortfall is Reason.UNSURE and sight in (None, Reason.FROZEN):
            return Reason.FROZEN
        return sight if sight and is_mostly_blind and shortfall is Reason.UNSURE else shortfall


@kernel
def _judged(
    modalities: Array, threshold: float, face_needs: float, voice_needs: float, toll: float
) -> tuple[Array, Array, int, int]:
    """The fused scores, who passes, who leads, and how many of those who pass lie within the margin of the leader."""
    scores, passing = np.empty(modalities.shape[1]), np.empty(modalities.shape[1], np.bool_)
    leader = close = 0
    for m in range(len(scores)):
        face, voice = modalities[0, m], modalities[1, m]
        scores[m] = face + voice
        if not math.isfinite(scores[m]):
            raise ValueError("A weight or score is not a number.")
        passing[m] = min(scores[m] - threshold, face - face_needs, voice - voice_needs) >= toll
        leader = m if scores[m] > scores[leader] else leader
    for m in range(len(scores)):
        close += passing[m] and scores[m] > scores[leader] - MARGIN
    return scores, passing, leader, close


def _shortfall(face: float, voice: float) -> Reason:
    if face < _CLEARLY_NOT:
        return Reason.UNKNOWN if voice < _CLEARLY_NOT else Reason.OTHER_FACE
    return Reason.OTHER_VOICE if voice < _CLEARLY_NOT else Reason.UNSURE
