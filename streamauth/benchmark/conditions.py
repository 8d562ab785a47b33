"""What a run measures, and on what. All of it is known before anything is measured."""

import os
import platform
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from streamauth.benchmark.rounds import Figures
from streamauth.benchmark.site import MEASURED_SETTINGS
from streamauth.core.cast import clip_path
from streamauth.loading.library import Library, checksum
from streamauth.site.site import Site

_LIBRARIES = ("numpy", "numba", "opencv-python-headless", "onnxruntime", "av", "PySide6-Essentials")


@dataclass(frozen=True)
class Plan:
    files: Sequence[Path] = ()
    live: bool = False
    people: int | None = None
    rounds: int = 5
    window: bool = True
    cold_start: bool = True

    @property
    def inputs(self) -> Sequence[Path]:
        return self.files or (clip_path("visit"), clip_path("stranger"))

    @property
    def source(self) -> str:
        return "devices" if self.live else "files" if self.files else "simulated cast"


def _short_checksum(path: Path) -> str:
    return checksum(path)[:12]


def _version(library: str) -> str | None:
    """None where another build stands in for it."""
    try:
        return version(library)
    except PackageNotFoundError:
        return None


def conditions(site: Site, plan: Plan) -> Figures:
    """Two runs are alike if these are the same. Files go by their content, wherever they lie."""
    settings, models = site.settings, Library(site.home, site.settings).models()
    return {
        "inputs": "devices" if plan.live else [_short_checksum(path) for path in plan.inputs],
        "people": plan.people,
        "window": plan.window,
        "streams": [stream.name for stream in site.pipeline.streams],
        "models": sorted(f"{model.card.name} {model.card.sha256[:12]}" for model in models),
        "calibration": _short_checksum(site.home.calibration) if site.home.calibration.exists() else "built in",
        "settings": settings.model_dump(include=MEASURED_SETTINGS | ({"camera_rotation"} if plan.live else set())),
    }


def machine(site: Site, plan: Plan) -> Figures:
    """What may differ between two runs that are still fairly compared."""
    facts = Path("/proc/cpuinfo")
    lines = facts.read_text().splitlines() if facts.exists() else []
    processor = next((line.partition(":")[2].strip() for line in lines if line.startswith("model name")), None)
    devices = {kind: str(getattr(site.settings, kind) or "default") for kind in ("camera", "microphone") if plan.live}
    hardware = {
        "processor": processor or platform.processor() or platform.machine(),
        "cores": os.cpu_count(),
        "system": platform.platform(terse=True),
        "python": platform.python_version(),
        "streamauth": version("streamauth"),
    }
    return {"hardware": hardware | devices, "versions": {name: _version(name) for name in _LIBRARIES}}
