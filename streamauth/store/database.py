"""Transactions, format versions and the choice of key. Every failure comes out as a `StoreError`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, insert, inspect, select, text
from sqlalchemy.exc import DBAPIError

from streamauth.errors import StoreError
from streamauth.store import schema
from streamauth.store.backends import PostgreSQL, SQLite
from streamauth.store.cipher import Cipher, KeyFile


@dataclass(frozen=True)
class Transaction:
    connection: Connection
    cipher: Cipher

    def opened(self, sealed: bytes, *place: str, what: str) -> bytes:
        plain = self.cipher.open(sealed, *place)
        if plain is None:
            raise StoreError(f"The {what} is damaged or was tampered with.")
        return plain


class Database:
    """Nothing is made on disk before the first write."""

    def __init__(self, place: Path | str, key: Path) -> None:
        """`place` is an SQLite file, or the address of a PostgreSQL database."""
        self.backend = SQLite(place) if isinstance(place, Path) else PostgreSQL(place)
        self.keys = KeyFile(key)
        self._is_current = False

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            raise StoreError(f"The store {self.backend.name} {self.backend.explain(error.orig)}.") from error
        except OSError as error:
            raise StoreError(f"Cannot use {error.filename or self.backend.name}: {error.strerror}.") from error

    def exists(self) -> bool:
        with self._explained():
            return self.backend.exists()

    def scrub(self) -> None:
        with self._explained():
            self.backend.scrub()

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[Transaction]:
        """All of it happens or none of it. Writers take turns from the start, so what one reads stays true."""
        with self._explained():
            if not self._is_current:
                self._bring_up_to_date()
            with self._begin(write) as connection:
                # Asked every time, since another kiosk may have rotated the key.
                check = connection.scalar(select(schema.key_check.c.sealed)) or b""
                cipher = next((c for c in self.keys.ciphers() if c.open(check, "key check") is not None), None)
                if cipher is None:
                    raise StoreError(f"The key {self.keys.path} does not belong to the store {self.backend.name}.")
                yield Transaction(connection, cipher)

    @contextmanager
    def _begin(self, write: bool) -> Iterator[Connection]:
        with self.backend.engine.begin() as connection:
            self.backend.begin(connection, write)
            yield connection

    def _bring_up_to_date(self) -> None:
        with self._begin(write=False) as connection:
            found = _format(connection)
        if found != schema.FORMAT:
            with self._begin(write=True) as connection:
                self._migrate(connection)
        self._is_current = True

    def _migrate(self, connection: Connection) -> None:
        from alembic import command, config, util

        found, name = _format(connection), self.backend.name
        if found is None and inspect(connection).get_table_names():
            raise StoreError(f"{name} holds other tables, and is not a streamauth store.")
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", "streamauth.store:migrations")
        try:
            command.upgrade(settings, schema.FORMAT)
        except util.CommandError as error:
            raise StoreError(f"The store {name} has format {found}, which needs a newer streamauth.") from error
        if found is None:
            self.keys.create()
            connection.execute(insert(schema.key_check).values(sealed=self.keys.ciphers()[-1].seal(b"", "key check")))


def _format(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))
