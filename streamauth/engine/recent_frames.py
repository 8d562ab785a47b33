"""A stream's latest frames, which can still be weighed afresh, and the sums of all the earlier ones."""

import math

import numpy as np

from streamauth.core.arrays import Array
from streamauth.scoring import recent
from streamauth.streams.base import Frames

_KEPT_S, _MOST_FRAMES = 10.0, 250
_SMOOTHING_S = 0.06
GRADE_POWER = 2
"""A frame of quality q counts as q to this power of a frame."""


class RecentFrames:
    def __init__(
        self, first: Frames, people: int, cohort: int, slope: float, memory_s: float, graded: bool, parted: bool
    ) -> None:
        """`slope` is in nats per unit of score. Unless `graded`, a frame counts by its time and share alone."""
        self._parted = graded and parted
        self._people, self._cohort, self._slope, self._memory_s, self._graded = people, cohort, slope, memory_s, graded
        self._most = min(math.ceil(_KEPT_S / first.seconds), _MOST_FRAMES)
        self._smooth = math.exp(-first.seconds / _SMOOTHING_S)
        # Scores against the cohort tell voices apart better than the features do.
        size = cohort or first.features.shape[1]
        self._scores, self._shares, self._points = (
            np.empty((0, n), np.float32) for n in (people + cohort, people, size)
        )
        self._facts = np.empty((0, 4))
        """Each frame's time, quality, grade and length."""
        self._axis = np.zeros(size, np.float32)
        self._older, self._older_faded = np.zeros((2, 5, people + cohort), np.float32)
        self._start = self._end = 0
        self._time_s = -math.inf

    def add(self, frames: Frames, scores: Array, time_s: float) -> Array:
        """Returns the scores as they are held. `weigh` must follow."""
        self._make_room(len(scores))
        self._older_faded *= math.exp((self._time_s - time_s) / self._memory_s)
        new, self._time_s = slice(self._end, self._end + len(scores)), time_s
        self._new, self._end = new, new.stop
        recent.append(
            *(self._scores, self._points, self._facts, self._start, new.start, scores, frames.features),
            *(frames.quality, GRADE_POWER * self._graded, time_s, frames.seconds, self._smooth, self._cohort),
        )
        return self._scores[new]

    def weigh(self, shares: Array) -> Array:
        """Give the newest frames their shares. Returns what `recent.blended` does, for the fading sums."""
        self._shares[self._new] = shares
        return self._blended(self._memory_s, self._older_faded, self._axis, 2)

    def whole(self) -> Array:
        """The same, with nothing forgotten."""
        return self._blended(math.inf, self._older, self._axis.copy(), 8)

    def forget(self) -> None:
        """Leave everything so far to the `whole` alone."""
        self._retire(self._end - self._start)
        self._older_faded[:] = self._axis[:] = 0

    def _blended(self, memory_s: float, older: Array, axis: Array, rounds: int) -> Array:
        rows = slice(self._start, self._end)
        if self._parted and self._end > self._start:
            side, odds = recent.sides(self._points[rows], self._fading(rows, memory_s), axis, rounds)
        else:
            side, odds = np.ones(self._end - self._start, np.float32), np.full(2, -np.inf)
        return recent.blended(self._sums(rows, memory_s, side), older, odds, self._slope, self._people)

    def _fading(self, rows: slice, memory_s: float) -> Array:
        return np.exp((self._facts[rows, 0] - self._time_s) / memory_s).astype(np.float32)

    def _sums(self, rows: slice, memory_s: float, side: Array) -> Array:
        _, quality, grades, seconds = self._facts[rows].T.astype(np.float32, order="C")
        seconds *= self._fading(rows, memory_s)
        return recent.component_sums(self._scores[rows], self._shares[rows], quality, grades, seconds, side)

    def _retire(self, count: int) -> None:
        """The oldest frames leave the mixture, and count alike for either component."""
        if count <= 0:
            return
        rows, self._start = slice(self._start, self._start + count), self._start + count
        side = np.ones(count, np.float32)
        for older, memory_s in ((self._older, math.inf), (self._older_faded, self._memory_s)):
            older += self._sums(rows, memory_s, side).sum(0)

    def _make_room(self, count: int) -> None:
        held = self._end - self._start
        if held + count > self._most:
            self._retire(min(held + count - 7 * self._most // 8, held))
        if self._end + count > len(self._facts):
            kept, size = slice(self._start, self._end), self._end - self._start
            tables = self._scores, self._shares, self._points, self._facts
            room = max(min(2 * len(self._facts) + 32, self._most), size + count) - size
            grown: list[Array] = [np.concatenate((t[kept], np.empty((room, t.shape[1]), t.dtype))) for t in tables]
            self._scores, self._shares, self._points, self._facts = grown
            self._start, self._end = 0, size
