"""One stream's running state within an attempt."""

import math

import numpy as np

from streamauth.core.arrays import Array
from streamauth.engine.recent_frames import GRADE_POWER, RecentFrames
from streamauth.scoring import fusion, reliability
from streamauth.scoring.richness import Richness
from streamauth.streams.base import Frames, Scorer, Stream
from streamauth.streams.calibration import Calibration
from streamauth.streams.moment import Moment

_NEIGHBOURHOOD_S, _SCORE_WINDOW_S = 3.0, 0.3
_LOST_FACE_NATS, _LOST_VOICE_NATS = 3.5, 5.5  # The fall that halves the coverage. A voice's match varies by the word.
_USABLE_QUALITY = 0.3  # Under this, coverage falls with the square of the quality.
_FADING_STEP = 0.93  # Between frames the evidence fades in steps, so that most moments need not work it out.
_BLOCK_S, _HOLD_S = 0.25, 0.15  # A stream keeps its weight for as long as its last frames or a block, and so much more.
_PLAIN = Calibration((1e-9, 0, 0, 0, 0, 0), trust=0, limit=math.inf, knee=math.inf)  # The score as it is, with no say.


class StreamState:
    def __init__(
        self, stream: Stream, scorer: Scorer, people: int, memory_s: float, graded: bool, parted: bool = True
    ) -> None:
        self._parted = parted
        self.stream, self._scorer, self._people, self._memory_s, self._graded = stream, scorer, people, memory_s, graded
        calibration = stream.calibration or _PLAIN
        self._curve = np.array(calibration.curve, float)
        self._bounds = float(calibration.knee), float(calibration.limit)
        self._slope = math.exp(calibration.curve[1] + calibration.curve[2])
        self._lost_nats = _LOST_FACE_NATS if stream.modality == "face" else _LOST_VOICE_NATS
        self._frames: RecentFrames | None = None
        self.new: tuple[Frames, Array] | None = None
        """The frames that the latest moment brought, and their scores."""
        self.total_s, self.has_changed = 0.0, True
        self._graded_sums = np.zeros((2, 2))
        """Lately and in all: the frames' grades, and their graded quality."""
        self._reset()

    def _reset(self) -> None:
        scorer, self._read = self._scorer, self.stream.reader()
        self._richness = None if scorer.means is None else Richness(scorer.means, scorer.shares, scorer.variance)
        self._moments, self._observed = np.zeros((2, 4, self._people))
        self._seen_s = self._active_until_s = -math.inf
        self._recent_s = self._keep = self._graded_sums[0] = 0.0

    def forget(self) -> None:
        self._reset()
        if self._frames:
            self._frames.forget()

    def observe(self, moment: Moment, coverage: Array, deviation: Array) -> bool:
        """Score any new frames and, if there are some, rewrite `coverage` and `deviation`. Is the stream active?"""
        frames, gap_s, self.new = self._read(moment), moment.time_s - self._seen_s, None
        keep = math.exp(-gap_s / self._memory_s)
        self.has_changed = keep < _FADING_STEP * self._keep
        self._keep = keep if self.has_changed else self._keep
        if frames is not None and len(frames.features):
            scores, length_s = self._scored(frames), frames.seconds * len(frames.features)
            self._frames = self._frames or RecentFrames(
                frames, self._people, self._scorer.cohort, self._slope, self._memory_s, self._graded, self._parted
            )
            held = self._frames.add(frames, scores, moment.time_s)
            coverage[:] = min(sum(frames.quality.tolist()) / len(scores) / _USABLE_QUALITY, 1) ** 2
            if self._richness:
                coverage *= self._richness(frames.features, gap_s)
            fading, smooth = math.exp(-gap_s / _NEIGHBOURHOOD_S), math.exp(-frames.seconds / _SCORE_WINDOW_S)
            reliability.compare(self._moments, held, self._slope / self._lost_nats, fading, smooth, coverage, deviation)
            self.new, self._seen_s = (frames, scores), moment.time_s
            self._active_until_s = moment.time_s + max(length_s, _BLOCK_S) + _HOLD_S
            self._recent_s, self.total_s = self._recent_s * keep + length_s, self.total_s + length_s
            graded = [(quality**GRADE_POWER, quality) for quality in frames.quality.tolist()]
            self._graded_sums[0] *= keep
            self._graded_sums += (sum(grade for grade, _ in graded), sum(grade * quality for grade, quality in graded))
            self._keep, self.has_changed = 1.0, True
        return moment.time_s < self._active_until_s

    def _scored(self, frames: Frames) -> Array:
        scores, name = self._scorer.score(frames.features), self.stream.name
        count, size = frames.features.shape
        if scores.shape != (count, self._people + self._scorer.cohort) or len(frames.quality) != count:
            raise ValueError(f"The {name} stream gave scores or qualities of the wrong shape.")
        if (self._richness and size < self._richness.means.shape[2]) or not np.isfinite(scores).all():
            raise ValueError(f"The {name} stream gave a score that is not a number, or too few features.")
        return scores

    def weigh(self, shares: Array) -> None:
        """Give the `new` frames their share, per person, of the leading stream's weight."""
        if self.new and self._frames:
            self._observed = self._frames.weigh(shares)

    def clarity(self, whole: bool = False) -> float:
        """What the frames' quality leaves of the evidence that clear ones would give, from 0 to 1."""
        mass, quality = self._graded_sums[int(whole)].tolist()
        return math.exp(self._curve[2] * (quality / mass - 1)) if mass else 1.0

    def seconds(self, whole: bool = False) -> float:
        """How much of the stream there was lately, or in the `whole` attempt."""
        seconds = self.total_s if whole else self._recent_s * self._keep
        return seconds if seconds >= 1e-3 else 0.0

    def observed(self, whole: bool = False) -> Array:
        """(4, people): the score, quality, seconds and mean share from which a calibration makes the evidence."""
        if whole and self._frames:
            return self._frames.whole()
        return self._observed * [[1], [1], [self._keep], [1]]

    def evidence(self, whole: bool = False) -> Array:
        """Per person, the log-likelihood ratio against a stranger."""
        found, keep = (self.observed(whole), 1.0) if whole else (self._observed, self._keep)
        return fusion.evidence(found, keep, self._curve, *self._bounds)
