"""People's records. Samples and templates are opaque bytes here, and never reach the database unencrypted."""

import uuid
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from sqlalchemy import Connection, delete, insert, select

from streamauth.errors import EnrolmentError, StoreError
from streamauth.store.database import Database
from streamauth.store.schema import people, templates

Versioned = Mapping[tuple[str, str], bytes]
"""Templates by their stream's name and version."""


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


class People:
    def __init__(self, database: Database) -> None:
        self._database = database

    def records(self, name: str | None = None) -> list[Record]:
        """Everyone in order of name, or whoever has this `name`."""
        if not self._database.exists():
            return []
        chosen = [] if name is None else [people.c.name == name]
        made = select(templates.c.person_id, templates.c.stream, templates.c.version).join(people).where(*chosen)
        has_sample = people.c.sample.is_not(None).label("has_sample")
        facts = select(*(column for column in people.c if column.name != "sample"), has_sample)
        versions: dict[str, dict[str, str]] = defaultdict(dict)
        with self._database.transaction() as connection:
            for person_id, stream, version in connection.execute(made):
                versions[person_id][stream] = version
            rows = connection.execute(facts.where(*chosen).order_by(people.c.name)).all()
        return [Record(**row._asdict(), versions=versions[row.id]) for row in rows]

    def save(
        self, name: str, portraits: int, speech_s: float, sample: bytes | None, made: Versioned, replaces: Record | None
    ) -> None:
        """Add a person, or swap a new enrolment for `replaces`, provided that nobody else got there first."""
        person_id, now = uuid.uuid4().hex, datetime.now(UTC).isoformat(timespec="seconds")
        with self._database.transaction(write=True) as connection:
            if connection.scalar(select(people.c.id).where(people.c.name == name)) != (replaces and replaces.id):
                raise EnrolmentError(f"Another program changed {name!r} meanwhile. Nothing was saved.")
            connection.execute(delete(people).where(people.c.name == name))
            sealed = sample and self._database.cipher.seal(sample, "sample", person_id, name)
            row = {"id": person_id, "name": name, "enrolled_at": now, "portraits": portraits, "speech_s": speech_s}
            connection.execute(insert(people).values(sample=sealed, **row))
            self._put(connection, person_id, name, made)

    def update_templates(self, record: Record, made: Versioned) -> None:
        with self._database.transaction(write=True) as connection:
            if connection.scalar(select(people.c.id).where(people.c.id == record.id)):
                self._put(connection, record.id, record.name, made)

    def _put(self, connection: Connection, person_id: str, name: str, made: Versioned) -> None:
        for (stream, version), template in made.items():
            connection.execute(delete(templates).filter_by(person_id=person_id, stream=stream))
            sealed = self._database.cipher.seal(template, "template", person_id, name, stream, version)
            row = {"person_id": person_id, "stream": stream, "version": version, "sealed": sealed}
            connection.execute(insert(templates).values(**row))

    def templates(self, name: str | None = None) -> Iterator[tuple[str, str, str, bytes]]:
        """(person's id, stream, version, template) for everyone, or for whoever has this `name`."""
        if not self._database.exists():
            return
        query = select(people.c.id, people.c.name, templates.c.stream, templates.c.version, templates.c.sealed)
        with self._database.transaction() as connection:
            rows = connection.execute(query.join(people).where(*([] if name is None else [people.c.name == name])))
            for person_id, owner, stream, version, sealed in rows:
                yield person_id, stream, version, self._opened(sealed, "template", person_id, owner, stream, version)

    def sample(self, record: Record) -> bytes:
        with self._database.transaction() as connection:
            sealed = connection.scalar(select(people.c.sample).where(people.c.id == record.id))
        if sealed is None:
            raise StoreError(f"Another program changed {record.name!r} meanwhile. Try again.")
        return self._opened(sealed, "sample", record.id, record.name)

    def _opened(self, sealed: bytes, kind: str, person_id: str, name: str, *rest: str) -> bytes:
        plain = self._database.cipher.open(sealed, kind, person_id, name, *rest)
        if plain is None:
            raise StoreError(f"The {kind} of {name!r} is damaged or was tampered with. Enrol them again.")
        return plain

    def remove(self, record: Record) -> None:
        with self._database.transaction(write=True) as connection:
            connection.execute(delete(people).where(people.c.name == record.name))
