"""Scores every probe of a manifest against every enrolled person."""

import csv
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.names import as_cell
from streamauth.engine.loop import run
from streamauth.evaluation.manifest import Manifest
from streamauth.evaluation.runner import Runner, Worker


@dataclass(frozen=True)
class Trials:
    """Every array is (probes, people). Someone who could not be enrolled has scores of minus infinity."""

    manifest: Manifest
    scores: Array
    seconds: Array
    """When `verify` would accept, or NaN if it would not."""
    streams: Mapping[str, Array]

    @property
    def people(self) -> list[str]:
        return sorted(self.manifest.enrolments)

    @property
    def accepted(self) -> Array:
        return ~np.isnan(self.seconds)

    def owned(self) -> tuple[Array, Array]:
        return owned(self.manifest, self.people)


def owned(manifest: Manifest, people: Sequence[str]) -> tuple[Array, Array]:
    """Per probe and person, whether it has their face, and whether it has their voice."""
    owners = np.array([manifest.owners(probe) for probe in manifest.probes])
    return owners[:, :1] == np.array(people), owners[:, 1:] == np.array(people)


def _probe(worker: Worker, path: Path) -> Array:
    """Rows of fused score, time of acceptance, and each stream's evidence."""
    engine = worker.engine()
    seconds = np.full(len(engine.gallery.names), np.nan)
    for reading in run(worker.recording(path), engine):
        seconds[reading.passing & np.isnan(seconds)] = reading.time_s
    scores, evidence = engine.totals()
    return np.vstack([scores, seconds, evidence])


def run_trials(runner: Runner, manifest: Manifest) -> Trials:
    found = np.array(runner.map("Scoring", _probe, [probe.path for probe in manifest.probes]))
    gallery, people = runner.worker.engine().gallery, sorted(manifest.enrolments)
    table = np.full((*found.shape[:2], len(people)), -np.inf)
    table[:, 1] = np.nan
    table[..., np.searchsorted(people, gallery.names)] = found
    streams = {stream.name: table[:, 2 + s] for s, stream in enumerate(gallery.streams)}
    return Trials(manifest, table[:, 0], table[:, 1], streams)


def write_scores(path: Path, trials: Trials, with_streams: bool = False) -> None:
    def number(value: Array | float, form: str = ".6f") -> str:
        return format(value, form) if np.isfinite(value) else ""

    extra, people, accepted = trials.streams if with_streams else {}, trials.people, trials.accepted
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["file", "person", "score", "accepted", "seconds", *map(as_cell, extra)])
        for at, score in np.ndenumerate(trials.scores):
            names = as_cell(trials.manifest.probes[at[0]].file), as_cell(people[at[1]])
            outcome = number(score), int(accepted[at]), number(trials.seconds[at], ".3f")
            writer.writerow([*names, *outcome, *(number(scores[at]) for scores in extra.values())])
