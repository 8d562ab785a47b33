"""The store's steady clock, by which waits end and the audit log expires.

It never runs back or faster than real time, whatever any calendar clock is set to, because it advances only by what a
machine's uptime vouches for. Time that nothing vouches for, as while the only machine is off, does not count.
"""

import time

from sqlalchemy import Connection, delete, insert, select

from streamauth.core.clock import boot_id, now_s
from streamauth.store.schema import clocks

_UNVOUCHED_S = 3600.0
_KEEP_S = 30 * 86400.0


def advance(connection: Connection, server_s: float | None) -> float:
    """Within a write. `server_s` is the database server's calendar time, or None if the store is this machine's."""
    boot, uptime_s, calendar_s = boot_id(), now_s(), time.time() if server_s is None else server_s
    last = connection.execute(select(clocks).order_by(clocks.c.turn.desc()).limit(1)).first()
    own = connection.execute(select(clocks).filter_by(boot=boot).where(clocks.c.uptime_s <= uptime_s)).first()
    steady_s = 0.0
    if last:
        if own:
            steady_s = own.steady_s + uptime_s - own.uptime_s
        else:  # A lone machine has restarted, or was given the store. A kiosk that joins has only the server's word.
            steady_s = last.steady_s + (uptime_s if server_s is None else _UNVOUCHED_S)
        if not own or server_s is not None:  # The calendar can only hold it back.
            steady_s = min(steady_s, last.steady_s + calendar_s - last.calendar_s)
        steady_s = max(steady_s, last.steady_s)
    connection.execute(delete(clocks).where((clocks.c.boot == boot) | (clocks.c.steady_s < steady_s - _KEEP_S)))
    _note(connection, last.turn + 1 if last else 0, uptime_s, calendar_s, steady_s)
    return steady_s


def start_at(connection: Connection, steady_s: float) -> None:
    """Set the clock of a copy, which has none yet, by that of its store."""
    _note(connection, 0, now_s(), time.time(), steady_s)


def _note(connection: Connection, turn: int, uptime_s: float, calendar_s: float, steady_s: float) -> None:
    times = {"uptime_s": uptime_s, "calendar_s": calendar_s, "steady_s": steady_s}
    connection.execute(insert(clocks).values(boot=boot_id(), turn=turn, **times))
