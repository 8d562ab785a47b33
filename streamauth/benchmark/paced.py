"""Latency through the capture threads and rings, in real time, with the window open if Qt can run."""

import os
from bisect import bisect_left
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field

from streamauth.capture.live import LiveSource
from streamauth.core.clock import now_s
from streamauth.core.errors import DeviceError
from streamauth.site.site import Site
from streamauth.ui.events import Step
from streamauth.ui.qt.display import check_display, has_display
from streamauth.ui.view import LiveView


@dataclass
class Timings:
    """Times are on the source's clock."""

    source: LiveSource
    length_s: float
    display: str = "none"
    stamps_s: list[float] = field(default_factory=list)
    read_s: list[float] = field(default_factory=list)
    paints: list[tuple[float, float]] = field(default_factory=list)
    overruns: int = 0

    def note_step(self, step: Step) -> bool:
        """Is it time to stop?"""
        scene = step.state.scene
        if scene.picture and scene.time_s < self.length_s:
            self.stamps_s.append(scene.picture.time_s)
            self.read_s.append(scene.time_s + step.latency_s)
            self.overruns = step.overruns
        return scene.time_s >= self.length_s

    def note_paint(self, stamp_s: float) -> None:
        self.paints.append((stamp_s, now_s() - self.source.origin_s))

    def latencies_ms(self, due_s: Callable[[float], float]) -> tuple[list[float], list[float]]:
        """To the reading, and to the first paint of that frame or a later one."""
        dues_s = [due_s(self.source.origin_s + stamp_s) - self.source.origin_s for stamp_s in self.stamps_s]
        places = [bisect_left(self.paints, (stamp_s, 0)) for stamp_s in self.stamps_s]
        shown = [(self.paints[n][1], due) for n, due in zip(places, dues_s, strict=True) if n < len(self.paints)]
        return [1000 * (at - due) for at, due in zip(self.read_s, dues_s, strict=True)], [
            1000 * (a - d) for a, d in shown
        ]


def can_open_window() -> bool:
    """Off screen, if there is no display."""
    if not has_display():
        # That platform warns of each thing that only a real screen has.
        os.environ.update(QT_QPA_PLATFORM="offscreen", QT_LOGGING_RULES="default.warning=false")
    try:
        check_display()
    except DeviceError:
        return False
    return True


def run_paced(site: Site, source: LiveSource, length_s: float, window: bool = True) -> Timings:
    timings = Timings(source, length_s)
    if window and can_open_window():
        from streamauth.ui.qt.launch import time_window

        timings.display = time_window(site, source, timings.note_step, timings.note_paint)
    else:
        with closing(LiveView(site, lambda: source).events()) as events:
            any(timings.note_step(event) for event in events if isinstance(event, Step))
    return timings
