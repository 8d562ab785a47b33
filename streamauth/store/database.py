"""Transactions, format versions and the choice of key. Every failure comes out as a `StoreError`."""

import hmac
import os
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, TypeVar

from sqlalchemy import Column, Connection, Row, Select, Table, delete, insert, inspect, select, text
from sqlalchemy.exc import DBAPIError

from streamauth.core.errors import StoreError
from streamauth.store import schema, steady
from streamauth.store.backends import PostgreSQL, SQLite
from streamauth.store.cipher import Cipher, KeyFile

_IN_USE, _RETIRING = "key check", "retiring key check"
_VALUES_AT_ONCE = 250
T = TypeVar("T")
Backend = SQLite | PostgreSQL


class OutageError(StoreError):
    """The database server cannot be reached."""


class Transaction:
    def __init__(self, connection: Connection, backend: Backend, keys: KeyFile, is_offline: bool = False) -> None:
        self.connection, self._backend, self.is_offline = connection, backend, is_offline
        self._tags: dict[tuple[str, str], int] = {}
        # Asked every time, since another kiosk may have rotated the key.
        ciphers, checks = keys.ciphers(), connection.scalars(select(schema.key_checks.c.sealed)).all()
        in_use, retiring = (
            [(c, secret) for check in checks for c in ciphers if (secret := c.open(check, place)) is not None]
            for place in (_IN_USE, _RETIRING)
        )
        if not in_use:
            raise StoreError(f"The key {keys.path} does not belong to the store {backend.name}.")
        self.cipher = in_use[0][0]
        self.secret = in_use[0][1]
        """Random bytes that outlast rotations."""
        self.retiring = [cipher for cipher, _ in retiring]
        """The keys that a rotation has yet to take out of use."""
        if len(in_use) + len(retiring) < len(checks):
            raise StoreError(f"The key {keys.path} lacks a line that an unfinished rotation still needs. Restore it.")

    def open(self, sealed: bytes, *place: str) -> bytes | None:
        """None if the value is damaged or was tampered with."""
        plain = self.cipher.open(sealed, *place)
        return self.open_retiring(sealed, *place) if plain is None else plain

    def open_retiring(self, sealed: bytes, *place: str) -> bytes | None:
        return next((plain for old in self.retiring if (plain := old.open(sealed, *place)) is not None), None)

    def tag(self, kind: str, text: str) -> int:
        """A keyed hash, by which the database can find a sealed value without learning it."""
        if (kind, text) not in self._tags:
            digest = hmac.digest(self.secret, f"{kind}\0{text}".encode(errors="replace"), "sha256")
            self._tags[kind, text] = int.from_bytes(digest[:8], signed=True)
        return self._tags[kind, text]

    def rows(self, query: Select, column: Column, values: Collection[Any] | None) -> list[Row]:
        """Those with one of any number of `values` in `column`, or all if that is None."""
        queries = [query] if values is None else (query.where(column.in_(some)) for some in portions(values))
        return [row for each in queries for row in self.connection.execute(each).all()]

    def insert(self, table: Table, rows: Sequence[dict[str, Any]]) -> None:
        if rows:
            self.connection.execute(insert(table), rows)

    def delete(self, column: Column, values: Collection[Any], *also: Any) -> None:
        for some in portions(values):
            self.connection.execute(delete(column.table).where(column.in_(some), *also))

    def use_keys(self, cipher: Cipher, retiring: list[Cipher]) -> None:
        self.cipher, self.retiring, self.secret = cipher, retiring, self.secret or os.urandom(32)
        checks = [cipher.seal(self.secret, _IN_USE), *(old.seal(b"", _RETIRING) for old in retiring)]
        self.connection.execute(delete(schema.key_checks))
        self.connection.execute(insert(schema.key_checks), [{"sealed": check} for check in checks])

    @cached_property
    def steady_s(self) -> float:
        """The time by the store's steady clock. Only a write can ask."""
        return steady.advance(self.connection, self._backend.server_s(self.connection))


def portions(values: Collection[T]) -> Iterator[list[T]]:
    listed = list(values)
    return (listed[start : start + _VALUES_AT_ONCE] for start in range(0, len(listed), _VALUES_AT_ONCE))


@contextmanager
def explained(backend: Backend) -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        raise StoreError(f"The store {backend.name} {backend.explain(error.orig)}.") from error
    except OSError as error:
        raise StoreError(f"Cannot use {error.filename or backend.name}: {error.strerror}.") from error


