"""Keeps the stored people's templates in step with the chosen streams."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence

from streamauth.arrays import Arrays, pack, unpack
from streamauth.errors import EnrolmentError
from streamauth.features.sample import Sample
from streamauth.runtime.enrolment import make_templates, speech_seconds
from streamauth.runtime.samples import sample_from_bytes, sample_to_bytes
from streamauth.store.people import Enrolment, People, Record, Versioned
from streamauth.streams.base import Stream


def _packed(made: Mapping[Stream, Arrays]) -> Versioned:
    return {(stream.name, stream.version): pack(template) for stream, template in made.items()}


class Roster:
    def __init__(self, people: People, streams: Sequence[Stream]) -> None:
        self._people, self.streams = people, streams

    def sample(self, record: Record) -> Sample:
        return sample_from_bytes(self._people.sample(record))

    def save(self, name: str, sample: Sample, keep_sample: bool, existing: Record | None) -> None:
        # Templates come from the sample as stored, so a rebuild gives the same ones.
        stored = sample_to_bytes(sample)
        sample = sample_from_bytes(stored)
        made = _packed(make_templates(sample, self.streams))
        kept = stored if keep_sample else None
        self._people.save(Enrolment(name, len(sample.portraits), speech_seconds(sample), kept, made), existing)

    def is_stale(self, record: Record) -> bool:
        return any(record.versions.get(stream.name) != stream.version for stream in self.streams)

    def templates(self, claimed: Record | None) -> dict[str, dict[str, Arrays]]:
        """By name and stream, for the claimed person or for everyone whose templates are current or can be rebuilt."""
        name = claimed.name if claimed else None
        wanted = {(stream.name, stream.version) for stream in self.streams}
        found: dict[str, dict[str, Arrays]] = defaultdict(dict)
        for person_id, stream, version, template in self._people.templates(name):
            if (stream, version) in wanted:
                found[person_id][stream] = unpack(template)
        people = {}
        for record in [claimed] if claimed else self._people.records():
            try:
                people[record.name] = self._completed(record, found[record.id])
            except EnrolmentError as error:
                if claimed:
                    raise
                logging.getLogger("streamauth").warning("%s", error)
        return people

    def _completed(self, record: Record, templates: dict[str, Arrays]) -> dict[str, Arrays]:
        missing = [stream for stream in self.streams if stream.name not in templates]
        if not missing:
            return templates
        if not record.has_sample:
            raise EnrolmentError(f"{record.name!r} needs to enrol again: the streams changed and no sample was kept.")
        try:
            made = make_templates(self.sample(record), missing)
        except EnrolmentError as error:
            raise EnrolmentError(f"{record.name!r} needs to enrol again. {error}") from error
        self._people.update_templates(record, _packed(made))
        return templates | {stream.name: template for stream, template in made.items()}
