"""People's records. Samples and templates are opaque bytes here, and never reach the database unencrypted."""

import logging
import uuid
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import Select, exists, select

from streamauth.core.errors import EnrolmentError, StoreError
from streamauth.core.methods import FACE_ONLY
from streamauth.store.audit import Audit
from streamauth.store.counters import clear_counts
from streamauth.store.credentials import Credential, read_credential, read_credentials, write_credentials
from streamauth.store.database import Database, Transaction, portions
from streamauth.store.lookups import names_with
from streamauth.store.schema import people, samples, templates, unclaimed
from streamauth.store.spellings import check_distinct, stored_names

Versioned = Mapping[tuple[str, str], bytes]
"""Templates by their stream's name and version."""


@dataclass(frozen=True)
class Enrolment:
    name: str
    portraits: int
    speech_s: float
    sample: bytes | None
    templates: Versioned
    enrolled_at: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))


@dataclass(frozen=True)
class Record:
    id: str
    name: str
    enrolled_at: str
    portraits: int
    speech_s: float
    has_sample: bool
    versions: Mapping[str, str]
    """The version of each stream's template."""
    is_face_only: bool = False
    """Whether their method matches no voice."""


class Census(NamedTuple):
    """A quick way to see who has changed."""

    ids: dict[str, str]
    """Of the enrolments, by name."""
    face_only: frozenset[str] = frozenset()


class OvertakenError(EnrolmentError):
    """Someone was enrolled whom a new person has not been compared with."""


def sample_place(person_id: str, name: str) -> tuple[str, ...]:
    return "sample", person_id, name


def template_place(person_id: str, name: str, stream: str, version: str) -> tuple[str, ...]:
    return "template", person_id, name, stream, version


def write_parts(transaction: Transaction, new: Enrolment) -> dict[str, Any]:
    """The sample and the templates, under a new id. Returns the row of `people` that would make them count."""
    person_id = uuid.uuid4().hex
    if new.sample:
        sealed = transaction.cipher.seal(new.sample, *sample_place(person_id, new.name))
        transaction.insert(samples, [{"person_id": person_id, "sealed": sealed}])
    _insert_templates(transaction, person_id, new.name, new.templates)
    facts = {"enrolled_at": new.enrolled_at, "portraits": new.portraits, "speech_s": new.speech_s}
    return {"id": person_id, "name": new.name, **facts}


def _insert_templates(transaction: Transaction, person_id: str, name: str, made: Versioned) -> None:
    sealed = {key: transaction.cipher.seal(made[key], *template_place(person_id, name, *key)) for key in made}
    rows = [{"person_id": person_id, "stream": key[0], "version": key[1], "sealed": sealed[key]} for key in made]
    transaction.insert(templates, rows)


def erase_parts(transaction: Transaction, ids: Collection[str]) -> None:
    for column in (samples.c.person_id, templates.c.person_id, unclaimed.c.id, people.c.id):
        transaction.delete(column, ids)


def write_enrolment(transaction: Transaction, new: Enrolment) -> None:
    erase_parts(transaction, list(read_ids(transaction, [new.name]).values()))
    transaction.insert(people, [write_parts(transaction, new)])


def _with_templates(*columns: Any) -> Select:
    return select(*columns).join_from(people, templates, people.c.id == templates.c.person_id)


def read_templates(
    transaction: Transaction, names: Collection[str] | None, streams: Collection[str] | None = None
) -> Iterator[tuple[str, str, str, bytes | None]]:
    """(person's id, stream, version, template) for everyone or for `names`, and all or some `streams`.

    A damaged template is None. The rows are fetched at once and opened one by one, which can wait until the
    transaction is over.
    """
    query = _with_templates(people.c.id, people.c.name, templates.c.stream, templates.c.version, templates.c.sealed)
    query = query if streams is None else query.where(templates.c.stream.in_(streams))
    rows = transaction.rows(query, people.c.name, names)

    def opened() -> Iterator[tuple[str, str, str, bytes | None]]:
        while rows:
            person_id, owner, *key, sealed = rows.pop()
            yield person_id, key[0], key[1], transaction.open(sealed, *template_place(person_id, owner, *key))

    return opened()


