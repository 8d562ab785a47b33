"""Scores each moment with every stream, weighs the streams, and sums them up as evidence."""

import math

import numpy as np

from streamauth.core.arrays import Array
from streamauth.engine.decision import Evidence, Policy
from streamauth.engine.gallery import Gallery
from streamauth.engine.pooling import Pool
from streamauth.engine.stream_state import states_for
from streamauth.streams.moment import Moment


class Fusion:
    def __init__(self, gallery: Gallery, policy: Policy) -> None:
        self.states, self._pool, self._policy = states_for(gallery), Pool(gallery.streams), policy
        faces, voices = self._pool.members
        self._has_say = [s in faces or s in voices for s in range(len(self.states))]
        self._is_one_sided = not faces or (policy.match_voice and not voices)
        self.coverage, self.deviation = np.zeros((2, len(self.states), len(gallery.names)))
        self._last_s = math.inf

    def add(self, moment: Moment, is_afresh: bool = False) -> Array:
        """Returns the weights, (streams, people)."""
        keep, self._last_s = math.exp(min(self._last_s - moment.time_s, 0) / self._policy.memory_s), moment.time_s
        is_active = []
        for s, state in enumerate(self.states):
            if is_afresh:
                state.forget()
            is_seen = state.observe(moment, self.coverage[s], self.deviation[s])
            if not is_seen:
                self.coverage[s] = self.deviation[s] = 0
            is_active.append(is_seen and self._has_say[s])
        rule, count = self._policy.rule, sum(is_active)
        weights = rule.weigh(self.coverage, self.deviation, np.array(is_active, bool))
        for s, state in enumerate(self.states):
            state.weigh(weights[s] * count if is_active[s] else 1.0, rule.graded, keep)
        return weights

    def evidence(self, whole: bool = False) -> tuple[Array, Evidence]:
        """Each stream's, (streams, people), and the modalities'. Of the recent past, or of the `whole` attempt."""
        sums = [state.whole if whole else state.recent for state in self.states]
        streams = np.empty(self.coverage.shape)
        for s, state in enumerate(self.states):
            streams[s] = state.evidence(sums[s])
        face_s, speech_s = (max((sums[s].seconds for s in members), default=0.0) for members in self._pool.members)
        modalities = self._pool(streams, tuple(each.seconds > 0 for each in sums))
        return streams, Evidence(modalities, face_s, speech_s, self._is_one_sided)
