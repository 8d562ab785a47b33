"""One whole benchmark run."""

import os
import platform
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from streamauth.benchmark.paced import run_paced
from streamauth.benchmark.site import BenchSite
from streamauth.benchmark.start import start_seconds
from streamauth.benchmark.unpaced import Keeper, cpu_cost, stage_costs
from streamauth.capture.live import checked_source
from streamauth.capture.played import Player
from streamauth.capture.recording import Recording
from streamauth.core.cast import clip_path
from streamauth.core.chunks import Batch
from streamauth.core.errors import DeviceError, MediaError
from streamauth.engine.loop import Limits, run
from streamauth.loading.warmup import warm_up
from streamauth.site.site import Site

_LIVE_S, _LIVE_KEPT_S, _MOST_PACED_S = 20.0, 6.0, 60.0
Figures = dict[str, Any]


def _spread(values_ms: list[float]) -> Figures | None:
    if not values_ms:
        return None
    return dict(zip(("p50", "p95", "p99", "worst"), np.percentile(values_ms, [50, 95, 99, 100]).tolist(), strict=True))


def _peak_memory_mb() -> float | None:
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def _hardware() -> Figures:
    facts = Path("/proc/cpuinfo")
    lines = facts.read_text().splitlines() if facts.exists() else []
    processor = next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), None)
    return {
        "processor": processor or platform.processor() or platform.machine(),
        "cores": os.cpu_count(),
        "system": platform.platform(terse=True),
        "python": platform.python_version(),
        "streamauth": version("streamauth"),
    }


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    return round(value, 3) if isinstance(value, float) else value


def measure(
    user: Site, files: Sequence[Path], live: bool, people: int | None, say: Callable[[str], None]
) -> tuple[Figures, dict[str, list[float]]]:
    """The figures, and the latencies behind them."""
    recordings = [Recording(path) for path in files or (clip_path("visit"), clip_path("stranger"))]
    for recording in recordings:
        if not (recording.has_video and recording.has_sound and recording.length_s > 0.5):
            raise MediaError(f"{recording.path} is not a video with sound.")
    player = Player(recordings)
    source = checked_source(user.settings) if live else player.source
    with tempfile.TemporaryDirectory(prefix="streamauth-bench-") as folder:
        say("Enrolling")
        site = BenchSite(user, folder, people)
        enrolment = site.enrol_from(files)
        warm_up(site.engine())
        say("Running in real time")
        timings = run_paced(site, source, _LIVE_S if live else min(player.length_s, _MOST_PACED_S))
        if not timings.stamps_s:
            raise DeviceError(source.camera.fault or "No frame arrived.")
        to_reading, to_screen = timings.latencies_ms((lambda stamp_s: stamp_s) if live else player.due_s)
        memory_mb = _peak_memory_mb()  # Before frames are decoded ahead.
        say("Running unpaced")
        sources: Sequence[Iterable[Batch]] = recordings
        if live:
            sources = [list(run(checked_source(user.settings), Keeper(), Limits(_LIVE_KEPT_S)))]
        stages = stage_costs(site, sources)
        cpu_s, media_s, accepted_s = cpu_cost(site, sources)
        say("Timing a warm and a cold start")
        starts = {"warm": start_seconds(site, is_cold=False), "cold": start_seconds(site, is_cold=True)}
    decided_s = [time_s for time_s in accepted_s if time_s is not None]
    figures = {
        "cpu_ms_per_second": 1000 * cpu_s / media_s,
        "latency_ms": _spread(to_reading),
        "screen_latency_ms": _spread(to_screen),
        "frames": len(to_reading),
        "drops": timings.overruns,
        "stage_ms_per_second": stages,
        "window_delay_ms": {stream.name: 1000 * stream.delay_s for stream in site.pipeline.streams},
        "seconds_to_decision": float(np.median(decided_s)) if decided_s else None,
        "start_seconds": starts,
        "enrolment": enrolment,
        "peak_memory_mb": memory_mb,
        "media_seconds": media_s,
        "people": len(site.gallery().names),
        "source": "devices" if live else "files" if files else "simulated cast",
        "display": timings.display,
        "hardware": _hardware(),
    }
    return _rounded(figures), {"Capture to reading": to_reading, "Capture to screen": to_screen}
