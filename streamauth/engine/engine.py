"""Batches in, readings out."""

import math
from collections.abc import Generator

from streamauth.core.arrays import Array
from streamauth.core.chunks import Batch
from streamauth.core.reasons import Reason
from streamauth.core.results import Result
from streamauth.engine.decision import STILL_MATCHING_S, History, Policy, decide, explain
from streamauth.engine.frontend import Frontend, Scene
from streamauth.engine.fusion import Fusion
from streamauth.engine.gallery import Gallery
from streamauth.engine.reading import Reading
from streamauth.streams.base import FaceStream
from streamauth.streams.moment import Moment
from streamauth.vision.monitor import KEY_EVERY_S, SLOWEST_KEYS_S


class Engine:
    """One attempt, or one live view. Readings are causal, and do not depend on how the input is cut into batches."""

    def __init__(self, gallery: Gallery, policy: Policy, candidates: int | None = None) -> None:
        """With `candidates` of 1, each person is judged as if nobody else were enrolled."""
        self.gallery, self.policy, self._candidates = gallery, policy, candidates or len(gallery.names)
        paces_s = [stream.every_s for stream in gallery.streams if isinstance(stream, FaceStream)]
        in_blocks = all(stream.takes_blocks for stream in gallery.streams)
        key_every_s = min([SLOWEST_KEYS_S, policy.cover_s / 2, *paces_s]) if in_blocks else KEY_EVERY_S
        self.frontend = Frontend(policy.cover_s, gallery.detector, in_blocks, max(key_every_s, KEY_EVERY_S))
        self.fusion, self.history = Fusion(gallery, policy), History()
        self._names = tuple(stream.name for stream in gallery.streams)
        self._first_s, self._last_s, self._threshold = math.nan, 0.0, policy.threshold(self._candidates)
        self._match: Reading | None = None

    def push(self, batch: Batch) -> Generator[Reading, None, None]:
        for moment, scene in self.frontend.push(batch):
            yield self.step(moment, scene)

    def step(self, moment: Moment, scene: Scene) -> Reading:
        self._first_s, self._last_s = moment.time_s if math.isnan(self._first_s) else self._first_s, moment.time_s
        fusion = self.fusion
        fusion.add(moment, scene.is_afresh)
        streams, evidence = fusion.evidence()
        verdict = decide(evidence, scene, self.policy, self._candidates, moment.time_s - self._first_s)
        self.history.add(scene, verdict.reason)
        coverage, deviation = fusion.coverage.copy(), fusion.deviation.copy()
        reading = Reading(
            scene, self.gallery.names, self._names, streams, coverage, deviation, fusion.weights, *verdict
        )
        self._threshold = verdict.threshold
        if reading.accepted or scene.fault or scene.is_afresh:
            self._match = reading if reading.accepted else None
        return reading

    def totals(self) -> tuple[Array, Array]:
        """The evidence of everything so far, with nothing forgotten: fused (people,) and (streams, people)."""
        streams, evidence = self.fusion.evidence(whole=True)
        return evidence.modalities.sum(0), streams

    def result(self, at_s: float | None = None) -> Result:
        """A match if this face's last one was about `at_s`, by default now, or later. Or else why there was none."""
        match = self._match
        if match and match.time_s >= (self._last_s if at_s is None else at_s - STILL_MATCHING_S):
            return Result(True, match.person, match.score, match.threshold, self._last_s, Reason.MATCH)
        whole = self.fusion.evidence(whole=True)[1]
        score, reason = float(max(whole.modalities.sum(0), default=0)), explain(whole, self.history, self.policy)
        return Result(False, None, score, self._threshold, self._last_s, reason)