_WITH_SAMPLE = select(people, samples.c.sealed).outerjoin(samples, people.c.id == samples.c.person_id)


def read_enrolments(transaction: Transaction, names: Collection[str]) -> dict[str, Enrolment]:
    """Whatever of them is damaged is left out, with a warning."""
    made: dict[str, dict[tuple[str, str], bytes | None]] = defaultdict(dict)
    for person_id, stream, version, template in read_templates(transaction, names):
        made[person_id][stream, version] = template
    found = {}
    for row in transaction.rows(_WITH_SAMPLE, people.c.name, names):
        sample = row.sealed and transaction.open(row.sealed, *sample_place(row.id, row.name))
        sound = {key: template for key, template in made[row.id].items() if template is not None}
        if (row.sealed and not sample) or len(sound) < len(made[row.id]):
            logging.getLogger("streamauth").warning(
                "Part of the enrolment of %r is damaged, and is left out.", row.name
            )
        found[row.name] = Enrolment(row.name, row.portraits, row.speech_s, sample, sound, row.enrolled_at)
    return found


def read_enrolment(transaction: Transaction, name: str) -> Enrolment | None:
    return read_enrolments(transaction, [name]).get(name)


def read_ids(transaction: Transaction, names: Collection[str] | None = None) -> dict[str, str]:
    return {row[0]: row[1] for row in transaction.rows(select(people.c.name, people.c.id), people.c.name, names)}


def enrolment_id(transaction: Transaction, name: str) -> str | None:
    return read_ids(transaction, [name]).get(name)


def erase_people(transaction: Transaction, names: Collection[str]) -> None:
    """Their enrolments, credentials and counts of failures."""
    nothing = dict.fromkeys(names, Credential())
    clear_counts(transaction, nothing | read_credentials(transaction, names))
    write_credentials(transaction, nothing)
    left = [row.id for row in transaction.rows(select(unclaimed.c.id), unclaimed.c.name, names)]
    erase_parts(transaction, [*read_ids(transaction, names).values(), *left])


def _face_only(transaction: Transaction, name: str | None = None) -> frozenset[str]:
    return frozenset(names_with(transaction, "method", *FACE_ONLY, only=name))


def _read_records(transaction: Transaction, names: Collection[str] | None) -> list[Record]:
    versions: dict[str, dict[str, str]] = defaultdict(dict)
    made = _with_templates(people.c.id, templates.c.stream, templates.c.version)
    for person_id, stream, version in transaction.rows(made, people.c.name, names):
        versions[person_id][stream] = version
    has_sample = exists().where(samples.c.person_id == people.c.id).label("has_sample")
    rows = sorted(transaction.rows(select(people, has_sample), people.c.name, names), key=lambda row: row.name)
    face_only = _face_only(transaction, rows[0].name if len(rows) == 1 else None)
    return [Record(**row._asdict(), versions=versions[row.id], is_face_only=row.name in face_only) for row in rows]


def _listed(names: str | Collection[str] | None) -> Collection[str] | None:
    return [names] if isinstance(names, str) else names


def _changed(record: Record) -> StoreError:
    return StoreError(f"Another program changed {record.name!r} meanwhile. Try again.")


