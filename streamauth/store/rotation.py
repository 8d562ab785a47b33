"""Seals everything in a store under a newer key, a little at a time, so that logins go on."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Column, Row, Select, select, update

from streamauth.core.errors import StoreError
from streamauth.store.audit import Audit
from streamauth.store.cipher import Cipher
from streamauth.store.database import Database, Transaction
from streamauth.store.people import read_templates, sample_place, write_templates
from streamauth.store.schema import audit, credentials, people

_TURN_S = 0.1


def rotate_key(database: Database, log: Audit) -> None:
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
    _in_turns(database, new, select(people.c.id, people.c.name), _reseal_person)
    _in_turns(database, new, select(credentials.c.name), _reseal_credential)
    _in_turns(database, new, select(audit.c.id), _reseal_entry)
    with _turn(database, new) as transaction:
        transaction.use_keys(new, [])
        log.add(transaction, "rotate key")
    database.scrub()


def is_rotating(database: Database) -> bool:
    if not database.exists():
        return False
    with database.transaction() as transaction:
        return bool(transaction.retiring)


@contextmanager
def _turn(database: Database, new: Cipher) -> Iterator[Transaction]:
    with database.transaction(write=True) as transaction:
        if transaction.cipher != new:
            raise StoreError("Another program has begun a rotation to a newer key, and takes this one over.")
        yield transaction


def _in_turns(database: Database, new: Cipher, query: Select, reseal: Callable[[Transaction, Row], None]) -> None:
    with database.transaction() as transaction:
        rows = list(transaction.connection.execute(query))
    while rows:
        with _turn(database, new) as transaction:
            ends_s = time.monotonic() + _TURN_S
            reseal(transaction, rows.pop())
            while rows and time.monotonic() < ends_s:
                reseal(transaction, rows.pop())
        if rows:
            time.sleep(1.5 * _TURN_S)  # SQLite has no queue: those who wait for it ask again every 0.1 s.


def _reseal(transaction: Transaction, column: Column, place: tuple[str, ...], **row: Any) -> None:
    """A damaged value stays as it is, since no key opens it."""
    sealed = transaction.connection.scalar(select(column).filter_by(**row))
    if sealed and (plain := transaction.open(sealed, *place)) is not None:
        resealed = {column: transaction.cipher.seal(plain, *place)}
        transaction.connection.execute(update(column.table).filter_by(**row).values(resealed))


def _reseal_person(transaction: Transaction, row: Row) -> None:
    _reseal(transaction, people.c.sample, sample_place(row.id, row.name), id=row.id)
    for person_id, stream, version, template in read_templates(transaction, row.name):
        if template is not None:
            write_templates(transaction, person_id, row.name, {(stream, version): template})


def _reseal_credential(transaction: Transaction, row: Row) -> None:
    _reseal(transaction, credentials.c.sealed, ("credential", row.name), name=row.name)


def _reseal_entry(transaction: Transaction, row: Row) -> None:
    _reseal(transaction, audit.c.sealed, ("audit",), id=row.id)
