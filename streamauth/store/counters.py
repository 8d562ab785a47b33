"""Counts of failed attempts. An attempt is counted before it starts, so neither a crash nor a race gives a free one."""

import math
import time
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sqlalchemy import delete, insert, select

from streamauth.store.audit import Audit
from streamauth.store.database import Database, Transaction
from streamauth.store.schema import counters

FREE_FAILURES, MOST_FAILURES, FIRST_WAIT_S = 5, 50, 30.0
Outcome = Literal["success", "failure", "fault"]


class Subject(NamedTuple):
    kind: Literal["look", "pin", "kiosk", "kiosk-pin"]
    name: str

    @property
    def is_kiosk(self) -> bool:
        return self.kind.startswith("kiosk")

    def wait_s(self, failures: int) -> float:
        """A kiosk's waits stay short and it never locks, or any passer-by could close it for everyone."""
        if failures >= MOST_FAILURES and not self.is_kiosk:
            return math.inf
        grown = FIRST_WAIT_S * 2 ** min(failures - FREE_FAILURES, 10)
        return min(grown, 300 if self.is_kiosk else 3600) if failures >= FREE_FAILURES else 0


@dataclass(frozen=True)
class Ticket:
    subject: Subject
    wait_s: float
    """Zero if the attempt may go ahead, and infinite if it takes an administrator."""
    failed_at_before: float = 0.0


class Counters:
    def __init__(self, database: Database, audit: Audit) -> None:
        self._database, self._audit = database, audit

    def _read(self, transaction: Transaction, subject: Subject) -> tuple[int, float]:
        query = select(counters.c.failures, counters.c.failed_at).filter_by(**subject._asdict())
        failures, failed_at = transaction.connection.execute(query).first() or (0, 0.0)
        return failures, failed_at

    def _write(self, transaction: Transaction, subject: Subject, failures: int, failed_at: float) -> None:
        transaction.connection.execute(delete(counters).filter_by(**subject._asdict()))
        if failures > 0:
            row = {"failures": failures, "failed_at": failed_at, **subject._asdict()}
            transaction.connection.execute(insert(counters).values(**row))

    def reserve(self, subject: Subject) -> Ticket:
        with self._database.transaction(write=True) as transaction:
            (failures, failed_at), now = self._read(transaction, subject), time.time()
            # A clock that was set back must not lengthen the wait.
            left_s = max(subject.wait_s(failures) - max(now - failed_at, 0), 0)
            if not left_s:
                self._write(transaction, subject, failures + 1, now)
            elif failed_at > now:
                self._write(transaction, subject, failures, now)
        return Ticket(subject, left_s, failed_at)

    def settle(
        self, ticket: Ticket, outcome: Outcome, action: str = "", person: str | None = None, detail: str = ""
    ) -> None:
        """Record how a reserved attempt ended. A wait runs from the end of the failure that brought it."""
        with self._database.transaction(write=True) as transaction:
            failures = self._read(transaction, ticket.subject)[0]
            if outcome == "fault":
                self._write(transaction, ticket.subject, failures - 1, ticket.failed_at_before)
            else:
                self._write(transaction, ticket.subject, 0 if outcome == "success" else max(failures, 1), time.time())
            if action:
                self._audit.add(transaction, action, person, detail)

    def unlock(self, name: str, is_kiosk: bool) -> None:
        kinds = ("kiosk", "kiosk-pin") if is_kiosk else ("look", "pin")
        with self._database.transaction(write=True) as transaction:
            transaction.connection.execute(delete(counters).where(counters.c.kind.in_(kinds), counters.c.name == name))
            self._audit.add(transaction, "unlock kiosk" if is_kiosk else "unlock", name)
