"""The people that an engine compares with, and the streams and detector that it does so by."""

from collections.abc import Mapping, Sequence

from streamauth.core.arrays import Arrays
from streamauth.streams.base import Stream
from streamauth.vision.detector import Detector

Templates = Mapping[str, Arrays]
"""One person's templates, by stream name."""


class Gallery:
    """Costly to make and never changed, so many attempts can share one."""

    def __init__(
        self,
        streams: Sequence[Stream],
        people: Mapping[str, Templates],
        detector: Detector | None = None,
        ids: Mapping[str, str] | None = None,
    ) -> None:
        self.names, self.detector = tuple(people), detector
        self.ids = dict(ids or {})
        """Of the enrolments, by name. A match holds only while the store has the same one."""
        self.streams = tuple(streams) if people else ()
        self.scorers = tuple(s.scorer([templates[s.name] for templates in people.values()]) for s in self.streams)
