"""The audit log: logins and administrative changes, encrypted, with no biometric data and no scores."""

import getpass
import json
import os
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import UTC, datetime

from sqlalchemy import delete, func, insert, select

from streamauth.core.errors import SettingsError
from streamauth.store.database import Database, Transaction
from streamauth.store.facts import read_fact, write_fact
from streamauth.store.schema import audit

_DEFAULT_DAYS, _DAY_S = 90, 86400
_DAYS = "audit days"


@dataclass(frozen=True)
class Entry:
    time: str
    kiosk: str
    actor: str
    """The operating-system user who asked."""
    action: str
    person: str
    outcome: str


def _user() -> str:
    try:
        name = getpass.getuser()
    except (OSError, KeyError, ImportError):
        name = "unknown"
    return f"{name} (sudo from {os.environ['SUDO_USER']})" if "SUDO_USER" in os.environ else name


def _stamp(time_s: float) -> str:
    return datetime.fromtimestamp(time_s, UTC).isoformat(timespec="seconds")


class Audit:
    """How long entries are kept is the store's own fact, and they age by its steady clock."""

    def __init__(self, database: Database, kiosk: str, least_days: int | None) -> None:
        """`least_days` can lengthen that time. Only `keep` shortens it."""
        self._database, self.kiosk, self._least_days = database, kiosk, least_days
        self.actor = _user()

    def _days(self, transaction: Transaction) -> int:
        return max(read_fact(transaction, _DAYS) or 0, self._least_days or 0) or _DEFAULT_DAYS

    def add(self, transaction: Transaction, action: str, person: str | None = None, outcome: str = "done") -> None:
        """As part of the change that it records, so that neither happens without the other."""
        now, steady_s, days = time.time(), transaction.steady_s, self._days(transaction)
        if days != read_fact(transaction, _DAYS):
            write_fact(transaction, _DAYS, days)
        entry = json.dumps(asdict(Entry(_stamp(now), self.kiosk, self.actor, action, person or "", outcome))).encode()
        sealed = transaction.cipher.seal(entry, "audit")
        transaction.connection.execute(delete(audit).where(audit.c.steady_s < steady_s - days * _DAY_S))
        transaction.connection.execute(insert(audit).values(at=now, steady_s=steady_s, sealed=sealed))

    def note(self, action: str, person: str | None = None, outcome: str = "done") -> None:
        with self._database.transaction(write=True) as transaction:
            self.add(transaction, action, person, outcome)

    def keep(self, days: int) -> None:
        if days < (self._least_days or 0):
            raise SettingsError(f"audit_days = {self._least_days} asks for longer. Take it out of the settings first.")
        with self._database.transaction(write=True) as transaction:
            write_fact(transaction, _DAYS, days)
            self.add(transaction, f"keep the log for {days} days")

    def retention(self) -> tuple[int, int]:
        """For how many days entries are kept, and how many are older than that by this machine's calendar."""
        with self._database.transaction() as transaction:
            days = self._days(transaction)
            overdue = select(func.count()).where(audit.c.at < time.time() - days * _DAY_S)
            return days, transaction.connection.execute(overdue).scalar_one()

    def prune(self) -> int:
        """Erase those, and return how many they were."""
        with self._database.transaction(write=True) as transaction:
            overdue = audit.c.at < time.time() - self._days(transaction) * _DAY_S
            count = transaction.connection.execute(delete(audit).where(overdue)).rowcount
            self.add(transaction, "prune the log", outcome=f"{count} erased")
        return count

    def entries(self) -> Iterator[Entry]:
        """Oldest first. A damaged one says so, and hides no other."""
        if not self._database.exists():
            return
        with self._database.transaction() as transaction:
            rows = transaction.connection.execute(select(audit.c.at, audit.c.sealed).order_by(audit.c.id)).all()
        for at, sealed in rows:
            plain = transaction.open(sealed, "audit")
            yield Entry(**json.loads(plain)) if plain else Entry(_stamp(at), "", "", "", "", "damaged or tampered with")
