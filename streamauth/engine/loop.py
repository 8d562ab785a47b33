"""The one loop. Every command, window and measurement runs it, and so shares its deadlines and handling of faults."""

import math
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from streamauth.core.chunks import Batch
from streamauth.core.errors import DeviceError
from streamauth.core.reasons import Reason

T = TypeVar("T")
R = TypeVar("R")
T_co = TypeVar("T_co", covariant=True)
R_co = TypeVar("R_co", covariant=True)

Source = Iterable[Batch]
"""A recording or the devices, which a run opens and closes. An iterator is open already, and is left so."""


class Consumer(Protocol[T_co, R_co]):
    def push(self, batch: Batch) -> Generator[T_co, None, R_co | None]:
        """Yields what there is to show. Returning anything but None ends the run with that outcome."""


@dataclass(frozen=True)
class Limits:
    """In seconds on the source's clock."""

    length_s: float = math.inf
    start_s: float | None = None
    """How long both devices may take to deliver. Until they do, nothing is consumed and the time does not run."""
    fault_s: float | None = None
    """How long a fault may last. If there is any limit, even an infinite one, a run cannot end in a fault either."""


UNLIMITED = Limits()


def run(source: Source, consumer: Consumer[T, R], limits: Limits = UNLIMITED) -> Generator[T, None, R | None]:
    """Returns the consumer's outcome, or None if the source or the time ran out. A fault is a `DeviceError`."""
    with ExitStack() as stack:
        batches = iter(source)
        if batches is not source and isinstance(batches, Generator):
            stack.enter_context(closing(batches))
        first_s = working_s = math.nan
        fault = ""
        for batch in batches if limits.start_s is None else _once_delivering(batches, limits.start_s):
            if math.isnan(first_s):
                first_s = working_s = batch.now_s
            fault, working_s = batch.fault, working_s if batch.fault else batch.now_s
            if limits.fault_s is not None and batch.now_s - working_s > limits.fault_s:
                break
            if (outcome := (yield from consumer.push(batch))) is not None:
                return outcome
            if batch.now_s - first_s >= limits.length_s:
                break
    if fault and limits.fault_s is not None:
        raise DeviceError(fault)
    return None


def _once_delivering(batches: Iterator[Batch], start_s: float) -> Iterator[Batch]:
    first_s, has_picture, has_sound = None, False, False
    for batch in batches:
        first_s = batch.now_s if first_s is None else first_s
        has_picture, has_sound = has_picture or bool(batch.pictures), has_sound or bool(batch.sounds)
        if has_picture and has_sound:
            yield batch
        elif batch.now_s - first_s > start_s:
            raise DeviceError(batch.fault or Reason.DEVICE.value)


def finish(steps: Generator[T, None, R], watch: Callable[[T], Any] | None = None) -> R:
    """Run to the end, showing each step to `watch`, and give the outcome."""
    with closing(steps):
        while True:
            try:
                step = next(steps)
            except StopIteration as stop:
                return stop.value
            if watch:
                watch(step)
