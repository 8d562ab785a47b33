"""The machine's own clocks, which nobody can set."""

import platform
import time
from functools import cache
from pathlib import Path


def now_s() -> float:
    """Seconds since the machine started. They include suspend, so that no evidence outlives one."""
    clock = getattr(time, "CLOCK_BOOTTIME", getattr(time, "CLOCK_MONOTONIC", None))  # Linux, and then macOS.
    return time.monotonic() if clock is None else time.clock_gettime(clock)


def suspended_s() -> float:
    """How many of those the machine spent suspended."""
    return now_s() - time.monotonic()


@cache
def boot_id() -> str:
    """Tells the start that `now_s` counts from. Outside Linux it tells only the machine."""
    return (
        Path("/proc/sys/kernel/random/boot_id").read_text().strip() if platform.system() == "Linux" else platform.node()
    )
