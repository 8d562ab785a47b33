"""Connections, transactions and format versions. Every failure comes out as a `StoreError`."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection, NullPool, create_engine, insert, inspect, select, text
from sqlalchemy.exc import DBAPIError

from streamauth.errors import StoreError
from streamauth.home import make_private_folder
from streamauth.store import schema
from streamauth.store.cipher import Cipher

_LOCK_WAIT_S = 5
_ADVICE = {
    "SQLITE_BUSY": "is locked by another program",
    "SQLITE_FULL": "cannot be written, because the disk is full",
    "SQLITE_CORRUPT": "is damaged. Restore it from a backup",
    "SQLITE_NOTADB": "is damaged or is not a streamauth store. Restore it from a backup",
    "SQLITE_READONLY": "is read-only",
}


class Database:
    """Nothing is made on disk before the first write."""

    def __init__(self, path: Path, key: Path) -> None:
        self.path, self._key = path, key
        self._engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool, hide_parameters=True)
        self._cipher: Cipher | None = None

    def _connect(self) -> sqlite3.Connection:
        uri = f"{self.path.as_uri()}?mode=rw"
        connection = sqlite3.connect(uri, timeout=_LOCK_WAIT_S, isolation_level=None, uri=True)
        # With secure_delete, what is removed is overwritten and does not linger in free pages.
        connection.executescript("PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON; PRAGMA synchronous=EXTRA")
        return connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except DBAPIError as error:
            advice = _ADVICE.get(getattr(error.orig, "sqlite_errorname", ""), f"cannot be used: {error.orig}")
            raise StoreError(f"The store {self.path} {advice}.") from error
        except OSError as error:
            raise StoreError(f"Cannot use {error.filename or self.path}: {error.strerror}.") from error

    def exists(self) -> bool:
        with self._explained():
            return self.path.exists() and self.path.stat().st_size > 0

    @property
    def cipher(self) -> Cipher:
        """Known from the first transaction on."""
        assert self._cipher
        return self._cipher

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[Connection]:
        """All of it happens or none of it. Writers take turns from the start, so what one reads stays true."""
        with self._explained():
            if self._cipher is None:
                self._open()
            with self._begin(write) as connection:
                yield connection

    @contextmanager
    def _begin(self, write: bool) -> Iterator[Connection]:
        with self._engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
            yield connection

    def _open(self) -> None:
        if not self.path.exists():
            make_private_folder(self.path.parent)
            os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
        with self._begin(write=False) as connection:
            is_current = _format(connection) == schema.FORMAT
        with self._begin(write=not is_current) as connection:
            if not is_current:
                self._migrate(connection)
            cipher = Cipher.from_file(self._key, create=False)
            if cipher.open(connection.scalar(select(schema.key_check.c.sealed)) or b"", "key check") is None:
                raise StoreError(f"The key {self._key} does not belong to the store {self.path}.")
        self._cipher = cipher

    def _migrate(self, connection: Connection) -> None:
        from alembic import command, config, util

        found = _format(connection)
        if found is None and inspect(connection).get_table_names():
            raise StoreError(f"{self.path} is not a streamauth store.")
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", "streamauth.store:migrations")
        try:
            command.upgrade(settings, schema.FORMAT)
        except util.CommandError as error:
            raise StoreError(f"The store {self.path} has format {found}, which needs a newer streamauth.") from error
        if found is None:
            sealed = Cipher.from_file(self._key, create=True).seal(b"", "key check")
            connection.execute(insert(schema.key_check).values(sealed=sealed))


def _format(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))
