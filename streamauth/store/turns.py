"""Long jobs write in short transactions, and let logins in between."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager

from streamauth.store.database import Database, Transaction

TURN_S = 0.15
Progress = Callable[[str, int, int], None]
"""Is told a stage, how much of it is done, and its total."""


def in_turns(
    database: Database, turn: Callable[[], AbstractContextManager[Transaction]], step: Callable[[Transaction], bool]
) -> None:
    """Call `step` until it returns False."""
    while True:
        with turn() as transaction:
            ends_s = time.monotonic() + TURN_S
            while (has_more := step(transaction)) and time.monotonic() < ends_s:
                pass
        if not has_more:
            return
        database.backend.give_way()
