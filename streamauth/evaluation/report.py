"""An evaluation as a folder: a page, its plots, the figures as JSON, and every stream's scores."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy.special import ndtri

from streamauth.core.settings import Settings
from streamauth.evaluation.page import write_page
from streamauth.evaluation.rates import error_curve, summary_rows
from streamauth.evaluation.trials import Trials, write_scores


def _det_curve(trials: Trials) -> Figure:
    face, voice = trials.owned()
    figure = Figure((6.4, 5.4), layout="constrained")
    axes = figure.subplots()
    ticks = np.array([0.01, 0.1, 1, 5, 20, 50])
    limits = ndtri([0.00005, 0.6])
    for name, scores in {"fused": trials.scores, **trials.streams}.items():
        rejects, accepts = (
            ndtri(rate.clip(6e-5, 1 - 1e-6)) for rate in error_curve(scores[face & voice], scores[~face & ~voice])
        )
        axes.plot(accepts, rejects, label=name, color="black" if name == "fused" else None)
    axes.plot(limits, limits, ":", color="grey", label="equal errors")
    for set_ticks in (axes.set_xticks, axes.set_yticks):
        set_ticks(ndtri(ticks / 100), [f"{tick:g}" for tick in ticks])
    axes.set(xlim=limits, ylim=limits, xlabel="False accepts (%)", ylabel="False rejects (%)")
    axes.set_title("Detection error trade-off (no errors is drawn at the edge)")
    axes.grid(alpha=0.3)
    axes.legend(loc="upper right")
    return figure


def _histograms(trials: Trials) -> Figure:
    face, voice = trials.owned()
    everything = {"fused": trials.scores, **trials.streams}
    figure = Figure((9, 2.1 * len(everything)), layout="constrained")
    for axes, (name, scores) in zip(
        figure.subplots(len(everything), squeeze=False).flat, everything.items(), strict=True
    ):
        known = np.isfinite(scores)
        edges = np.histogram_bin_edges(scores[known], 70).tolist()
        for label, chosen, colour in (("strangers", ~face & ~voice, "#d1495b"), ("genuine", face & voice, "#2a9d8f")):
            values = scores[chosen & known]
            shares = np.full(len(values), 100 / max(len(values), 1))
            axes.hist(values, edges, weights=shares, color=colour, alpha=0.7, label=f"{label} ({len(values):,})")
        axes.set(title=name, ylabel="% of trials")
        axes.legend()
    axes.set_xlabel("Evidence over the whole file (natural log-likelihood ratio)")
    return figure


def _similarity(trials: Trials) -> Figure:
    labels = np.array([probe.person for probe in trials.manifest.probes])
    rows = sorted(set(labels.tolist()), key=lambda label: (label not in trials.manifest.enrolments, label))
    means = np.array([trials.scores[labels == label].mean(0) for label in rows])
    figure = Figure((8, 4 + min(len(rows), 100) / 11), layout="constrained")
    axes = figure.subplots()
    reach = np.abs(means[np.isfinite(means)]).max() + 1e-9
    figure.colorbar(axes.imshow(means, cmap="RdBu", vmin=-reach, vmax=reach, aspect="auto"), label="Mean score")
    for set_ticks, names, turn in ((axes.set_xticks, trials.people, 90), (axes.set_yticks, rows, 0)):
        step = len(names) // 100 + 1
        shown = [name[:24] for name in names[::step]]
        set_ticks(range(0, len(names), step), shown, rotation=turn, fontsize=7, parse_math=False)
    axes.set(title="Similarity matrix", xlabel="Enrolled person", ylabel="Probes, by label")
    return figure


def write_report(folder: Path, title: str, trials: Trials, figures: dict[str, Any], settings: Settings) -> None:
    write_scores(folder / "scores.csv", trials, with_streams=True)
    (folder / "summary.json").write_text(json.dumps(figures, indent=1) + "\n", "utf-8")
    plots = {"histograms": _histograms, "similarity": _similarity}
    if figures["eer_percent"] is not None:
        plots = {"det": _det_curve, **plots}
    notes = [
        f"Streams: {', '.join(trials.streams)}. Fusion: {settings.fusion}. "
        f"Target false-accept rate: {settings.false_accept_rate:g} per attempt.",
        "The equal error rate's interval comes from resampling people. The others are exact binomial intervals, which "
        "take the trials to be independent. Trials of the same people are not, so those intervals are too narrow. "
        "A lone picture or sound is scored but never accepted.",
        "Beside this page, scores.csv has every stream's scores and summary.json has these figures.",
    ]
    drawn = {name: draw(trials) for name, draw in plots.items()}
    write_page(
        folder, f"streamauth on {title}", notes, ("Measure", "Value", "95% interval"), summary_rows(figures), drawn
    )
