"""The little that differs between SQLite and PostgreSQL."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext, suppress
from pathlib import Path

from sqlalchemy import Connection, NullPool, create_engine, make_url
from sqlalchemy.exc import ArgumentError

from streamauth.core.errors import SettingsError
from streamauth.core.home import make_private_folder

LOCK_WAIT_S = 5
_GIVE_WAY_S, _NEXT_ASK_S = 2.0, 0.03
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
        # Large pages, which only a new file takes up, make for fewer system calls on samples.
        # The cache may grow to hold a long job's whole turn, since each overflow would wait for the disk.
        pragmas = ("page_size=16384", "cache_size=-49152", "secure_delete=ON", "synchronous=EXTRA")
        connection.executescript("".join(f"PRAGMA {pragma};" for pragma in pragmas))
        return connection

    def exists(self) -> bool:
        return self.path.exists() and self.path.stat().st_size > 0

    @contextmanager
    def _folder_lock(self, alone: bool) -> Iterator[bool]:
        """Gives whether it was had. It never waits, and not every system has one."""
        with ExitStack() as stack:
            is_held = False
            with suppress(ImportError, OSError):
                import fcntl

                stack.callback(os.close, folder := os.open(self.path.parent, os.O_RDONLY))
                fcntl.flock(folder, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
                is_held = True
            yield is_held

    def queued(self) -> AbstractContextManager[object]:
        """SQLite has no queue, so whoever wants a transaction shows it by a shared lock on the folder."""
        return self._folder_lock(alone=False)

    def give_way(self) -> None:
        """Between a long job's transactions, until nobody else wants one. A login asks for several in a row."""
        if self._is_wanted():
            ends_s, free = time.monotonic() + (_GIVE_WAY_S if os.name == "posix" else 5 * _NEXT_ASK_S), 0
            while free < 2 and time.monotonic() < ends_s:
                time.sleep(_NEXT_ASK_S)
                free = 0 if self._is_wanted() else free + 1

    def _is_wanted(self) -> bool:
        with self._folder_lock(alone=True) as is_held:
            return not is_held

    def begin(self, connection: Connection, write: bool) -> None:
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")

    def is_outage(self, error: BaseException | None) -> bool:
        return False

    def server_s(self, connection: Connection) -> float | None:
        return None

    def scrub(self) -> None:
        """Deleted rows are already overwritten."""

    def compact(self) -> None:
        """Give back the room that a migration took. If that cannot be done now, the store works all the same."""
        with suppress(sqlite3.Error), closing(self._connect()) as connection:
            connection.executescript("PRAGMA cache_size=-2000; VACUUM")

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
        self._address = url.render_as_string(hide_password=False)
        limits = {"connect_timeout": 3, "tcp_user_timeout": 3000, "keepalives_idle": 2, "keepalives_interval": 1}
        try:
            self.engine = create_engine(
                url.set(drivername="postgresql+psycopg"), poolclass=NullPool, hide_parameters=True, connect_args=limits
            )
        except ImportError as error:
            raise SettingsError('PostgreSQL needs its driver. In the checkout: pip install ".[postgres]"') from error

    def exists(self) -> bool:
        return True

    def queued(self) -> AbstractContextManager[object]:
        return nullcontext()

    def give_way(self) -> None:
        """The server serves writers in the order in which they came."""

    def is_outage(self, error: BaseException | None) -> bool:
        """Of a failure to connect. A server that runs, and turns this kiosk away, is no outage."""
        from psycopg import conninfo, errors, pq

        if isinstance(error, errors.ConnectionTimeout):
            return True
        answer = pq.PGconn.ping(conninfo.make_conninfo(self._address, connect_timeout=2).encode())
        return answer in (pq.Ping.REJECT, pq.Ping.NO_RESPONSE)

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
            tables = "people, samples, templates, credentials, lookups, counters"
            connection.exec_driver_sql(f"VACUUM (SKIP_LOCKED, TRUNCATE false) {tables}")

    def explain(self, error: BaseException | None) -> str:
        return f"cannot be used: {str(error).splitlines()[0].rstrip('.')}"
