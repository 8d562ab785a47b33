"""Seals everything in a store under a newer key, a little at a time, so that logins go on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from sqlalchemy import Column, Row, Select, bindparam, func, select, update

from streamauth.core.errors import StoreError
from streamauth.store.audit import Audit
from streamauth.store.cipher import Cipher
from streamauth.store.database import Database, Transaction
from streamauth.store.people import sample_place, template_place
from streamauth.store.schema import audit, credentials, people, samples, templates
from streamauth.store.turns import Progress, in_turns


class _Sealed(NamedTuple):
    """A table's sealed values."""

    label: str
    key: Column
    """Orders the work. Rows that share one are done together."""
    rows: Select
    place: Callable[[Row], tuple[str, ...]]
    keys_at_once: int


def _owned(column: Column) -> Select:
    return select(column.table, people.c.name).join(people, people.c.id == column)


_TABLES = (
    _Sealed(
        "samples", samples.c.person_id, _owned(samples.c.person_id), lambda r: sample_place(r.person_id, r.name), 8
    ),
    _Sealed(
        "templates",
        templates.c.person_id,
        _owned(templates.c.person_id),
        lambda r: template_place(r.person_id, r.name, r.stream, r.version),
        32,
    ),
    _Sealed("credentials", credentials.c.name, select(credentials), lambda r: ("credential", r.name), 500),
    _Sealed("audit log", audit.c.id, select(audit.c.id, audit.c.sealed), lambda _: ("audit",), 1000),
)


def rotate_key(database: Database, log: Audit, progress: Progress | None = None) -> None:
    """To the last key in the key file, or to a new one if that is the one in use. Old keys stay in the file.

    Until it ends, values open under either key. If it is interrupted nothing is lost, and the next call finishes it.
    """
    with database.transaction(write=True) as transaction:
        if database.keys.ciphers()[-1] == transaction.cipher and not transaction.retiring:
            database.keys.add()
        new = database.keys.ciphers()[-1]
        transaction.use_keys(new, [old for old in (transaction.cipher, *transaction.retiring) if old != new])
        log.add(transaction, "rotate key", outcome="begun")
    # Whatever is written from here on is under the new key already.
    for sealed in _TABLES:
        with database.transaction() as transaction:
            total = transaction.connection.execute(select(func.count(sealed.key.distinct()))).scalar_one()
        report = partial(progress or (lambda *_: None), f"Sealing the {sealed.label}")
        in_turns(database, partial(_turn, database, new), _Resealing(sealed, total, report).step)
    with _turn(database, new) as transaction:
        transaction.use_keys(new, [])
        log.add(transaction, "rotate key")
    database.scrub()


def is_rotating(database: Database) -> bool:
    return database.read(lambda transaction: bool(transaction.retiring), False)


@contextmanager
def _turn(database: Database, new: Cipher) -> Iterator[Transaction]:
    with database.transaction(write=True) as transaction:
        if transaction.cipher != new:
            raise StoreError("Another program has begun a rotation to a newer key, and takes this one over.")
        yield transaction


class _Resealing:
    def __init__(self, sealed: _Sealed, total: int, report: Callable[[int, int], None]) -> None:
        self._sealed, self._total, self._report, self._done = sealed, total, report, 0
        self._keys = self._next_keys = select(sealed.key).distinct().order_by(sealed.key).limit(sealed.keys_at_once)
        self._primary = [column.name for column in sealed.key.table.primary_key]
        self._update = update(sealed.key.table).filter_by(**{name: bindparam(f"of_{name}") for name in self._primary})

    def step(self, transaction: Transaction) -> bool:
        """Returns whether there may be more. A damaged value stays as it is, since no key opens it."""
        sealed, connection = self._sealed, transaction.connection
        if not (keys := connection.scalars(self._next_keys).all()):
            return False
        changes = [
            {"sealed": transaction.cipher.seal(plain, *place)} | {f"of_{n}": getattr(row, n) for n in self._primary}
            for row in connection.execute(sealed.rows.where(sealed.key.between(keys[0], keys[-1]))).all()
            if (plain := transaction.open_retiring(row.sealed, *(place := sealed.place(row)))) is not None
        ]
        if changes:
            connection.execute(self._update, changes)
        self._next_keys, self._done = self._keys.where(sealed.key > keys[-1]), self._done + len(keys)
        self._report(min(self._done, self._total), self._total)
        return len(keys) == sealed.keys_at_once
