"""CPU per second of media, and where it goes, with decoding left out."""

import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any
from unittest.mock import patch

from streamauth.audio.speech import SpeechAnalyser
from streamauth.core.chunks import Batch, Picture
from streamauth.engine.engine import Engine
from streamauth.engine.loop import run
from streamauth.engine.stream_state import StreamState
from streamauth.site.site import Site
from streamauth.vision.monitor import FaceMonitor
from streamauth.vision.tracker import Tracker

_SLAB_S, _SLAB_BYTES = 2.5, 500_000_000


class Keeper:
    """Hands the batches on as they are, so that a stretch of the devices can be run again."""

    def push(self, batch: Batch) -> Generator[Batch, None, None]:
        yield batch


def _slabs(batches: Iterable[Batch]) -> Iterator[list[Batch]]:
    """Decoded ahead, so that the decoder does not share the timed stretch, and in pieces, so memory stays bounded.

    Each starts with cold caches, so they last equally long at all usual resolutions.
    """
    slab, size = [], 0
    for batch in batches:
        slab.append(batch)
        size += sum(picture.pixels.nbytes for picture in batch.pictures)
        if size > _SLAB_BYTES or batch.now_s - slab[0].now_s > _SLAB_S:
            yield slab
            slab, size = [], 0
    yield slab


def cpu_cost(site: Site, sources: Sequence[Iterable[Batch]]) -> tuple[float, float, list[float | None]]:
    """CPU seconds of all threads, seconds of media, and when each source was first accepted."""
    cpu_s, media_s, accepted_s = 0.0, 0.0, []
    for source in sources:
        engine, end_s, first_s = None, 0.0, None
        last_frames: deque[Picture] = deque(maxlen=1)
        for slab in _slabs(source):
            started = time.process_time()
            engine = engine or site.engine()
            for reading in run(slab, engine):
                first_s = reading.time_s if first_s is None and reading.accepted else first_s
            cpu_s += time.process_time() - started
            end_s = slab[-1].now_s if slab else end_s
            # The engine would otherwise be the one to free the decoder's last buffer, within the next timed stretch.
            last_frames.extend(picture for batch in slab for picture in batch.pictures)
        media_s += end_s
        accepted_s.append(first_s)
    return cpu_s, media_s, accepted_s


def stage_costs(site: Site, sources: Sequence[Iterable[Batch]]) -> dict[str, float]:
    """Milliseconds per second of media, each stage without those inside it. The timers add a little of their own."""
    spent, inner = Counter[str](), [0]

    def timed(function: Callable[..., Any], name: Callable[[Any], str]) -> Callable[..., Any]:
        def wrapped(self: Any, *arguments: Any) -> Any:
            inner.append(0)
            started = time.process_time_ns()
            result = function(self, *arguments)
            took = time.process_time_ns() - started
            spent[name(self)] += took - inner.pop()
            inner[-1] += took
            return result

        return wrapped

    stages: list[tuple[type, str, Callable[[Any], str]]] = [
        (Tracker, "_search", lambda _: "face detection"),
        (Tracker, "_finds_rival", lambda _: "face detection"),
        (Tracker, "__call__", lambda _: "face tracking"),
        (FaceMonitor, "see", lambda _: "face description and continuity"),
        (SpeechAnalyser, "__call__", lambda _: "speech detection"),
        (StreamState, "observe", lambda state: f"{state.stream.name} stream"),
        (Engine, "step", lambda _: "fusion and verdict"),
    ]
    with ExitStack() as stack:
        for owner, method, name in stages:
            stack.enter_context(patch.object(owner, method, timed(getattr(owner, method), name)))
        cpu_s, media_s, _ = cpu_cost(site, sources)
    costs = {stage: took / 1e6 / media_s for stage, took in spent.most_common()}
    return costs | {"other": max(1000 * cpu_s / media_s - sum(costs.values()), 0)}
