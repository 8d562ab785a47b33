"""One attempt: readings until someone is accepted, or the source or the time runs out."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass

from streamauth.core.chunks import Batch
from streamauth.core.results import Result
from streamauth.engine.engine import Engine
from streamauth.engine.loop import Limits, Source, finish, run
from streamauth.engine.reading import Reading

Watch = Callable[[Reading], None] | None


@dataclass(frozen=True)
class _UntilAccepted:
    engine: Engine

    def push(self, batch: Batch) -> Generator[Reading, None, Result | None]:
        for reading in self.engine.push(batch):
            yield reading
            if reading.accepted:
                return self.engine.result()
        return None


def attempt(source: Source, engine: Engine, deadline_s: float = math.inf, watch: Watch = None) -> Result:
    return finish(run(source, _UntilAccepted(engine), Limits(deadline_s, fault_s=math.inf)), watch) or engine.result()
