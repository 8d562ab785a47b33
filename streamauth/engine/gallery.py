"""The people that an engine compares with, and the streams and detector that it does so by."""

from collections.abc import Mapping, Sequence

from streamauth.arrays import Arrays
from streamauth.features.detector import Detector
from streamauth.streams.base import Stream

Templates = Mapping[str, Arrays]
"""One person's templates, by stream name."""


class Gallery:
    """Costly to make and never changed, so many attempts can share one."""

    def __init__(
        self, streams: Sequence[Stream], people: Mapping[str, Templates], detector: Detector | None = None
    ) -> None:
        self.names, self.detector = tuple(people), detector
        self.streams = tuple(streams) if people else ()
        self.scorers = tuple(s.scorer([templates[s.name] for templates in people.values()]) for s in self.streams)
