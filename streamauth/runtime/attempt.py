"""One attempt: readings until someone is accepted, or the source or the time runs out."""

import math
from collections.abc import Callable
from contextlib import closing

from streamauth.engine.engine import Engine
from streamauth.engine.reading import Reading
from streamauth.errors import DeviceError
from streamauth.results import Result
from streamauth.runtime.loop import Source, run


def attempt(
    source: Source, engine: Engine, deadline_s: float = math.inf, watch: Callable[[Reading], None] | None = None
) -> Result:
    last = None
    with closing(run(source, engine)) as readings:
        for last in readings:
            if watch:
                watch(last)
            if last.accepted:
                return Result(True, last.person, last.score, last.threshold, last.time_s, last.reason)
            if last.time_s >= deadline_s:
                break
    if last and last.scene.fault:
        raise DeviceError(last.scene.fault)
    return engine.refusal(engine.why_not())
