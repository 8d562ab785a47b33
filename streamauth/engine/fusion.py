"""Scores each moment with every stream, weighs the streams, and sums them up as evidence."""

import numpy as np

from streamauth.core.arrays import Array
from streamauth.engine.decision import Evidence, Policy
from streamauth.engine.gallery import Gallery
from streamauth.engine.pooling import Pool
from streamauth.engine.stream_state import StreamState
from streamauth.scoring.weights import acting
from streamauth.streams.moment import Moment


class Fusion:
    def __init__(self, gallery: Gallery, policy: Policy, parted: bool = True) -> None:
        """Unless `parted`, no frames are set aside as damaged or as someone else's."""
        self._pool, self._rule, people = Pool(gallery.streams), policy.rule, len(gallery.names)
        pairs = zip(gallery.streams, gallery.scorers, strict=True)
        self.states = [StreamState(*pair, people, policy.memory_s, policy.rule.graded, parted) for pair in pairs]
        faces, voices = self._pool.members
        self._is_one_sided = not faces or (policy.match_voice and not voices)
        self.coverage, self.deviation, self.weights = np.zeros((3, len(self.states), people))
        self._active: list[bool] = []
        self._recent: tuple[Array, Evidence] | None = None

    def add(self, moment: Moment, is_afresh: bool = False) -> None:
        is_seen = []
        for s, state in enumerate(self.states):
            if is_afresh:
                state.forget()
            is_seen.append(state.observe(moment, self.coverage[s], self.deviation[s]))
        if is_afresh or any(state.has_changed for state in self.states):
            self._recent = None
        if is_seen == self._active and not any(state.new for state in self.states):
            return
        self._active, seen = is_seen, np.array(is_seen, bool)
        self.coverage[~seen] = self.deviation[~seen] = 0
        worths = self._pool.worths(tuple(state.seconds() > 0 for state in self.states))
        ruled = np.asarray(self._rule.weigh(self.coverage, self.deviation, seen & (worths > 0)), float)
        shares, self.weights = acting(ruled, worths)
        for s, state in enumerate(self.states):
            state.weigh(shares[s])

    def evidence(self, whole: bool = False) -> tuple[Array, Evidence]:
        """Each stream's, (streams, people), and the modalities'. Of the recent past, or of the `whole` attempt."""
        if whole:
            return self._evidence(whole)
        self._recent = self._recent or self._evidence(whole)
        return self._recent

    def _evidence(self, whole: bool) -> tuple[Array, Evidence]:
        seconds = [state.seconds(whole) for state in self.states]
        streams = np.empty(self.coverage.shape)
        for s, state in enumerate(self.states):
            streams[s] = state.evidence(whole)
        face_s, speech_s = (max((seconds[s] for s in members), default=0.0) for members in self._pool.members)
        modalities = self._pool(streams, tuple(each > 0 for each in seconds))
        clarity = min((self.states[s].clarity(whole) for s in self._pool.members[1]), default=1.0)
        return streams, Evidence(modalities, face_s, speech_s, self._is_one_sided, clarity)
