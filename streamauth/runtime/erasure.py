"""Erases people's voices or samples, and leaves the rest of their enrolments."""

from contextlib import suppress
from dataclasses import replace

from streamauth.errors import EnrolmentError
from streamauth.runtime.roster import Roster
from streamauth.runtime.samples import sample_from_bytes, sample_to_bytes
from streamauth.store.people import People, Record


def has_voice(roster: Roster, record: Record) -> bool:
    return record.speech_s > 0 or any(roster.modality(stream) in ("voice", "both") for stream in record.versions)


def erase_voice(people: People, roster: Roster, record: Record) -> None:
    old = people.enrolment(record)
    # The template of a stream that is not known here might be of the voice.
    faces = {key: template for key, template in old.templates.items() if roster.modality(key[0]) == "face"}
    sample = old.sample and sample_to_bytes(sample_from_bytes(old.sample).without_speech())
    people.save(replace(old, speech_s=0.0, sample=sample, templates=faces), record, action="erase voice")


def erase_sample(people: People, roster: Roster, record: Record) -> None:
    with suppress(EnrolmentError):
        roster.templates(record)  # This is the last chance to bring them up to date.
    people.save(replace(people.enrolment(record), sample=None), record, action="erase sample")
