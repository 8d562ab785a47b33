"""People's records. Samples and templates are opaque bytes here, and never reach the database unencrypted."""

import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

from sqlalchemy import delete, insert, select

from streamauth.errors import EnrolmentError, StoreError
from streamauth.store.audit import Audit
from streamauth.store.database import Database, Transaction
from streamauth.store.schema import counters, credentials, people, templates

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


def write_enrolment(transaction: Transaction, new: Enrolment) -> None:
    person_id = uuid.uuid4().hex
    transaction.connection.execute(delete(people).filter_by(name=new.name))
    sealed = new.sample and transaction.cipher.seal(new.sample, "sample", person_id, new.name)
    facts = {"enrolled_at": new.enrolled_at, "portraits": new.portraits, "speech_s": new.speech_s}
    transaction.connection.execute(insert(people).values(id=person_id, name=new.name, sample=sealed, **facts))
    _write_templates(transaction, person_id, new.name, new.templates)


def _write_templates(transaction: Transaction, person_id: str, name: str, made: Versioned) -> None:
    for (stream, version), template in made.items():
        transaction.connection.execute(delete(templates).filter_by(person_id=person_id, stream=stream))
        sealed = transaction.cipher.seal(template, "template", person_id, name, stream, version)
        row = {"person_id": person_id, "stream": stream, "version": version, "sealed": sealed}
        transaction.connection.execute(insert(templates).values(**row))


def _read_templates(transaction: Transaction, name: str | None) -> Iterator[tuple[str, str, str, bytes]]:
    query = select(people.c.id, people.c.name, templates.c.stream, templates.c.version, templates.c.sealed)
    query = query.join(people).where(*([] if name is None else [people.c.name == name]))
    for person_id, owner, stream, version, sealed in transaction.connection.execute(query):
        place = ("template", person_id, owner, stream, version)
        yield person_id, stream, version, transaction.opened(sealed, *place, what=f"template of {owner!r}")


def read_enrolment(transaction: Transaction, name: str) -> Enrolment | None:
    row = transaction.connection.execute(select(people).filter_by(name=name)).first()
    if row is None:
        return None
    sample = row.sample and transaction.opened(row.sample, "sample", row.id, name, what=f"sample of {name!r}")
    made = {(stream, version): template for _, stream, version, template in _read_templates(transaction, name)}
    return Enrolment(name, row.portraits, row.speech_s, sample, made, row.enrolled_at)


def enrolled_names(transaction: Transaction) -> list[str]:
    return list(transaction.connection.scalars(select(people.c.name).order_by(people.c.name)))


class People:
    def __init__(self, database: Database, audit: Audit) -> None:
        self._database, self._audit = database, audit

    def records(self, name: str | None = None) -> list[Record]:
        """Everyone in order of name, or whoever has this `name`."""
        if not self._database.exists():
            return []
        chosen = [] if name is None else [people.c.name == name]
        made = select(templates.c.person_id, templates.c.stream, templates.c.version).join(people).where(*chosen)
        has_sample = people.c.sample.is_not(None).label("has_sample")
        facts = select(*(column for column in people.c if column.name != "sample"), has_sample).where(*chosen)
        versions: dict[str, dict[str, str]] = defaultdict(dict)
        with self._database.transaction() as transaction:
            for person_id, stream, version in transaction.connection.execute(made):
                versions[person_id][stream] = version
            rows = sorted(transaction.connection.execute(facts), key=lambda row: row.name)
        return [Record(**row._asdict(), versions=versions[row.id]) for row in rows]

    def ids(self) -> set[str]:
        """A quick way to see that nobody has changed."""
        if not self._database.exists():
            return set()
        with self._database.transaction() as transaction:
            return set(transaction.connection.scalars(select(people.c.id)))

    def save(self, new: Enrolment, replaces: Record | None) -> None:
        """Add a person, or swap a new enrolment for `replaces`, provided that nobody else got there first."""
        with self._database.transaction(write=True) as transaction:
            if transaction.connection.scalar(select(people.c.id).filter_by(name=new.name)) != (
                replaces and replaces.id
            ):
                raise EnrolmentError(f"Another program changed {new.name!r} meanwhile. Nothing was saved.")
            write_enrolment(transaction, new)
            self._audit.add(transaction, "enrol again" if replaces else "enrol", new.name)

    def update_templates(self, record: Record, made: Versioned) -> None:
        with self._database.transaction(write=True) as transaction:
            if transaction.connection.scalar(select(people.c.id).filter_by(id=record.id)):
                _write_templates(transaction, record.id, record.name, made)

    def templates(self, name: str | None = None) -> Iterator[tuple[str, str, str, bytes]]:
        """(person's id, stream, version, template) for everyone, or for whoever has this `name`."""
        if self._database.exists():
            with self._database.transaction() as transaction:
                yield from _read_templates(transaction, name)

    def sample(self, record: Record) -> bytes:
        with self._database.transaction() as transaction:
            sealed = transaction.connection.scalar(select(people.c.sample).filter_by(id=record.id))
        if sealed is None:
            raise StoreError(f"Another program changed {record.name!r} meanwhile. Try again.")
        return transaction.opened(sealed, "sample", record.id, record.name, what=f"sample of {record.name!r}")

    def remove(self, name: str) -> None:
        with self._database.transaction(write=True) as transaction:
            for table in (people, credentials):
                transaction.connection.execute(delete(table).filter_by(name=name))
            transaction.connection.execute(
                delete(counters).filter_by(name=name).where(counters.c.kind.in_(["look", "pin"]))
            )
            self._audit.add(transaction, "remove", name)
        self._database.scrub()
