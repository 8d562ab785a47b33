"""How a site stands: who is locked out, who cannot get in as they are, and how each kiosk is."""

import math
import time
from dataclasses import dataclass, field

from streamauth.core.results import Person
from streamauth.login.events import delivery_trouble
from streamauth.login.upkeep import REPORT_EVERY_S
from streamauth.site.people import list_people
from streamauth.site.site import Site
from streamauth.store.audit import stamp
from streamauth.store.counters import Subject, typed_subject, waits
from streamauth.store.credentials import read_credentials
from streamauth.store.database import Transaction
from streamauth.store.kiosks import read_reports
from streamauth.store.spellings import stored_names

_SILENT_S = 3 * REPORT_EVERY_S


@dataclass(frozen=True)
class Lockout:
    of: str
    """``look``, ``pin`` or ``kiosk``."""
    name: str
    until: str | None
    """None if it takes an administrator."""
    wait_s: int | None


@dataclass(frozen=True)
class KioskState:
    name: str
    last_seen: str
    seconds_ago: int
    trouble: str | None


@dataclass(frozen=True)
class Status:
    people: int = 0
    locked: list[Lockout] = field(default_factory=list)
    needs_enrolment: list[str] = field(default_factory=list)
    needs_pin: list[str] = field(default_factory=list)
    """Those whose method takes a PIN that they do not have."""
    kiosks: list[KioskState] = field(default_factory=list)
    events: str | None = None
    """Why this machine's last event was not delivered, if it was not."""


def status(site: Site) -> Status:
    if not site.store.database.exists():
        return Status()
    with site.store.database.transaction(write=True) as transaction:  # Only a write can ask the steady clock.
        locked, reports = _lockouts(transaction), read_reports(transaction)
    kiosks = []
    for name, seen_at, age_s, trouble in reports:
        age_s = max(age_s, time.time() - seen_at) if site.settings.store is None else age_s
        trouble = f"It has stopped reporting. {trouble}".strip() if age_s > _SILENT_S else trouble
        kiosks.append(KioskState(name, stamp(seen_at), round(age_s), trouble or None))
    people = list_people(site)
    return Status(
        len(people),
        locked,
        [person.name for person in people if _lacks_enrolment(person, site.settings.require_pin)],
        [person.name for person in people if _lacks_pin(person, site.settings.require_pin)],
        kiosks,
        delivery_trouble(site.home) or None,
    )


def _lacks_enrolment(person: Person, require_pin: bool) -> bool:
    needs_face = person.method is not None or person.needs_pin or require_pin
    return person.method != "pin" and (person.needs_enrolment or (needs_face and not person.enrolled_at))


def _lacks_pin(person: Person, require_pin: bool) -> bool:
    return not person.has_pin and (person.needs_pin or person.method == "pin" or require_pin)


def _lockouts(transaction: Transaction) -> list[Lockout]:
    running, names = waits(transaction), stored_names(transaction)
    found = {each: left_s for each, left_s in running.items() if each.kind == "kiosk" or each.name in names}
    if any(subject.kind == "typed" for subject in running):  # A wait on one of their spellings holds them up too.
        for name, held in read_credentials(transaction).items():
            typed = [running.get(typed_subject(transaction, each), 0) for each in held.spellings(name)]
            if held.pin_hash and max(typed):
                found[Subject("pin", name)] = max(found.get(Subject("pin", name), 0), *typed)
    return [
        Lockout(kind, name, *((None, None) if math.isinf(left_s) else (stamp(time.time() + left_s), math.ceil(left_s))))
        for (kind, name), left_s in sorted(found.items())
    ]
