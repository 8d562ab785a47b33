"""A benchmark's figures as rows, and as a page with plots."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from streamauth.benchmark.measure import Figures
from streamauth.core.errors import SettingsError
from streamauth.evaluation.page import write_page


def _flat(figures: Figures, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in figures.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}: ")
        else:
            yield f"{prefix}{key}".replace("_", " "), value


def read_figures(path: Path) -> Figures:
    try:
        figures = json.loads(path.read_text("utf-8-sig"))
    except ValueError:
        figures = None
    if not isinstance(figures, dict) or "cpu_ms_per_second" not in figures:
        raise SettingsError(f"{path} is not the UTF-8 output of 'streamauth bench --json'.")
    return figures


def changes(figures: Figures, old: Figures) -> dict[str, float]:
    """In percent, of every number that both runs have."""
    before = {key: value for key, value in _flat(old) if isinstance(value, int | float) and value}
    numbers = ((key, value) for key, value in _flat(figures) if isinstance(value, int | float))
    return {key: round(100 * (value / before[key] - 1), 1) for key, value in numbers if key in before}


def table(figures: Figures, old: Figures | None) -> tuple[list[str], list[list[str]]]:
    def shown(value: Any) -> str:
        return "not measured" if value is None else f"{value:,.2f}" if isinstance(value, float) else str(value)

    if old is None:
        return ["Measure", "Value"], [[key, shown(value)] for key, value in _flat(figures)]
    before, moved = dict(_flat(old)), changes(figures, old)
    rows = [[k, shown(v), shown(before.get(k)), f"{moved[k]:+.0f}%" if k in moved else ""] for k, v in _flat(figures)]
    return ["Measure", "Value", "Before", "Change"], rows


def write_report(folder: Path, figures: Figures, latencies: dict[str, list[float]], old: Figures | None) -> None:
    from matplotlib.figure import Figure

    measured = {name: values for name, values in latencies.items() if values}
    histograms = Figure((9, 2.6 * len(measured)), layout="constrained")
    for axes, (name, values) in zip(
        histograms.subplots(len(measured), squeeze=False).flat, measured.items(), strict=True
    ):
        axes.hist(values, 60, range=(0, max(values)), color="#2d6fc4", log=True)
        for label, share, style in (("Median", 50, "-"), ("99th percentile", 99, "--")):
            at_ms = np.percentile(values, share)
            axes.axvline(at_ms, color="#c2410c", linestyle=style, label=f"{label}: {at_ms:.2f} ms")
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        axes.yaxis.set_major_formatter("{x:g}")
        axes.tick_params("y", which="minor", labelleft=False)
        axes.set(title=name, xlabel="Milliseconds from when the frame was due", ylabel="Frames")
    stages = Figure((9, 3.6), layout="constrained")
    axes, costs = stages.subplots(), figures["stage_ms_per_second"]
    axes.bar_label(axes.barh(list(costs)[::-1], list(costs.values())[::-1], color="#2d6fc4"), fmt=" %.2f")
    axes.set(title="Where the time goes", xlabel="Milliseconds per second of media")
    axes.margins(x=0.1)
    (folder / "bench.json").write_text(json.dumps(figures, indent=1) + "\n", "utf-8")
    note = "Window delay is built into each stream's features, and is apart from the time spent computing."
    write_page(folder, "streamauth benchmark", [note], *table(figures, old), {"latency": histograms, "stages": stages})
