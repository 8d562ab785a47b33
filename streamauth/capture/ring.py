"""A preallocated ring buffer for one writer and any number of readers."""

import numpy as np
from numpy.typing import DTypeLike

from streamauth.arrays import Array


class Ring:
    """Rows have an ever-growing index. The writer never waits: a slow reader loses the oldest rows, and counts them."""

    def __init__(self, capacity: int, row_shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self.capacity, self.row_shape = capacity, row_shape
        self._rows = np.zeros((capacity, *row_shape), dtype)
        self._times_s = np.zeros(capacity)
        self.written = 0
        self._claimed = 0  # Ahead of `written` while a write is under way.

    def write(self, rows: Array, time_s: float) -> None:
        """Append `rows`, all stamped with the time at which they arrived."""
        self._claimed = end = self.written + len(rows)
        rows = rows[-self.capacity :]
        start = (end - len(rows)) % self.capacity
        first = min(len(rows), self.capacity - start)
        self._rows[start : start + first], self._times_s[start : start + first] = rows[:first], time_s
        self._rows[: len(rows) - first], self._times_s[: len(rows) - first] = rows[first:], time_s
        self.written = end

    def copy(self, start: int, end: int) -> tuple[Array, Array]:
        """The rows from `start` to `end` and their stamps, less any at the front that were overwritten meanwhile."""
        places = np.arange(max(start, end - self.capacity), end) % self.capacity
        rows, times_s = self._rows[places], self._times_s[places]
        spoiled = max(self._claimed - self.capacity - (end - len(places)), 0)
        return rows[spoiled:], times_s[spoiled:]


class Cursor:
    """One reader's place in a ring."""

    def __init__(self, ring: Ring) -> None:
        self.ring = ring
        self._next = 0
        self.overruns = 0
        """How many rows were lost to this reader."""

    def read(self) -> tuple[Array, Array]:
        """Copies of the rows not yet read, and their stamps."""
        start, self._next = self._next, self.ring.written
        rows, times_s = self.ring.copy(start, self._next)
        self.overruns += self._next - start - len(rows)
        return rows, times_s
