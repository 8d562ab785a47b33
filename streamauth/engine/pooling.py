"""Joins the streams' evidence into that of the face and that of the voice."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.jit import kernel
from streamauth.streams.base import Stream

MODALITIES = ("face", "voice")
CORRELATION = 0.55
"""Between the errors of two streams of one modality. The `--cards` step of the assets' build measures it."""


@cache
def stream_weights(strengths: tuple[float, ...], correlation: float = CORRELATION) -> Array:
    """The weights, none negative, that make the best log-likelihood ratio of correlated normal ones.

    A stream's strength is its mean evidence for the right person. The strongest alone, at weight 1, is among the
    choices, so a weaker stream counts only where it adds something, and two that agree never count twice.
    """
    separations = np.sqrt(strengths)
    order = [s for s in np.argsort(-separations, kind="stable").tolist() if separations[s] > 0]
    weights = np.zeros(len(strengths))
    for count in range(1, len(order) + 1):
        chosen = separations[order[:count]]
        found = np.linalg.solve(correlation + (1 - correlation) * np.eye(count), chosen) / chosen
        if found.min() <= 0:
            break
        weights[order[:count]] = found
    return weights


@kernel
def _pooled(evidence: Array, weights: Array, limits: Array) -> Array:
    out = np.zeros((len(weights), evidence.shape[1]))
    for modality in range(len(weights)):
        for m in range(evidence.shape[1]):
            for s in range(len(evidence)):
                if weights[modality, s] != 0:
                    out[modality, m] += weights[modality, s] * evidence[s, m]
            if out[modality, m] > limits[modality]:
                out[modality, m] = limits[modality]
    return out


class Pool:
    def __init__(self, streams: Sequence[Stream]) -> None:
        # A stream of both modalities gives half of its evidence to each, so that the sum counts it once.
        parts = [[{modality: 1, "both": 0.5}.get(s.modality, 0) for s in streams] for modality in MODALITIES]
        strengths = [s.calibration.trust**0.5 if s.calibration else 0 for s in streams]
        self._parts = np.array(parts, float).reshape(2, -1) * np.sign(strengths)
        self._strengths = self._parts * strengths
        self.members = [np.flatnonzero(row).tolist() for row in self._parts]
        """Per modality, the streams that have a say in it."""
        limits = [s.calibration.limit if s.calibration else 0 for s in streams]
        self.limits = (self._parts * limits).max(1, initial=0)
        """The most evidence that each modality can give."""
        self._weights: dict[tuple[bool, ...], Array] = {}

    def _pooling(self, has_data: tuple[bool, ...]) -> Array:
        if has_data not in self._weights:
            rows = [stream_weights(tuple(row.tolist())) for row in self._strengths * has_data]
            self._weights[has_data] = self._parts * rows
        return self._weights[has_data]

    def worths(self, has_data: tuple[bool, ...]) -> Array:
        """What each stream adds to the right person's fused score, on average."""
        return self._pooling(has_data).sum(0) * self._strengths.sum(0)

    def __call__(self, evidence: Array, has_data: tuple[bool, ...]) -> Array:
        """(streams, people) to (modalities, people)."""
        return _pooled(evidence, self._pooling(has_data), self.limits)
