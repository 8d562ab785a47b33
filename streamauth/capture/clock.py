"""The one clock of live capture."""

import time


def now_s() -> float:
    """Monotonic seconds. On Linux they include suspend, so that no evidence outlives one."""
    return time.clock_gettime(time.CLOCK_BOOTTIME) if hasattr(time, "CLOCK_BOOTTIME") else time.monotonic()