class People:
    def __init__(self, database: Database, audit: Audit) -> None:
        self._database, self._audit = database, audit

    def records(self, names: str | Collection[str] | None = None) -> list[Record]:
        """Everyone in order of name, or whoever has these `names`."""
        return self._database.read(lambda transaction: _read_records(transaction, _listed(names)), [])

    def ids(self, name: str | None = None) -> dict[str, str]:
        """Of everyone's enrolment, or that of `name`, by name."""
        return self._database.read(lambda transaction: read_ids(transaction, _listed(name)), {})

    def census(self) -> Census:
        return self._database.read(lambda reading: Census(read_ids(reading), _face_only(reading)), Census({}))

    def is_face_only(self, name: str) -> bool:
        """The person need not be enrolled yet."""
        return self._database.read(lambda transaction: bool(_face_only(transaction, name)), False)

    def check_name(self, name: str) -> None:
        """Refuse one that could pass for someone else's."""
        check_distinct(name, self._database.read(stored_names, set()))

    def save(
        self,
        new: Enrolment,
        replaces: Record | None,
        inherits: bool = True,
        action: str | None = None,
        compared: Mapping[str, str] | None = None,
    ) -> None:
        """Add a person, or swap a new enrolment for `replaces`, provided that nobody else got there first.

        Unless it `inherits` them, the name's PIN, account, number and counts of failures go in the same transaction.
        Its method stays, so that no login gets easier. `compared` holds the ids of those whom this is known not to be.
        """
        with self._database.transaction(write=True) as transaction:
            if enrolment_id(transaction, new.name) != (replaces and replaces.id):
                raise EnrolmentError(f"Another program changed {new.name!r} meanwhile. Nothing was saved.")
            if compared is not None and not read_ids(transaction).items() <= compared.items():
                raise OvertakenError("Other programs keep enrolling people meanwhile. Nothing was saved.")
            check_distinct(new.name, stored_names(transaction))
            if not inherits:
                held = read_credential(transaction, new.name)
                if held != (kept := Credential(method=held.method, second_factor=held.second_factor)):
                    self._audit.add(transaction, "clear PIN and account", new.name)
                erase_people(transaction, [new.name])
                write_credentials(transaction, {new.name: kept})
            write_enrolment(transaction, new)
            self._audit.add(transaction, action or ("enrol again" if replaces else "enrol"), new.name)

    def update_templates(self, record: Record, made: Versioned, is_repair: bool = False) -> None:
        with self._database.transaction(write=True) as transaction:
            if enrolment_id(transaction, record.name) == record.id:
                streams = [stream for stream, _ in made]
                transaction.delete(templates.c.stream, streams, templates.c.person_id == record.id)
                _insert_templates(transaction, record.id, record.name, made)
                if is_repair:
                    self._audit.add(transaction, "rebuild damaged templates", record.name)

    def templates(
        self, names: str | Collection[str] | None = None, streams: Collection[str] | None = None
    ) -> Iterator[tuple[str, str, str, bytes | None]]:
        """As `read_templates` gives them."""
        return self._database.read(lambda transaction: read_templates(transaction, _listed(names), streams), iter(()))

    def damaged(self, name: str | None = None) -> defaultdict[str, set[str]]:
        """The streams whose templates are damaged, by name."""
        owners, found = {person_id: owner for owner, person_id in self.ids(name).items()}, defaultdict(set)
        for some in portions(owners.values()):
            for person_id, stream, _, template in self.templates(some):
                if template is None and person_id in owners:
                    found[owners[person_id]].add(stream)
        return found

    def enrolment(self, record: Record) -> Enrolment:
        with self._database.transaction() as transaction:
            found = enrolment_id(transaction, record.name) == record.id and read_enrolment(transaction, record.name)
        if not found:
            raise _changed(record)
        return found

    def sample(self, record: Record) -> bytes | None:
        """None if it is damaged, or none was kept."""
        with self._database.transaction() as transaction:
            row = transaction.connection.execute(_WITH_SAMPLE.where(people.c.id == record.id)).first()
        if row is None:
            raise _changed(record)
        return row.sealed and transaction.open(row.sealed, *sample_place(record.id, record.name))

    def remove(self, name: str) -> None:
        with self._database.transaction(write=True) as transaction:
            erase_people(transaction, [name])
            self._audit.add(transaction, "remove", name)
        self._database.scrub()
