"""The people that an engine compares with."""

from collections.abc import Mapping, Sequence

from streamauth.arrays import Arrays
from streamauth.streams.base import Stream

Templates = Mapping[str, Arrays]
"""One person's templates, by stream name."""


class Gallery:
    """Costly to make and never changed, so many attempts can share one."""

    def __init__(self, streams: Sequence[Stream], people: Mapping[str, Templates]) -> None:
        self.names = tuple(people)
        self.streams = tuple(streams) if people else ()
        self.scorers = tuple(s.scorer([templates[s.name] for templates in people.values()]) for s in self.streams)
