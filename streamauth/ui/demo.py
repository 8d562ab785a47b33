"""The demo: the simulated cast goes through the real pipeline, with a temporary store."""

import math
import tempfile
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

from streamauth.capture.recording import Recording
from streamauth.capture.replay import Replay
from streamauth.core.cast import CAST, COVERED_S, NOISY_S, clip_path
from streamauth.core.guidance import GETTING_READY
from streamauth.engine.loop import UNLIMITED, Limits, run
from streamauth.enrolment.collector import Collector
from streamauth.enrolment.saving import enroll_sample
from streamauth.loading.warmup import warm_up
from streamauth.site.site import Site
from streamauth.ui.events import Caption, Event, Step, Verdict, Watching
from streamauth.ui.spoiling import Spoils
from streamauth.ui.watching import Choices, Watched, Watcher, only_rank

_ENROLMENT_SPEED = 4
_VISITOR = next(iter(CAST))
_BLURRED_S, _SHARP_S = 1.5, 0.4  # By turns, as when a camera hunts for its focus.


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


class _Scene(NamedTuple):
    end_s: float
    caption: str


def _visits(site: Site, speed: float, choices: Callable[[], Choices]) -> Iterator[Event]:
    engine, visit = site.engine(endless=True), Recording(clip_path("visit"))
    warm_up(engine)
    spell_s, stranger_s, time_s = visit.length_s + _SHARP_S, visit.length_s + COVERED_S[0] - 0.2, 0.0
    claimed = None if only_rank([stream.name for stream in engine.gallery.streams]) else _VISITOR
    scenes = [
        _Scene(NOISY_S[0], f"{_VISITOR} comes back and talks."),
        _Scene(NOISY_S[1], "It gets noisy."),
        _Scene(COVERED_S[0], "The noise stops."),
        _Scene(COVERED_S[1], "The camera is covered."),
        _Scene(spell_s, "The cover is gone."),
        _Scene(stranger_s, "The camera keeps losing focus, and the noise comes back."),
        _Scene(math.inf, f"A simulated stranger sits down{f', and claims to be {claimed}' if claimed else ''}."),
    ]

    def with_spell() -> Choices:
        """The user's own spoils come on top, at the spell's strength."""
        chosen = choices()
        if time_s < spell_s or (time_s - spell_s) % (_BLURRED_S + _SHARP_S) >= _BLURRED_S:
            return chosen
        return replace(chosen, spoils=Spoils(chosen.spoils.kinds | {"blur"}, 1.0))

    stranger = Replay([Recording(clip_path("stranger"))], speed, stranger_s)
    parts = (
        (Replay([visit, visit], speed), Watcher(site, engine, with_spell), Limits(stranger_s)),
        (stranger, Watcher(site, site.engine(claimed, endless=True), choices), UNLIMITED),
    )
    yield Watching(list(CAST), None)
    yield Caption(scenes[0].caption)
    seen, voices = list[Watched](), [stream.modality == "voice" for stream in engine.gallery.streams]
    for source, watcher, limits in parts:
        for watched in run(source, watcher, limits):
            time_s = watched.scene.time_s
            if time_s >= scenes[0].end_s:
                yield _verdict(scenes.pop(0).caption, seen, voices)
                yield Caption(scenes[0].caption)
                seen = []
            seen.append(watched)
            yield Step(watched, source.age_s(time_s))
    yield _verdict(scenes[0].caption, seen, voices)
    yield Caption("The demo has ended. Scroll back to look at the plots again.")


def _verdict(caption: str, seen: list[Watched], voices: list[bool]) -> Verdict:
    """How a scene stood three quarters of the way through, and the voice's mean weight while anyone spoke."""
    watched = seen[3 * len(seen) // 4]
    late, constant = watched.reading, watched.constant
    spoken = [each.reading for each in seen if each.scene.is_speaking]
    weight = sum(reading.weights[voices, reading.leader].sum() for reading in spoken) / max(len(spoken), 1)
    if watched.only_ranks and late.leader is not None:
        outcome, score = f"Ranked first: {late.people[late.leader]}.", f"score {late.score:.1f}"
    else:
        outcome = f"Accepted: {late.person}." if late.accepted else f"Refused. {late.explanation}"
        score = f"score {late.score:.1f} of {late.threshold:.1f}"
    differs = constant and constant.accepted != late.accepted and not watched.only_ranks
    beside = f" Constant weights {'refuse' if late.accepted else 'accept'}." if differs else ""
    return Verdict(f"{caption} {outcome} ({score}, voice weight {weight:.0%}){beside}")
