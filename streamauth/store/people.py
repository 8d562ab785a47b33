"""People's records. Samples and templates are opaque bytes here, and never reach the database unencrypted."""

import logging
import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime

from sqlalchemy import delete, insert, select

from streamauth.core.errors import EnrolmentError, StoreError
from streamauth.store.audit import Audit
from streamauth.store.counters import clear_counts
from streamauth.store.credentials import Credential, read_credential, write_credential
from streamauth.store.database import Database, Transaction
from streamauth.store.schema import people, templates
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


def sample_place(person_id: str, name: str) -> tuple[str, ...]:
    return "sample", person_id, name


def write_enrolment(transaction: Transaction, new: Enrolment) -> None:
    person_id = uuid.uuid4().hex
    transaction.connection.execute(delete(people).filter_by(name=new.name))
    sealed = new.sample and transaction.cipher.seal(new.sample, *sample_place(person_id, new.name))
    facts = {"enrolled_at": new.enrolled_at, "portraits": new.portraits, "speech_s": new.speech_s}
    transaction.connection.execute(insert(people).values(id=person_id, name=new.name, sample=sealed, **facts))
    write_templates(transaction, person_id, new.name, new.templates)


def write_templates(transaction: Transaction, person_id: str, name: str, made: Versioned) -> None:
    for (stream, version), template in made.items():
        transaction.connection.execute(delete(templates).filter_by(person_id=person_id, stream=stream))
        sealed = transaction.cipher.seal(template, "template", person_id, name, stream, version)
        row = {"person_id": person_id, "stream": stream, "version": version, "sealed": sealed}
        transaction.connection.execute(insert(templates).values(**row))


def read_templates(transaction: Transaction, name: str | None) -> Iterator[tuple[str, str, str, bytes | None]]:
    """(person's id, stream, version, template) for everyone or for `name`. A damaged template is None.

    The rows are fetched at once and opened one by one, which can wait until the transaction is over.
    """
    query = select(people.c.id, people.c.name, templates.c.stream, templates.c.version, templates.c.sealed)
    query = query.join(people).where(*([] if name is None else [people.c.name == name]))
    rows = list(transaction.connection.execute(query))

    def opened() -> Iterator[tuple[str, str, str, bytes | None]]:
        while rows:
            person_id, owner, stream, version, sealed = rows.pop()
            yield person_id, stream, version, transaction.open(sealed, "template", person_id, owner, stream, version)

    return opened()


def read_enrolment(transaction: Transaction, name: str) -> Enrolment | None:
    """Whatever of it is damaged is left out, with a warning."""
    row = transaction.connection.execute(select(people).filter_by(name=name)).first()
    if row is None:
        return None
    sample = row.sample and transaction.open(row.sample, *sample_place(row.id, name))
    made = {(stream, version): template for _, stream, version, template in read_templates(transaction, name)}
    if (row.sample and not sample) or None in made.values():
        logging.getLogger("streamauth").warning("Part of the enrolment of %r is damaged, and is left out.", name)
    sound = {key: template for key, template in made.items() if template is not None}
    return Enrolment(name, row.portraits, row.speech_s, sample, sound, row.enrolled_at)


def enrolment_id(transaction: Transaction, name: str) -> str | None:
    return transaction.connection.scalar(select(people.c.id).filter_by(name=name))


def erase_person(transaction: Transaction, name: str) -> None:
    """Their enrolment, PIN, account and counts of failures."""
    clear_counts(transaction, name, read_credential(transaction, name).account)
    write_credential(transaction, name, Credential())
    transaction.connection.execute(delete(people).filter_by(name=name))


def _changed(record: Record) -> StoreError:
    return StoreError(f"Another program changed {record.name!r} meanwhile. Try again.")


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

    def ids(self, name: str | None = None) -> dict[str, str]:
        """Of everyone's enrolment, or that of `name`, by name. A quick way to see that nobody has changed."""
        if not self._database.exists():
            return {}
        query = select(people.c.name, people.c.id).where(*([] if name is None else [people.c.name == name]))
        with self._database.transaction() as transaction:
            return {row.name: row.id for row in transaction.connection.execute(query)}

    def check_name(self, name: str) -> None:
        """Refuse one that could pass for someone else's."""
        if self._database.exists():
            with self._database.transaction() as transaction:
                check_distinct(name, stored_names(transaction))

    def save(self, new: Enrolment, replaces: Record | None, inherits: bool = True, action: str | None = None) -> None:
        """Add a person, or swap a new enrolment for `replaces`, provided that nobody else got there first.

        Unless it `inherits` them, the name's PIN, account and counts of failures go in the same transaction.
        """
        with self._database.transaction(write=True) as transaction:
            if enrolment_id(transaction, new.name) != (replaces and replaces.id):
                raise EnrolmentError(f"Another program changed {new.name!r} meanwhile. Nothing was saved.")
            check_distinct(new.name, stored_names(transaction))
            if not inherits:
                if read_credential(transaction, new.name) != Credential():
                    self._audit.add(transaction, "clear PIN and account", new.name)
                erase_person(transaction, new.name)
            write_enrolment(transaction, new)
            self._audit.add(transaction, action or ("enrol again" if replaces else "enrol"), new.name)

    def update_templates(self, record: Record, made: Versioned, is_repair: bool = False) -> None:
        with self._database.transaction(write=True) as transaction:
            if enrolment_id(transaction, record.name) == record.id:
                write_templates(transaction, record.id, record.name, made)
                if is_repair:
                    self._audit.add(transaction, "rebuild damaged templates", record.name)

    def templates(self, name: str | None = None) -> Iterator[tuple[str, str, str, bytes | None]]:
        """As `read_templates` gives them."""
        if not self._database.exists():
            return iter(())
        with self._database.transaction() as transaction:
            return read_templates(transaction, name)

    def damaged(self, name: str | None = None) -> defaultdict[str, set[str]]:
        """The streams whose templates are damaged, by name."""
        owners, found = {person_id: owner for owner, person_id in self.ids(name).items()}, defaultdict(set)
        for person_id, stream, _, template in self.templates(name):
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
            row = transaction.connection.execute(select(people.c.sample).filter_by(id=record.id)).first()
        if row is None:
            raise _changed(record)
        return row.sample and transaction.open(row.sample, *sample_place(record.id, record.name))

    def remove(self, name: str) -> None:
        with self._database.transaction(write=True) as transaction:
            erase_person(transaction, name)
            self._audit.add(transaction, "remove", name)
        self._database.scrub()
