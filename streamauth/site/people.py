"""Lists and removes people."""

from streamauth.core.results import Person
from streamauth.site.site import Site
from streamauth.store.credentials import Credential, keypad_names_of
from streamauth.store.people import Record


def remove_person(site: Site, name: str) -> None:
    site.store.people.remove(site.known_name(name))
    site.drop_galleries()


def list_people(site: Site, only: str | None = None) -> list[Person]:
    records = {record.name: record for record in site.store.people.records(only)}
    held = site.store.credentials.everyone()
    spellings = keypad_names_of(held)
    damaged = site.store.people.damaged(only)
    names = sorted({*records, *held}) if only is None else [only]
    return [
        _person(site, name, records.get(name), held.get(name, Credential()), damaged[name], spellings.get(name))
        for name in names
    ]


def _person(
    site: Site, name: str, record: Record | None, credential: Credential, damaged: set[str], keypad_name: str | None
) -> Person:
    # The streams take seconds to load, so they are asked only about an enrolment that lacks something.
    damaged = damaged and damaged & {stream.name for stream in site.templates.streams}
    parts = ["templates"] * bool(damaged) + ["PIN and account"] * credential.is_damaged
    rest = (bool(credential.pin_hash), credential.account, ", ".join(parts) or None, keypad_name)
    if record is None:
        return Person(name, "", 0, 0.0, False, False, *rest)
    is_lost = bool(damaged or not record.has_sample or not record.speech_s) and site.templates.is_lost(record, damaged)
    return Person(name, record.enrolled_at, record.portraits, record.speech_s, record.has_sample, is_lost, *rest)
