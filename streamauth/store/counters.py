"""Counts of failed attempts. An attempt is counted before it starts, so neither a crash nor a race gives a free one."""

import hmac
import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sqlalchemy import delete, insert, select

from streamauth.core.names import keypad_spellings
from streamauth.store.audit import Audit
from streamauth.store.database import Database, Transaction
from streamauth.store.schema import counters

FREE_FAILURES, MOST_FAILURES, FIRST_WAIT_S = 5, 50, 30.0
_KIOSK_WAIT_S, _HOUR_S, _DAY_S = 300.0, 3600.0, 86400.0
_PIN_MEMORY_S = 90 * _DAY_S
Outcome = Literal["success", "failure", "void"]
"""A void attempt is given back."""


class Subject(NamedTuple):
    kind: Literal["look", "pin", "typed", "kiosk"]
    """A person's looks, a person's PIN, PIN attempts under one typed name, whoever has it, or a kiosk's walk-ups."""
    name: str

    def wait_s(self, failures: float) -> float:
        """Only looks lock for good. Any passer-by can run up the other counts, and some people have only a PIN."""
        count = math.ceil(failures)
        if count >= MOST_FAILURES and self.kind != "kiosk":
            return math.inf if self.kind == "look" else _DAY_S
        grown = FIRST_WAIT_S * 2 ** min(count - FREE_FAILURES, 10)
        return min(grown, _KIOSK_WAIT_S if self.kind == "kiosk" else _HOUR_S) if count >= FREE_FAILURES else 0

    def remembered(self, failures: float, elapsed_s: float) -> float:
        """No success clears a kiosk's count, so it falls by one for each longest wait."""
        return (
            min(max(failures - elapsed_s / _KIOSK_WAIT_S, 0), 2 * FREE_FAILURES) if self.kind == "kiosk" else failures
        )


@dataclass(frozen=True)
class Ticket:
    subject: Subject
    wait_s: float
    """Zero if the attempt may go ahead, and infinite if it takes an administrator."""
    added: float = 0.0
    failed_at_before: float = 0.0


def typed_subject(transaction: Transaction, spelling: str) -> Subject:
    """Under a keyed hash, since what is typed as a name may be a PIN."""
    return Subject("typed", hmac.digest(transaction.secret, spelling.encode(), "sha256").hex())


def _read(transaction: Transaction, subject: Subject) -> tuple[float, float]:
    query = select(counters.c.failures, counters.c.failed_at).filter_by(**subject._asdict())
    failures, failed_at = transaction.connection.execute(query).first() or (0.0, 0.0)
    return failures, failed_at


def _write(transaction: Transaction, subject: Subject, failures: float = 0, failed_at: float = 0) -> None:
    transaction.connection.execute(delete(counters).filter_by(**subject._asdict()))
    if failures > 0:
        row = {"failures": failures, "failed_at": failed_at, **subject._asdict()}
        transaction.connection.execute(insert(counters).values(**row))


def reserve(transaction: Transaction, subject: Subject) -> Ticket:
    now = transaction.steady_s
    if subject.kind == "typed":  # Or made-up names would fill the table.
        expired = counters.c.kind.in_(["pin", "typed"]), counters.c.failed_at < now - _PIN_MEMORY_S
        transaction.connection.execute(delete(counters).where(*expired))
    failures, failed_at = _read(transaction, subject)
    if (left_s := round(subject.wait_s(failures) - max(now - failed_at, 0), 3)) > 0:
        return Ticket(subject, left_s)
    counted = subject.remembered(failures, now - failed_at) + 1
    _write(transaction, subject, counted, now)
    return Ticket(subject, 0, counted - failures, failed_at)


def settle(transaction: Transaction, ticket: Ticket, outcome: Outcome) -> None:
    """Record how a reserved attempt ended. A wait runs from the end of the failure that brought it."""
    failures = _read(transaction, ticket.subject)[0]
    if outcome == "failure":
        _write(transaction, ticket.subject, max(failures, 1), transaction.steady_s)
    elif outcome == "void" or ticket.subject.kind == "kiosk":  # One person's success says nothing of other attempts.
        _write(transaction, ticket.subject, round(failures - ticket.added, 9), ticket.failed_at_before)
    else:
        _write(transaction, ticket.subject)


def clear_pin_counts(transaction: Transaction, name: str, account: str | None) -> None:
    _write(transaction, Subject("pin", name))
    for spelling in keypad_spellings(name, account):
        _write(transaction, typed_subject(transaction, spelling))


def clear_counts(transaction: Transaction, name: str, account: str | None) -> None:
    _write(transaction, Subject("look", name))
    clear_pin_counts(transaction, name, account)


class Counters:
    def __init__(self, database: Database, audit: Audit) -> None:
        self._database, self._audit = database, audit

    def reserve(self, subject: Subject) -> Ticket:
        with self._database.transaction(write=True) as transaction:
            return reserve(transaction, subject)

    def settle(
        self, ticket: Ticket, outcome: Outcome, action: str = "", person: str | None = None, detail: str = ""
    ) -> None:
        with self._database.transaction(write=True) as transaction:
            settle(transaction, ticket, outcome)
            if action:
                self._audit.add(transaction, action, person, detail)

    def unlock(self, name: str, account: str | None) -> None:
        with self._database.transaction(write=True) as transaction:
            clear_counts(transaction, name, account)
            self._audit.add(transaction, "unlock", name)

    def unlock_kiosk(self) -> None:
        with self._database.transaction(write=True) as transaction:
            _write(transaction, Subject("kiosk", self._audit.kiosk))
            self._audit.add(transaction, "unlock kiosk", self._audit.kiosk)
