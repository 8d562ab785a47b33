"""A benchmark's figures as rows, and as a page with plots."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from streamauth.benchmark.comparison import Comparison, shown
from streamauth.benchmark.rounds import Figures, flat
from streamauth.evaluation.page import write_page

_ABOUT = ("source", "display", "rounds", "conditions", "hardware", "versions")


def _number(value: Any) -> str:
    return "not measured" if value is None else f"{value:,.2f}" if isinstance(value, float) else str(value)


def _cells(figures: Figures) -> dict[str, list[str]]:
    """By name, each measure's value and interval."""
    spreads = {name: " to ".join(map(_number, pair)) for name, pair in figures["intervals"].items()}
    measures = {key: value for key, value in figures.items() if key not in (*_ABOUT, "intervals")}
    return {name: [_number(value), spreads.get(name, "")] for name, value in flat(measures)}


def table(figures: Figures, old: Figures | None, comparison: Comparison | None) -> tuple[list[str], list[list[str]]]:
    rows = [[name, *cells] for name, cells in _cells(figures).items()]
    if not (old and comparison):
        return ["Measure", "Value", "Interval"], rows
    before = _cells(old)
    for row in rows:
        change, verdict = comparison.changes.get(row[0]), comparison.verdicts.get(row[0], "")
        row += [*before.get(row[0], ["not measured", ""]), "" if change is None else f"{change:+.0f}%"]
        row.append(f"{verdict}: FAILS" if row[0] in comparison.regressions else verdict)
    return ["Measure", "Value", "Interval", "Before", "Interval", "Change", "Verdict"], rows


def notes(figures: Figures, comparison: Comparison | None) -> list[str]:
    """What was measured and on what, and how that differs from the earlier run."""
    about = {key: figures[key] for key in _ABOUT[:3]} | figures["conditions"]
    groups = {"Run": about, "Hardware": figures["hardware"], "Versions": figures["versions"]}
    lines = [f"{title}: {'; '.join(f'{k} {shown(v)}' for k, v in flat(facts))}." for title, facts in groups.items()]
    if figures["login_ms"] is None:
        lines.append("The simulated person's login was refused, so it has no time.")
    if comparison and comparison.machine:
        lines.append(f"Compared across machines or versions: {'; '.join(comparison.machine)}.")
    if comparison and comparison.unlike:
        lines.append(f"The earlier run is unlike this one: {'; '.join(comparison.unlike)}.")
    return lines


def write_report(
    folder: Path,
    figures: Figures,
    latencies: dict[str, list[float]],
    old: Figures | None,
    comparison: Comparison | None,
) -> None:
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
    plots = {"latency": histograms, "stages": stages}
    write_page(
        folder, "streamauth benchmark", [*notes(figures, comparison), note], *table(figures, old, comparison), plots
    )
