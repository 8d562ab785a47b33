"""The little that differs between SQLite and PostgreSQL."""

import os
import sqlite3
from pathlib import Path

from sqlalchemy import Connection, NullPool, create_engine, make_url
from sqlalchemy.exc import ArgumentError

from streamauth.core.errors import SettingsError
from streamauth.core.home import make_private_folder

LOCK_WAIT_S = 5
_ADVICE = {
    "SQLITE_BUSY": "is locked by another program",
    "SQLITE_FULL": "cannot be written, because the disk is full",
    "SQLITE_CORRUPT": "is damaged. Restore it from a backup",
    "SQLITE_NOTADB": "is damaged or is not a streamauth store. Restore it from a backup",
    "SQLITE_READONLY": "is read-only",
}


class SQLite:
    def __init__(self, path: Path) -> None:
        self.path, self.name = path, str(path)
        self.engine = create_engine("sqlite://", creator=self._connect, poolclass=NullPool, hide_parameters=True)

    def _connect(self) -> sqlite3.Connection:
        if not self.path.exists():
            make_private_folder(self.path.parent)
            os.close(os.open(self.path, os.O_CREAT | os.O_WRONLY, 0o600))
        connection = sqlite3.connect(self.path, timeout=LOCK_WAIT_S, isolation_level=None)
        # With secure_delete, what is removed is overwritten and does not linger in free pages.
        connection.executescript("PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON; PRAGMA synchronous=EXTRA")
        return connection

    def exists(self) -> bool:
        return self.path.exists() and self.path.stat().st_size > 0

    def begin(self, connection: Connection, write: bool) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")

    def server_s(self, connection: Connection) -> float | None:
        return None

    def scrub(self) -> None:
        """Deleted rows are already overwritten."""

    def explain(self, error: BaseException | None) -> str:
        return _ADVICE.get(getattr(error, "sqlite_errorname", ""), f"cannot be used: {error}")


class PostgreSQL:
    """A password can come from ``~/.pgpass`` or ``PGPASSWORD``, as with any libpq program."""

    def __init__(self, address: str) -> None:
        try:
            url = make_url(address)
        except (ArgumentError, ValueError):
            url = None
        if url is None or url.drivername not in ("postgresql", "postgres"):
            raise SettingsError("The store must be an address like postgresql://user@host/database.")
        self.name = url.difference_update_query(["password"]).render_as_string(hide_password=True)
        limits = {"connect_timeout": 3, "tcp_user_timeout": 3000, "keepalives_idle": 2, "keepalives_interval": 1}
        try:
            self.engine = create_engine(
                url.set(drivername="postgresql+psycopg"), poolclass=NullPool, hide_parameters=True, connect_args=limits
            )
        except ImportError as error:
            raise SettingsError('PostgreSQL needs its driver. In the checkout: pip install ".[postgres]"') from error

    def exists(self) -> bool:
        return True

    def begin(self, connection: Connection, write: bool) -> None:
        if not write:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{LOCK_WAIT_S}s'")
        if write:
            connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('streamauth'))")

    def server_s(self, connection: Connection) -> float | None:
        return float(connection.exec_driver_sql("SELECT extract(epoch FROM clock_timestamp())").scalar_one())

    def scrub(self) -> None:
        """Free the deleted rows' space for reuse. Rewriting or shortening the tables would lock logins out."""
        with self.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql("VACUUM (SKIP_LOCKED, TRUNCATE false) people, templates, credentials, counters")

    def explain(self, error: BaseException | None) -> str:
        return f"cannot be used: {str(error).splitlines()[0].rstrip('.')}"
