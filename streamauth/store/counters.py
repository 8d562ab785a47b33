"""Counts of failed attempts. An attempt is counted before it starts, so neither a crash nor a race gives a free one."""

import hmac
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, NamedTuple

from sqlalchemy import delete, insert, select

from streamauth.store.audit import Audit
from streamauth.store.credentials import Credential, read_credential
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
    is_offline: bool = False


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


def _left_s(subject: Subject, failures: float, elapsed_s: float) -> float:
    return max(round(subject.wait_s(failures) - max(elapsed_s, 0), 3), 0)


def wait_of(transaction: Transaction, subject: Subject) -> float:
    """Within a write, as a `Ticket` would have it."""
    failures, failed_at = _read(transaction, subject)
    return _left_s(subject, failures, transaction.steady_s - failed_at)


def waits(transaction: Transaction) -> dict[Subject, float]:
    """Within a write, all that are running."""
    rows = transaction.connection.execute(select(counters).where(counters.c.failures > FREE_FAILURES - 1)).all()
    found = {Subject(row.kind, row.name): (row.failures, transaction.steady_s - row.failed_at) for row in rows}
    return {subject: left_s for subject in found if (left_s := _left_s(subject, *found[subject]))}


def raise_count(transaction: Transaction, subject: Subject, failures: float, failed_at: float) -> None:
    """To at least what was counted elsewhere."""
    own, own_at = _read(transaction, subject)
    failed_at = min(failed_at, transaction.steady_s)
    _write(transaction, subject, max(own, failures), max(own_at, failed_at) if own else failed_at)


def reserve(transaction: Transaction, subject: Subject) -> Ticket:
    now = transaction.steady_s
    if subject.kind == "typed":  # Or made-up names would fill the table.
        expired = counters.c.kind.in_(["pin", "typed"]), counters.c.failed_at < now - _PIN_MEMORY_S
        transaction.connection.execute(delete(counters).where(*expired))
    failures, failed_at = _read(transaction, subject)
    if left_s := _left_s(subject, failures, now - failed_at):
        return Ticket(subject, left_s)
    counted = subject.remembered(failures, now - failed_at) + 1
    _write(transaction, subject, counted, now)
    return Ticket(subject, 0, counted - failures, failed_at, transaction.is_offline)


def settle(transaction: Transaction, ticket: Ticket, outcome: Outcome) -> None:
    """Record how a reserved attempt ended. A wait runs from the end of the failure that brought it."""
    failures = _read(transaction, ticket.subject)[0]
    if outcome == "failure":
        _write(transaction, ticket.subject, max(failures, 1), transaction.steady_s)
    elif ticket.is_offline != transaction.is_offline:
        pass  # It was counted on the other side of an outage, so there is nothing here to give back.
    elif outcome == "void" or ticket.subject.kind == "kiosk":  # One person's success says nothing of other attempts.
        _write(transaction, ticket.subject, round(failures - ticket.added, 9), ticket.failed_at_before)
    else:
        _write(transaction, ticket.subject)


def _pin_subjects(transaction: Transaction, name: str, held: Credential) -> list[Subject]:
    return [Subject("pin", name), *(typed_subject(transaction, spelling) for spelling in held.spellings(name))]


def clear_pin_counts(transaction: Transaction, name: str, held: Credential) -> None:
    for subject in _pin_subjects(transaction, name, held):
        _write(transaction, subject)


def clear_counts(transaction: Transaction, held: Mapping[str, Credential]) -> None:
    subjects = [s for name in held for s in (Subject("look", name), *_pin_subjects(transaction, name, held[name]))]
    for kind in {subject.kind for subject in subjects}:
        transaction.delete(counters.c.name, [s.name for s in subjects if s.kind == kind], counters.c.kind == kind)


@contextmanager
def moved_counts(transaction: Transaction, old: str, new: str, held: Credential) -> Iterator[None]:
    """What `old` has at the start, `new` has at the end."""
    look, pin = (_read(transaction, subject) for subject in (Subject("look", old), Subject("pin", old)))
    yield
    raise_count(transaction, Subject("look", new), *look)
    for subject in _pin_subjects(transaction, new, held):
        raise_count(transaction, subject, *pin)


class Counters:
    def __init__(self, database: Database, audit: Audit) -> None:
        self._database, self._audit = database, audit

    def unlock(self, name: str) -> None:
        with self._database.transaction(write=True) as transaction:
            clear_counts(transaction, {name: read_credential(transaction, name)})
            self._audit.add(transaction, "unlock", name)

    def unlock_kiosk(self, name: str) -> None:
        with self._database.transaction(write=True) as transaction:
            _write(transaction, Subject("kiosk", name))
            self._audit.add(transaction, "unlock kiosk", name)