@contextmanager
def begin(backend: Backend, write: bool) -> Iterator[Connection]:
    with backend.queued():
        try:
            connection = backend.engine.connect()
        except DBAPIError as error:
            if backend.is_outage(error.orig):
                raise OutageError(f"The store {backend.name} {backend.explain(error.orig)}.") from error
            raise
        with connection, connection.begin():
            backend.begin(connection, write)
            yield connection


class Fallback(Protocol):
    is_in_use: bool

    def transaction(self, write: bool, outage: str) -> AbstractContextManager[Transaction]: ...


class Database:
    """Nothing is made on disk before the first write."""

    def __init__(self, file: Path, address: str | None, key: Path) -> None:
        """The PostgreSQL database at `address`, or else the SQLite `file`."""
        self._local = SQLite(file)
        self.backend = self._local if address is None else PostgreSQL(address)
        self.keys = KeyFile(key)
        self.fallback: Fallback | None = None
        """What stands in during an outage, for reading and for the writes of a login."""
        self._outage = ""

    def exists(self) -> bool:
        """Whether there is or should be one. A key shows that there was."""
        with explained(self.backend):
            return self.backend.exists() or self.keys.path.exists()

    def scrub(self) -> None:
        with explained(self.backend):
            self.backend.scrub()

    def read(self, reader: Callable[[Transaction], T], without_store: T) -> T:
        if not self.exists():
            return without_store
        with self.transaction() as transaction:
            return reader(transaction)

    @contextmanager
    def transaction(
        self, write: bool = False, may_create: bool = False, at_door: bool = False, may_fall_back: bool = True
    ) -> Iterator[Transaction]:
        """All of it happens or none of it. Writers take turns from the start, so what one reads stays true.

        No store beside an existing key is a lost store, unless a write `may_create` one. Only a write that is made
        `at_door`, for a login, can go to the fallback.
        """
        fallback = self.fallback if may_fall_back and (at_door or not write) else None
        with ExitStack() as stack:
            transaction = None
            if not (fallback and fallback.is_in_use):  # Or each one would wait for the server again.
                try:
                    transaction = stack.enter_context(self._transaction(write, may_create))
                except OutageError as error:
                    if not fallback:
                        raise
                    self._outage = str(error)
            if transaction is None:
                assert fallback
                transaction = stack.enter_context(fallback.transaction(write, self._outage))
            yield transaction

    @contextmanager
    def _transaction(self, write: bool, may_create: bool) -> Iterator[Transaction]:
        with explained(self.backend):
            # In this order, since whoever makes a store makes its file before its key.
            is_gone = self.keys.path.exists() and self.backend is self._local and not self._local.path.exists()
            if is_gone and not may_create:
                raise self._lost()
            while True:
                with begin(self.backend, write) as connection:
                    # Asked every time, since a newer release may have migrated the store.
                    found = _format(connection)
                    if found is None and may_create and self.keys.path.exists():
                        self._migrate(connection, is_asked=True)  # If the write fails, the store is still lost.
                        found = schema.FORMAT
                    if found == schema.FORMAT:
                        yield Transaction(connection, self.backend, self.keys)
                        return
                with begin(self.backend, write=True) as connection:
                    self._migrate(connection)
                if found is not None and isinstance(self.backend, SQLite):
                    self.backend.compact()

    def _lost(self) -> StoreError:
        return StoreError(
            f"The store {self.backend.name} is missing or empty, but its key {self.keys.path} exists. "
            "Restore the store, import an export, or run 'streamauth init' to start again with nobody."
        )

    def _migrate(self, connection: Connection, is_asked: bool = False) -> None:
        from alembic import command, config, util

        found, name = _format(connection), self.backend.name
        if found is None and inspect(connection).get_table_names():
            raise StoreError(f"{name} holds other tables, and is not a streamauth store.")
        is_moving = self.backend is not self._local and self._local.exists()  # Then the key is the local store's.
        if found is None and self.keys.path.exists() and not (is_asked or is_moving):
            raise self._lost()
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", "streamauth.store:migrations")
        try:
            command.upgrade(settings, schema.FORMAT)
        except util.CommandError as error:
            raise StoreError(f"The store {name} has format {found}, which needs a newer streamauth.") from error
        if found is None:
            self.keys.create()
            connection.execute(insert(schema.key_checks).values(sealed=self.keys.ciphers()[-1].seal(b"", _IN_USE)))
        # This gives the store its secret, and undoes the migration if the key is wrong.
        migrated = Transaction(connection, self.backend, self.keys)
        migrated.use_keys(migrated.cipher, migrated.retiring)
        if found == "1":
            from streamauth.store.upgrade import add_tags

            add_tags(migrated)


def _format(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))
