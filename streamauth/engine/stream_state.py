"""One stream's running state within an attempt."""

import math

import numpy as np

from streamauth.core.arrays import Array
from streamauth.engine.gallery import Gallery
from streamauth.scoring import fusion, reliability
from streamauth.streams.base import Frames, Scorer, Stream
from streamauth.streams.calibration import Calibration
from streamauth.streams.moment import Moment

_COVERAGE_WINDOW_S, _DEVIATION_WINDOW_S = 1.0, 0.5
_HOLD_S = 0.12  # How long past its last frame's end a stream still takes a share of the weight.
_PLAIN = Calibration(
    (1e-9, 0, 0, 0, 0, 0), trust=0, limit=math.inf, knee=math.inf
)  # Shows the score as it is, with no say.
GRADE_POWER = 2
"""A frame of quality q counts as q to this power of a frame."""


class Sums:
    """The weighted sums of one stream over some span of time, for each person and the cohort."""

    def __init__(self, people: int, cohort: int) -> None:
        self.values = np.zeros((4, people + cohort))
        self.seconds = 0.0
        self._people = people
        self._scores: Array | None = None

    def add(self, frames: Frames, scores: Array, grades: Array, shares: Array) -> None:
        fusion.accumulate(self.values, scores, frames.quality, grades, shares, frames.seconds)
        self.seconds += frames.seconds * len(scores)
        self._scores = None

    def observation(self) -> Array:
        """(people, 3): the score, mean quality and seconds from which a calibration makes the evidence."""
        return fusion.observed(self.values, self.scores).T

    def fade(self, keep: float) -> None:
        if not self.seconds:
            return
        self.values *= keep
        self.seconds *= keep
        if self.seconds < 1e-3:
            self.values[:], self.seconds, self._scores = 0, 0.0, None

    @property
    def scores(self) -> Array:
        """Standardised against the cohort. Fading does not change them."""
        if self._scores is None:
            self._scores = fusion.standardised(self.values, self._people)
        return self._scores


class StreamState:
    def __init__(self, stream: Stream, scorer: Scorer, people: int) -> None:
        self.stream = stream
        self._read, self._scorer, self._people = stream.reader(), scorer, people
        self._means = np.ascontiguousarray(scorer.means, np.float32)
        equal = np.full(self._means.shape[:2], 1 / self._means.shape[1])
        self._mean_shares = equal if scorer.shares is None else np.ascontiguousarray(scorer.shares, float)
        self._centres = np.zeros((reliability.RECENT_COMPONENTS, self._means.shape[2]), np.float32)
        self._counts = np.zeros(reliability.RECENT_COMPONENTS)
        self._moments = np.zeros((3, people))
        self._shares = np.ones(people + scorer.cohort)
        self._calibration = stream.calibration or _PLAIN
        self._curve = np.array(self._calibration.curve, float)
        self._bounds = float(self._calibration.knee), float(self._calibration.limit)
        self._new: tuple[Frames, Array, Array] | None = None
        self._seen_s = self._active_until_s = -math.inf
        self.recent, self.whole = Sums(people, scorer.cohort), Sums(people, scorer.cohort)

    def forget(self) -> None:
        self.recent.fade(0)
        self._read, self._seen_s, self._active_until_s = self.stream.reader(), -math.inf, -math.inf

    def observe(self, moment: Moment, coverage: Array, deviation: Array) -> bool:
        """Score any new frames and, if there are some, rewrite `coverage` and `deviation`. Is the stream active?"""
        frames = self._read(moment)
        if frames is not None and len(frames.features):
            scores = self._scorer.score(frames.features)
            if scores.shape != (len(frames.features), len(self._shares)) or len(frames.quality) != len(scores):
                raise ValueError(f"The {self.stream.name} stream gave scores or qualities of the wrong shape.")
            if frames.features.shape[1] < self._means.shape[2] or not np.isfinite(scores).all():
                raise ValueError(
                    f"The {self.stream.name} stream gave a score that is not a number, or too few features."
                )
            gap_s, grades = moment.time_s - self._seen_s, frames.quality**GRADE_POWER
            reliability.follow(self._centres, self._counts, frames.features, math.exp(-gap_s / _COVERAGE_WINDOW_S))
            found = reliability.coverage(
                self._centres, self._counts, self._means, self._mean_shares, self._scorer.variance
            )
            coverage[:] = found * (sum(grades.tolist()) / len(grades))
            window_s = max(_DEVIATION_WINDOW_S, 4 * frames.seconds)
            deviation[:] = reliability.deviation(self._moments, scores, math.exp(-gap_s / window_s))
            self._new, self._seen_s = (frames, scores, grades), moment.time_s
            self._active_until_s = moment.time_s + frames.seconds * len(scores) + _HOLD_S
        return moment.time_s < self._active_until_s

    def weigh(self, shares: Array | float, graded: bool, keep: float) -> None:
        """Fade the recent sums and add the frames just observed. `shares` is 1 for an even share of the weight."""
        self.recent.fade(keep)
        if self._new:
            (frames, scores, grades), self._new = self._new, None
            self._shares[: self._people] = shares
            for sums in (self.recent, self.whole):
                sums.add(frames, scores, grades if graded else np.ones_like(grades), self._shares)

    def evidence(self, sums: Sums) -> Array:
        """Per person, the log-likelihood ratio against a stranger."""
        return fusion.evidence(sums.values, sums.scores, self._curve, *self._bounds)


def states_for(gallery: Gallery) -> list[StreamState]:
    return [StreamState(*pair, len(gallery.names)) for pair in zip(gallery.streams, gallery.scorers, strict=True)]
