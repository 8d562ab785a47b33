"""One whole benchmark run."""

import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from streamauth.benchmark.conditions import Plan, conditions, machine
from streamauth.benchmark.login import TimedLogin
from streamauth.benchmark.paced import run_paced
from streamauth.benchmark.rounds import LEAST_FOR_INTERVAL, Figures, intervals, medians
from streamauth.benchmark.site import BenchSite, enrolment_cost
from streamauth.benchmark.start import start_seconds
from streamauth.benchmark.unpaced import Keeper, cpu_cost, stage_costs
from streamauth.capture.live import checked_source
from streamauth.capture.played import Player
from streamauth.capture.recording import Recording
from streamauth.core.chunks import Batch
from streamauth.core.errors import DeviceError, MediaError
from streamauth.engine.loop import Limits, run
from streamauth.loading.warmup import warm_up
from streamauth.site.site import Site

_LIVE_S, _LIVE_KEPT_S, _MOST_PACED_S = 20.0, 6.0, 60.0


def _spread(values_ms: list[float]) -> Figures | None:
    if not values_ms:
        return None
    return dict(zip(("p50", "p95", "p99", "worst"), np.percentile(values_ms, [50, 95, 99, 100]).tolist(), strict=True))


def _peak_memory_mb() -> float | None:
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    if isinstance(value, tuple):
        return [_rounded(each) for each in value]
    return round(value, 3) if isinstance(value, float) else value


def checked_recordings(plan: Plan) -> list[Recording]:
    recordings = [Recording(path) for path in plan.inputs]
    for recording in recordings:
        if not (recording.has_video and recording.has_sound and recording.length_s > 0.5):
            raise MediaError(f"{recording.path} is not a video with sound.")
    return recordings


class _Bench:
    """Each round measures everything once, so that a busy spell widens every interval and does not shift one figure."""

    def __init__(self, user: Site, folder: str, plan: Plan) -> None:
        self._user, self._plan, self._recordings = user, plan, checked_recordings(plan)
        self.site = BenchSite(user, folder, plan.people)
        self.site.enrol_from(plan.files)
        warm_up(self.site.engine())
        self._login: TimedLogin | None = None
        self.latencies: dict[str, list[float]] = {"Capture to reading": [], "Capture to screen": []}
        self.display = "none"
        self.memory_mb: float | None = None

    def _paced(self) -> Figures:
        live, player = self._plan.live, Player(self._recordings)
        source = checked_source(self._user.settings) if live else player.source
        length_s = _LIVE_S if live else min(player.length_s, _MOST_PACED_S)
        timings = run_paced(self.site, source, length_s, self._plan.window)
        if not timings.stamps_s:
            raise DeviceError(source.camera.fault or "No frame arrived.")
        to_reading, to_screen = timings.latencies_ms((lambda stamp_s: stamp_s) if live else player.due_s)
        for kept, new in zip(self.latencies.values(), (to_reading, to_screen), strict=True):
            kept += new
        self.display = timings.display
        self.memory_mb = self.memory_mb or _peak_memory_mb()  # Before any frames are decoded ahead.
        counts = {"frames": len(to_reading), "drops": timings.overruns}
        return {"latency_ms": _spread(to_reading), "screen_latency_ms": _spread(to_screen)} | counts

    def round(self, number: int) -> Figures:
        site, paced = self.site, self._paced()
        sources: Sequence[Iterable[Batch]] = self._recordings
        if self._plan.live:
            sources = [list(run(checked_source(self._user.settings), Keeper(), Limits(_LIVE_KEPT_S)))]
        stages = stage_costs(site, sources)
        cpu_s, media_s, accepted_s = cpu_cost(site, sources)
        decided_s = [time_s for time_s in accepted_s if time_s is not None]
        self._login = self._login or TimedLogin(site)
        has_cold = self._plan.cold_start and number < LEAST_FOR_INTERVAL
        return {
            "cpu_ms_per_second": 1000 * cpu_s / media_s,
            **paced,
            "login_ms": self._login.wait_ms(),
            "stage_ms_per_second": stages,
            "seconds_to_decision": float(np.median(decided_s)) if decided_s else None,
            "start_seconds": {
                "warm": start_seconds(site, is_cold=False),
                "cold": start_seconds(site, is_cold=True) if has_cold else None,
            },
            "enrolment": enrolment_cost(self._user),
            "media_seconds": media_s,
        }


def measure(user: Site, plan: Plan, say: Callable[[str], None]) -> tuple[Figures, dict[str, list[float]]]:
    """The figures, and the latencies behind them."""
    if plan.live:
        checked_source(user.settings)
    with tempfile.TemporaryDirectory(prefix="streamauth-bench-") as folder:
        say("Enrolling")
        bench, rounds = _Bench(user, folder, plan), []
        for number in range(plan.rounds):
            say(f"Round {number + 1} of {plan.rounds}")
            rounds.append(bench.round(number))
    figures = medians(rounds) | {
        "window_delay_ms": {stream.name: 1000 * stream.delay_s for stream in bench.site.pipeline.streams},
        "peak_memory_mb": bench.memory_mb,
        "people": len(bench.site.gallery().names),
        "source": plan.source,
        "display": bench.display,
        "rounds": plan.rounds,
        "intervals": intervals(rounds),
    }
    return _rounded(figures) | {"conditions": conditions(user, plan)} | machine(user, plan), bench.latencies
