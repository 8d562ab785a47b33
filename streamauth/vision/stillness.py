"""Whether a face's pixels change: at all, and as those of something that moves."""

import math

import cv2
import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.jit import kernel
from streamauth.vision.aligner import Fit
from streamauth.vision.sampling import cell_means, planes, sampled

_LOOK_PX, _CELL_PX = 36, 3
_LEAST_LOOKS = 5
_STIRRED_SHARE, _LEAST_RUN, _STEP_S = 1 / 8, 4, 0.11
"""So much of a moving face changes a little, in so many steps in a row."""


class Stillness:
    """Tells whether a face's pixels differ, by some share of its contrast, from each look that it has kept."""

    def __init__(self, share: float, least: float) -> None:
        self._share, self._least = share, least
        self._to_picture, self._limit = np.empty((2, 3)), 0.0
        self.looks: list[Array] = []

    def changed(self, picture: Array, fit: Fit, keep_earlier: bool = False) -> bool:
        if self.looks:
            cells = _cells(picture, self._to_picture)
            if any(_largest_change(cells, look) < self._limit for look in self.looks):
                return False
            if keep_earlier:
                self.looks.append(cells)
                return True
        to_picture = box_around(fit.shape, _LOOK_PX)
        if not self.looks or math.dist(to_picture[:, 2], self._to_picture[:, 2]) > _CELL_PX * to_picture[0, 0]:
            self._to_picture, cells = to_picture, _cells(picture, to_picture)
        self.looks = [cells]
        self._limit = max(self._share * _contrast(self.looks[0]), self._least)
        return True


class Movement:
    """Tells whether a face has plainly moved, as a frozen one never does.

    A starved codec makes a frozen frame shimmer. That is in fits and starts, and mostly between fewer different looks
    than a head or lips have.
    """

    def __init__(self) -> None:
        self._plain = Stillness(0.5, 5)
        self._step: tuple[Array, Array] | None = None
        self._stepped_s, self._run = -math.inf, 0

    def __bool__(self) -> bool:
        return len(self._plain.looks) >= _LEAST_LOOKS and self._run >= _LEAST_RUN

    def add(self, picture: Array, fit: Fit, time_s: float) -> None:
        if self:
            return
        if len(self._plain.looks) < _LEAST_LOOKS:
            self._plain.changed(picture, fit, keep_earlier=True)
        if time_s - self._stepped_s >= _STEP_S:
            to_picture, before = self._step or (box_around(fit.shape, _LOOK_PX), None)
            cells = _cells(picture, to_picture)
            has_stirred = before is not None and bool((cv2.absdiff(cells, before) > 1).mean() >= _STIRRED_SHARE)
            self._step, self._stepped_s, self._run = (to_picture, cells), time_s, (self._run + 1) * has_stirred


@kernel
def box_around(shape: Array, size_px: int) -> Array:
    """The map from a square view to the upright box around `shape`."""
    out = np.zeros((2, 3))
    for axis in range(2):
        low, high = math.inf, 0.0
        for n in range(len(shape)):
            low, high = min(low, max(shape[n, axis], 0.0)), max(high, shape[n, axis])
        out[axis, axis] = (high - low) / size_px
        out[axis, 2] = low + out[axis, axis] / 2
    return out


def _cells(picture: Array, to_picture: Array) -> Array:
    return cell_means(sampled(planes(picture), to_picture, _LOOK_PX), _CELL_PX)


def _largest_change(cells: Array, before: Array) -> float:
    return float(cv2.norm(cells, before, cv2.NORM_INF))


@kernel
def _contrast(cells: Array) -> float:
    """A shadow over half the face adds spread between its columns or its rows, and none to its features."""
    side = len(cells)
    total = squares = row_means = column_means = 0.0
    for n in range(side):
        row = column = 0.0
        for k in range(side):
            row, column, squares = row + cells[n, k], column + cells[k, n], squares + float(cells[n, k]) ** 2
        total += row
        row_means, column_means = row_means + row * row / side, column_means + column * column / side
    whole = math.sqrt(max(squares - (total / side) ** 2, 0.0)) / side
    within = math.sqrt(max(squares - max(row_means, column_means), 0.0)) / side
    # In even light the whole is 1.15 to 1.7 times as much. Past that, it gives way to the least of those.
    return min(whole, max(3.4 * within - whole, 1.15 * within))
