"""The audit log: logins and administrative changes, encrypted, with no biometric data and no scores."""

import copy
import getpass
import json
import os
import time
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from sqlalchemy import delete, func, select

from streamauth.core.errors import SettingsError
from streamauth.store.database import Database, Transaction
from streamauth.store.facts import read_fact, write_fact
from streamauth.store.schema import audit

_DEFAULT_DAYS, _DAY_S = 90, 86400
_DAYS = "audit days"


class Entry(NamedTuple):
    time: str
    kiosk: str
    actor: str
    """The operating-system user who asked."""
    action: str
    person: str
    outcome: str
    cause: str = ""
    """The class of a refusal."""
    resembles: str = ""
    """Whom a refused walk-up plainly looked like."""

    def tags(self, transaction: Transaction) -> dict[str, int | None]:
        """Keyed hashes, by which the database finds entries without being able to read them."""
        texts = {"person": self.person or self.resembles, "kiosk": self.kiosk, "outcome": self.outcome}
        texts["cause"] = self.cause
        return {column: transaction.tag(column, text) if text else None for column, text in texts.items()}

    def sealed(self, transaction: Transaction) -> dict[str, Any]:
        """Its row, but for the times."""
        plain = json.dumps(self._asdict()).encode()
        return {"sealed": transaction.cipher.seal(plain, "audit"), **self.tags(transaction)}


def _user() -> str:
    try:
        name = getpass.getuser()
    except (OSError, KeyError, ImportError):
        name = "unknown"
    return f"{name} (sudo from {os.environ['SUDO_USER']})" if "SUDO_USER" in os.environ else name


def stamp(time_s: float) -> str:
    return datetime.fromtimestamp(time_s, UTC).isoformat(timespec="seconds")


def opened_entry(transaction: Transaction, at: float, sealed: bytes) -> Entry:
    """A damaged one says so, and hides no other."""
    plain = transaction.open(sealed, "audit")
    return (
        Entry(**json.loads(plain.decode())) if plain else Entry(stamp(at), "", "", "", "", "damaged or tampered with")
    )


class Audit:
    """How long entries are kept is the store's own fact, and they age by its steady clock."""

    def __init__(self, database: Database, kiosk: str, least_days: int | None) -> None:
        """`least_days` can lengthen that time. Only `keep` shortens it."""
        self._database, self.kiosk, self._least_days = database, kiosk, least_days
        self.actor = _user()

    def by(self, actor: str) -> "Audit":
        """The same log, for what another user asks."""
        theirs = copy.copy(self)
        theirs.actor = actor
        return theirs

    def _days(self, transaction: Transaction) -> int:
        return max(read_fact(transaction, _DAYS) or 0, self._least_days or 0) or _DEFAULT_DAYS

    def add(
        self, transaction: Transaction, action: str, person: str | None = None, outcome: str = "done", **more: str
    ) -> None:
        """As part of the change that it records, so that neither happens without the other."""
        self.add_each(transaction, action, [person or ""], outcome, **more)

    def add_each(
        self, transaction: Transaction, action: str, people: Iterable[str], outcome: str = "done", **more: str
    ) -> None:
        now, steady_s, days = time.time(), transaction.steady_s, self._days(transaction)
        if days != read_fact(transaction, _DAYS):
            write_fact(transaction, _DAYS, days)
        transaction.connection.execute(delete(audit).where(audit.c.steady_s < steady_s - days * _DAY_S))
        action += " (offline)" * transaction.is_offline
        entries = (Entry(stamp(now), self.kiosk, self.actor, action, person, outcome, **more) for person in people)
        transaction.insert(audit, [{"at": now, "steady_s": steady_s, **each.sealed(transaction)} for each in entries])

    def note(self, action: str, person: str | None = None, outcome: str = "done", at_door: bool = False) -> None:
        with self._database.transaction(write=True, at_door=at_door) as transaction:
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
