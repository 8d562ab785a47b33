"""Keeps the stored people's templates in step with the chosen streams."""

import logging
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import cache

from streamauth.audio.spectrum import HOP_S
from streamauth.core.arrays import Array, Arrays, pack, unpack
from streamauth.core.errors import EnrolmentError, SettingsError
from streamauth.loading.catalog import named_stream
from streamauth.site.samples import sample_from_bytes, sample_to_bytes
from streamauth.store.database import portions
from streamauth.store.people import Enrolment, People, Record, Versioned
from streamauth.streams.base import Stream
from streamauth.streams.sample import Sample

LEAST_SPEECH_S = 2.0


def speech_seconds(sample: Sample) -> float:
    return round(float(sample.sound.is_speech.sum()) * HOP_S, 1)


def make_templates(sample: Sample, streams: Sequence[Stream]) -> dict[Stream, Arrays]:
    modalities = {stream.modality for stream in streams}
    if modalities - {"voice"} and not sample.portraits:
        raise EnrolmentError("There is no face to enrol. Add a video or a picture.")
    if modalities - {"face"} and speech_seconds(sample) < LEAST_SPEECH_S:
        heard = f"only {speech_seconds(sample)} s of speech" if len(sample.speech) else "no speech"
        raise EnrolmentError(f"There is {heard} to enrol. It takes {LEAST_SPEECH_S:.0f} s, and works best with 15.")
    made = {}
    for stream in streams:
        template = stream.enroll(sample)
        if template is None:
            raise EnrolmentError(f"There is too little for the {stream.name} stream. Enrol from a longer recording.")
        made[stream] = template
    return made


def _packed(made: Mapping[Stream, Arrays]) -> Versioned:
    return {(stream.name, stream.version): pack(template) for stream, template in made.items()}


@cache
def _installed_modality(name: str) -> str | None:
    with suppress(SettingsError):
        return named_stream(name).modality
    return None


class TemplateStore:
    def __init__(self, people: People, streams: Sequence[Stream]) -> None:
        self._people, self.streams = people, streams

    def streams_for(self, is_face_only: bool) -> Sequence[Stream]:
        return [stream for stream in self.streams if stream.modality == "face"] if is_face_only else self.streams

    def modality(self, name: str) -> str | None:
        """Of a stream that need not be in use. None for one that is not installed here."""
        return next((s.modality for s in self.streams if s.name == name), None) or _installed_modality(name)

    def sample(self, record: Record) -> Sample:
        if (stored := self._people.sample(record)) is None:
            state = "is damaged or was tampered with" if record.has_sample else "was not kept"
            raise EnrolmentError(f"The sample of {record.name!r} {state}. Enrol them again, with --replace.")
        return sample_from_bytes(stored)

    def save(
        self,
        name: str,
        sample: Sample,
        keep_sample: bool,
        existing: Record | None,
        inherits: bool = True,
        is_addition: bool = False,
        compared: Mapping[str, str] | None = None,
        lips: Versioned | None = None,
    ) -> None:
        """An addition erases nothing. Without `keep_sample` the old sample stays, and so does a voice not in use."""
        # Templates come from the sample as stored, so a rebuild gives the same ones.
        stored = sample_to_bytes(sample)
        sample = sample_from_bytes(stored)
        streams = self.streams_for(self._people.is_face_only(name))
        made = {**_packed(make_templates(sample, streams)), **(lips or {})}
        kept = stored if keep_sample else None
        if existing and is_addition:
            old = self._people.enrolment(existing)
            kept = kept or old.sample
            if all(stream.modality == "face" for stream in streams):
                made = {key: t for key, t in old.templates.items() if self.modality(key[0]) == "voice"} | dict(made)
        new = Enrolment(name, len(sample.portraits), speech_seconds(sample), kept, made)
        self._people.save(new, existing, inherits, compared=compared)

    def is_lost(self, record: Record, damaged: Collection[str]) -> bool:
        """Whether a template is out of date or `damaged`, and cannot be rebuilt."""
        streams = self.streams_for(record.is_face_only)
        missing = [s for s in streams if record.versions.get(s.name) != s.version or s.name in damaged]
        if record.speech_s < LEAST_SPEECH_S and any(stream.modality != "face" for stream in missing):
            return True
        return bool(missing) and (not record.has_sample or (bool(damaged) and not self._people.sample(record)))

    def load(self, claimed: Record | None) -> dict[str, dict[str, Arrays]]:
        """By name and stream, for the claimed person, or as `load_many` for all who are matched by every stream."""
        if claimed is None:
            census = self._people.census()
            return self.load_many([name for name in census.ids if name not in census.face_only], self.streams)
        return self._load([claimed], self.streams_for(claimed.is_face_only), is_claimed=True)

    def load_many(self, names: Collection[str], streams: Sequence[Stream]) -> dict[str, dict[str, Arrays]]:
        """Of those whose templates are sound or can be rebuilt. A few at a time, so that other kiosks' logins go on."""
        people: dict[str, dict[str, Arrays]] = {}
        for some in portions(sorted(names)):
            people |= self._load(self._people.records(some), streams)
        return people

    def _load(
        self, records: list[Record], streams: Sequence[Stream], is_claimed: bool = False
    ) -> dict[str, dict[str, Arrays]]:
        wanted = {(stream.name, stream.version) for stream in streams}
        found: dict[str, dict[str, Arrays]] = defaultdict(dict)
        damaged = set()
        names = [record.name for record in records]
        for person_id, stream, version, template in self._people.templates(names, [s.name for s in streams]):
            if template is None:
                damaged.add(person_id)
            elif (stream, version) in wanted:
                found[person_id][stream] = unpack(template)
        people = {}
        for record in records:
            try:
                people[record.name] = self._completed(record, found[record.id], streams, record.id in damaged)
            except EnrolmentError as error:
                if is_claimed:
                    raise
                logging.getLogger("streamauth").warning("%s", error)
        return people

    def portrayals(self, record: Record) -> dict[str, Array]:
        """By stream, a picture or a curve of the template."""
        own, streams = self.load(record)[record.name], self.streams_for(record.is_face_only)
        return {s.name: shown for s in streams if (shown := s.portray(own[s.name])) is not None}

    def _completed(
        self, record: Record, templates: dict[str, Arrays], streams: Sequence[Stream], is_damaged: bool
    ) -> dict[str, Arrays]:
        missing = [stream for stream in streams if stream.name not in templates]
        if not missing:
            return templates
        cause = "a template is damaged or was tampered with" if is_damaged else "the streams changed"
        if (stored := self._people.sample(record)) is None:
            state = "the sample is damaged" if record.has_sample else "no sample was kept"
            raise EnrolmentError(f"{record.name!r} needs to enrol again: {cause}, and {state}.")
        try:
            made = make_templates(sample_from_bytes(stored), missing)
        except EnrolmentError as error:
            raise EnrolmentError(f"{record.name!r} needs to enrol again. {error}") from error
        if is_damaged:
            logging.getLogger("streamauth").warning("Rebuilt the damaged templates of %r.", record.name)
        self._people.update_templates(record, _packed(made), is_damaged)
        return templates | {stream.name: template for stream, template in made.items()}
