"""The terms that a login starts on, how it ends, and the refusals that no score lies behind."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from streamauth.core import clock
from streamauth.core.reasons import Reason
from streamauth.core.results import Result
from streamauth.store.counters import Subject, Ticket, wait_of
from streamauth.store.database import Transaction

_SUSPEND_S = 0.25


def refusal(reason: Reason) -> Result:
    return Result(False, None, 0.0, 0.0, 0.0, reason)


def turned_away(ticket: Ticket, result: Result | None = None) -> Result:
    result = refusal(Reason.WAIT) if result is None else result
    return result.vetoed(Reason.LOCKED) if math.isinf(ticket.wait_s) else result.vetoed(Reason.WAIT, ticket.wait_s)


def lockouts(transaction: Transaction, tickets: Sequence[Ticket]) -> list[tuple[Subject, float]]:
    """The waits that the failure of these has just brought on a person or a kiosk."""
    waits = [(ticket.subject, wait_of(transaction, ticket.subject)) for ticket in tickets]
    return [(subject, wait_s) for subject, wait_s in waits if wait_s and subject.kind != "typed"]


class Ended(NamedTuple):
    result: Result
    claimed: str | None
    lockouts: Sequence[tuple[Subject, float]] = ()
    is_counted: bool = True
    """False if no phrase was tried."""


@dataclass(frozen=True)
class Terms:
    """What a caller adds to the site's rules. Neither makes a login easier."""

    patience_s: float | None = None
    """Give up if nobody comes into view within this time, or they leave before they try the phrase."""
    needs_pin: bool = False


USUAL = Terms()


@dataclass(frozen=True)
class Start:
    """When a login began. Whoever wakes a machine need not be the one who was there before."""

    suspended_s: float = field(default_factory=lambda: clock.suspended_s())
    at_s: float = field(default_factory=lambda: clock.now_s())

    @property
    def is_before_suspend(self) -> bool:
        return clock.suspended_s() - self.suspended_s > _SUSPEND_S
