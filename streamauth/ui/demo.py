"""The demo: the simulated cast goes through the real pipeline, with a temporary store."""

import tempfile
from collections.abc import Callable, Generator, Iterator
from typing import Any

from streamauth.capture.recording import Recording
from streamauth.capture.replay import Replay
from streamauth.core.cast import CAST, COVERED_S, NOISY_S, clip_path
from streamauth.core.guidance import GETTING_READY
from streamauth.engine.loop import run
from streamauth.engine.reading import Reading
from streamauth.enrolment.collector import Collector
from streamauth.enrolment.saving import enroll_sample
from streamauth.loading.warmup import warm_up
from streamauth.site.site import Site
from streamauth.ui.events import Caption, Event, Step, Verdict, Watching
from streamauth.ui.watching import Choices, Watcher

_ENROLMENT_SPEED = 4


def play_demo(overrides: dict[str, Any], speed: float, choices: Callable[[], Choices]) -> Generator[Event, None, None]:
    with tempfile.TemporaryDirectory(prefix="streamauth-demo-") as folder:
        site = Site(folder, **overrides | {"store": None})
        yield Caption(GETTING_READY)
        warm_up(None)
        for name, clip in CAST.items():
            yield Caption(f"{name} enrols (fast-forwarded).")
            collector, source = (
                Collector(site.pipeline.detector, guided=True),
                Replay([Recording(clip_path(clip))], speed * _ENROLMENT_SPEED),
            )
            for progress in run(source, collector):
                yield Step(progress, source.age_s(progress.scene.time_s))
            enroll_sample(site, name, collector.sample(), "new")
            yield Verdict(f"{name}: enrolled.")
        yield from _visits(site, speed, choices)


def _visits(site: Site, speed: float, choices: Callable[[], Choices]) -> Iterator[Event]:
    engine, visit = site.engine(endless=True), Recording(clip_path("visit"))
    warm_up(engine)
    scenes = [
        (NOISY_S[0], "Simulated A comes back and talks."),
        (NOISY_S[1], "It gets noisy."),
        (COVERED_S[0], "The noise stops."),
        (COVERED_S[1], "The camera is covered."),
        (visit.length_s, "The cover is gone."),
        (float("inf"), "A simulated stranger sits down."),
    ]
    yield Watching(list(CAST), None)
    yield Caption(scenes[0][1])
    source, seen = Replay([visit, Recording(clip_path("stranger"))], speed), list[Reading]()
    voices = [stream.modality == "voice" for stream in engine.gallery.streams]
    for watched in run(source, Watcher(site, engine, choices)):
        reading = watched.reading
        if reading.time_s >= scenes[0][0]:
            yield _verdict(scenes.pop(0)[1], seen, voices)
            yield Caption(scenes[0][1])
            seen = []
        seen.append(reading)
        yield Step(watched, source.age_s(reading.time_s))
    yield _verdict(scenes[0][1], seen, voices)
    yield Caption("The demo has ended.")


def _verdict(caption: str, seen: list[Reading], voices: list[bool]) -> Verdict:
    """How a scene stood three quarters of the way through, and the voice's mean weight while anyone spoke."""
    late = seen[3 * len(seen) // 4]
    shares = [reading.weights[voices, reading.leader].sum() for reading in seen if reading.scene.is_speaking]
    outcome = f"Accepted: {late.person}." if late.accepted else f"Refused. {late.explanation}"
    figures = f"score {late.score:.1f} of {late.threshold:.1f}, voice weight {sum(shares) / max(len(shares), 1):.0%}"
    return Verdict(f"{caption} {outcome} ({figures})")
