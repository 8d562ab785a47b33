"""The one loop. Devices and recordings, the window, the commands and the evaluation all run it."""

from collections.abc import Generator, Iterator
from contextlib import closing
from typing import Protocol, TypeVar

from streamauth.chunks import Batch

T_co = TypeVar("T_co", covariant=True)
T = TypeVar("T")


class Source(Protocol):
    def __iter__(self) -> Generator[Batch, None, None]: ...


class Consumer(Protocol[T_co]):
    def push(self, batch: Batch) -> Iterator[T_co]: ...


def run(source: Source, consumer: Consumer[T]) -> Generator[T, None, None]:
    """Closing this generator releases the source's files or devices."""
    with closing(iter(source)) as batches:
        for batch in batches:
            yield from consumer.push(batch)
