"""Refusals that no score lies behind, and what makes a login too old to grant."""

import math
from dataclasses import dataclass, field

from streamauth.core import clock
from streamauth.core.reasons import Reason
from streamauth.core.results import Result
from streamauth.store.counters import Ticket

_SUSPEND_S = 0.25


def refusal(reason: Reason) -> Result:
    return Result(False, None, 0.0, 0.0, 0.0, reason)


def turned_away(ticket: Ticket, result: Result | None = None) -> Result:
    result = refusal(Reason.WAIT) if result is None else result
    return result.vetoed(Reason.LOCKED) if math.isinf(ticket.wait_s) else result.vetoed(Reason.WAIT, ticket.wait_s)


@dataclass(frozen=True)
class Start:
    """When a login began. Whoever wakes a machine need not be the one who was there before."""

    suspended_s: float = field(default_factory=lambda: clock.suspended_s())

    @property
    def is_before_suspend(self) -> bool:
        return clock.suspended_s() - self.suspended_s > _SUSPEND_S
