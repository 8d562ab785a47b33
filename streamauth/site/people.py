"""Lists, renames and removes people."""

import logging

from streamauth.core.errors import StoreError
from streamauth.core.names import checked_name, keypad_names
from streamauth.core.results import Person
from streamauth.site.site import Site
from streamauth.store.credentials import Credential
from streamauth.store.people import Record
from streamauth.store.renaming import rename


def remove_person(site: Site, name: str) -> None:
    site.store.people.remove(site.known_name(name))
    forget_erased(site)


def forget_erased(site: Site) -> None:
    """So that it lingers neither in memory nor in this machine's offline copy."""
    site.drop_galleries()
    _update_copy(site)


def _update_copy(site: Site) -> None:
    try:
        site.store.update_copy(may_create=False)
    except StoreError as error:
        logging.getLogger("streamauth").warning("This machine's offline copy is not up to date. %s", error)


def rename_person(site: Site, old: str, new: str) -> str:
    """Returns the new name as it is stored."""
    rename(site.store.database, site.store.audit, site.known_name(old), new := checked_name(new))
    _update_copy(site)
    return new


def list_people(site: Site, only: str | None = None) -> list[Person]:
    records = {record.name: record for record in site.store.people.records(only)}
    held = site.store.credentials.everyone(only)
    if only is None:
        spellings = keypad_names({name: each.spellings(name) for name, each in held.items() if each.pin_hash})
    else:
        spellings = {name: site.store.credentials.keypad_name(name) for name, each in held.items() if each.pin_hash}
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
    ways = (credential.number, credential.method, credential.needs_pin)
    if record is None:
        return Person(name, "", 0, 0.0, False, False, *rest, *ways)
    is_lost = bool(damaged or not record.has_sample or not record.speech_s) and site.templates.is_lost(record, damaged)
    return Person(name, record.enrolled_at, record.portraits, record.speech_s, record.has_sample, is_lost, *rest, *ways)
