"""A preallocated ring buffer for one writer and any number of readers."""

import numpy as np
from numpy.typing import DTypeLike

from streamauth.core.arrays import Array


class Ring:
    """Items have an ever-growing index. The writer never waits: a slow reader loses the oldest, and counts them."""

    def __init__(self, capacity: int, dtype: DTypeLike) -> None:
        self.capacity = capacity
        self._items = np.zeros(capacity, dtype)
        self._times_s = np.zeros(capacity)
        self.written = 0
        self._claimed = 0  # Ahead of `written` while a write is under way.

    def write(self, items: Array, time_s: float) -> None:
        """Append `items`, all stamped with the time at which they arrived."""
        self._claimed = end = self.written + len(items)
        items = items[-self.capacity :]
        for place, part in self._spans(end - len(items), end):
            self._items[place], self._times_s[place] = items[part], time_s
        self.written = end

    def copy(self, start: int, end: int) -> tuple[Array, Array]:
        """The items from `start` to `end` and their stamps, less any at the front that were overwritten meanwhile."""
        start = max(start, end - self.capacity)
        items, times_s = np.empty(end - start, self._items.dtype), np.empty(end - start)
        for place, part in self._spans(start, end):
            items[part], times_s[part] = self._items[place], self._times_s[place]
        spoiled = max(self._claimed - self.capacity - start, 0)
        return items[spoiled:], times_s[spoiled:]

    def _spans(self, start: int, end: int) -> list[tuple[slice, slice]]:
        """Where a run of items lies in the ring, and which part of the run lies there. It wraps at most once."""
        at, count = start % self.capacity, end - start
        first = min(count, self.capacity - at)
        spans = [(slice(at, at + first), slice(first))]
        return spans if first == count else [*spans, (slice(count - first), slice(first, count))]


class Cursor:
    """One reader's place in a ring."""

    def __init__(self, ring: Ring) -> None:
        self.ring = ring
        self._next = 0
        self.overruns = 0
        """How many items were lost to this reader."""

    def read(self) -> tuple[Array, Array]:
        """Copies of the items not yet read, and their stamps."""
        start, self._next = self._next, self.ring.written
        items, times_s = self.ring.copy(start, self._next)
        self.overruns += self._next - start - len(items)
        return items, times_s
