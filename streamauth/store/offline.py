"""A kiosk's own copy of a PostgreSQL store, by which logins go on during an outage.

The copy has the store's tables, with the same sealed values but no samples. Its audit log holds what is yet to be sent
on, and a note says when it was made and what the counts of failures were then.
"""

import json
import math
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Table, delete, select

from streamauth.core.errors import StoreError
from streamauth.store import schema, steady
from streamauth.store.backends import SQLite
from streamauth.store.counters import Subject, raise_count
from streamauth.store.database import Database, OutageError, Transaction, begin, explained, portions
from streamauth.store.facts import read_fact, write_fact
from streamauth.store.schema import audit, clocks, counters, credentials, facts, key_checks, lookups, people, templates

_NOTE, _SET_BACK_S = "offline copy", 300.0
Counts = dict[Subject, tuple[float, float]]


def _rows(connection: Connection, table: Table) -> list[dict[str, Any]]:
    return [row._asdict() for row in connection.execute(select(table).order_by(*table.primary_key))]


def _counts(connection: Connection) -> Counts:
    return {Subject(kind, name): (count, at_s) for kind, name, count, at_s in connection.execute(select(counters))}


def _versions(connection: Connection) -> set[tuple[str, str, str]]:
    query = select(templates.c.person_id, templates.c.stream, templates.c.version)
    return {(*row,) for row in connection.execute(query.join(people, people.c.id == templates.c.person_id))}


class OfflineCopy:
    def __init__(self, database: Database, path: Path, limit_h: float | None) -> None:
        """With no `limit_h` the mode is off, and a copy that is left is sent on and deleted."""
        self._database, self._file, self._limit_h = database, SQLite(path), limit_h
        self._lock, self.is_in_use = threading.Lock(), False

    def exists(self) -> bool:
        return self._file.exists()

    @contextmanager
    def transaction(self, write: bool, outage: str) -> Iterator[Transaction]:
        """In place of one on the store, whose `outage` is the error if this copy will not do."""
        if not self._limit_h or not self.exists():
            raise StoreError(f"{outage} There is no offline copy yet.")
        with self._opened(write) as transaction:
            note = self._note(transaction)
            # Neither clock is enough: a calendar can be set, and the steady one stops while the machine is off.
            age_s = time.time() - note.get("calendar_s", -math.inf)
            if age_s < -_SET_BACK_S:
                raise StoreError(f"{outage} This machine's date is before that of its offline copy.")
            if max(age_s, transaction.steady_s - note.get("steady_s", 0) if write else 0) > self._limit_h * 3600:
                raise StoreError(f"{outage} The offline copy is older than offline_hours = {self._limit_h:g} allows.")
            self.is_in_use = True
            yield transaction

    @contextmanager
    def _opened(self, write: bool) -> Iterator[Transaction]:
        with explained(self._file), begin(self._file, write) as connection:
            yield Transaction(connection, self._file, self._database.keys, is_offline=True)

    def _note(self, transaction: Transaction) -> dict[str, Any]:
        """Empty if it was changed, or is of another store."""
        sealed = bytes.fromhex(read_fact(transaction, _NOTE) or "")
        return json.loads(transaction.open(sealed, _NOTE, self._database.backend.name) or "{}")

    def synchronise(self) -> None:
        """Send on what happened offline, bring the copy up to date, and go back to the store."""
        with self._lock:
            try:
                sent = self._send_on() if self.exists() else {}
                if self._limit_h:
                    self._fetch(sent)
                else:
                    self._file.path.unlink(missing_ok=True)
            except StoreError as error:
                self.is_in_use &= isinstance(error, OutageError)  # A store that answers has the last word.
                raise
            self.is_in_use = False

    def _central(self, write: bool = False) -> AbstractContextManager[Transaction]:
        return self._database.transaction(write=write, may_fall_back=False)

    def _send_on(self) -> Counts:
        """Returns the counts as they were sent. Sending anything twice does no harm."""
        with explained(self._file), begin(self._file, write=False) as connection:
            entries, counts = _rows(connection, audit), _counts(connection)
            fetched = json.loads(connection.scalar(select(facts.c.value).filter_by(name="fetched counts")) or "[]")
        before = {Subject(kind, name): tuple(count) for kind, name, *count in fetched}
        changed = {subject: count for subject, count in counts.items() if before.get(subject) != count}
        if entries or changed:
            with self._central(write=True) as central:
                for subject, count in changed.items():
                    raise_count(central, subject, *count)
                there = central.rows(select(audit.c.at, audit.c.kiosk), audit.c.at, {row["at"] for row in entries})
                known = set(map(tuple, there))
                new = [self._resealed(central, row) for row in entries if (row["at"], row["kiosk"]) not in known]
                central.insert(audit, new)
        if entries:
            with explained(self._file), begin(self._file, write=True) as connection:
                connection.execute(delete(audit).where(audit.c.id <= entries[-1]["id"]))
        return counts

    def _resealed(self, central: Transaction, row: dict[str, Any]) -> dict[str, Any]:
        """The key may have been rotated meanwhile."""
        opened = (cipher.open(row["sealed"], "audit") for cipher in self._database.keys.ciphers())
        sealed = central.cipher.seal(plain, "audit") if (plain := next(filter(None, opened), None)) else row["sealed"]
        return {key: row[key] for key in row if key != "id"} | {"sealed": sealed, "steady_s": central.steady_s}

    def _fetch(self, sent: Counts) -> None:
        with self._central(write=True) as central:
            steady_s, calendar_s = central.steady_s, time.time()
        with self._central() as central:
            small = {table: _rows(central.connection, table) for table in (key_checks, people, credentials, lookups)}
            shared = [row for row in _rows(central.connection, facts) if not row["name"].startswith("untried")]
            counts, versions = _counts(central.connection), _versions(central.connection)
        with explained(self._file), begin(self._file, write=True) as connection:
            schema.metadata.create_all(connection)
            if _rows(connection, key_checks) != small[key_checks]:  # Another key, so nothing sealed is of use.
                connection.execute(delete(templates))
            held = _versions(connection)
            for table, rows in small.items():
                if _rows(connection, table) != rows:
                    connection.execute(delete(table))
                    if rows:
                        connection.execute(table.insert(), rows)
            copy = Transaction(connection, self._file, self._database.keys, is_offline=True)
            self._fetch_templates(copy, {person_id for person_id, _, _ in held ^ versions})
            meanwhile = {subject: count for subject, count in _counts(connection).items() if sent.get(subject) != count}
            connection.execute(delete(counters))
            merged = [(*subject, *count) for subject, count in (counts | meanwhile).items()]
            copy.insert(counters, [dict(zip(counters.c.keys(), row, strict=True)) for row in merged])
            connection.execute(delete(clocks))
            steady.start_at(connection, steady_s)
            copy.delete(facts.c.name, [row["name"] for row in shared])
            copy.insert(facts, shared)
            write_fact(copy, "fetched counts", [(*subject, *count) for subject, count in counts.items()])
            note = json.dumps({"calendar_s": calendar_s, "steady_s": steady_s}).encode()
            write_fact(copy, _NOTE, copy.cipher.seal(note, _NOTE, self._database.backend.name).hex())

    def _fetch_templates(self, copy: Transaction, changed: set[str]) -> None:
        copy.delete(templates.c.person_id, changed)
        for some in portions(changed):
            with self._central() as central:
                rows = central.rows(select(templates), templates.c.person_id, some)
            copy.insert(templates, [row._asdict() for row in rows])
