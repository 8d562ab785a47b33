"""The reliability paper's comparison of weightings, on the default streams and through the real engine."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.home import Home
from streamauth.engine.engine import Engine
from streamauth.engine.loop import run
from streamauth.evaluation.manifest import read_manifest
from streamauth.evaluation.papers.reliability import RULE_ROWS
from streamauth.evaluation.papers.table import Table
from streamauth.evaluation.rates import equal_error_percent, identified
from streamauth.evaluation.runner import Report, Worker, enrolled_runner
from streamauth.evaluation.trials import owned
from streamauth.scoring.weights import RULES
from streamauth.site.site import Site


def _outcomes(worker: Worker, path: Path) -> tuple[Array, Array]:
    """The scores of each stream alone and then of each rule, and whom each rule accepts."""
    first = worker.engine()
    engines = [Engine(first.gallery, replace(first.policy, rule=RULES[rule]), 1) for rule in RULE_ROWS]
    accepted = np.zeros((len(engines), len(first.gallery.names)), bool)
    for moment, scene in run(worker.recording(path), first.frontend):
        accepted |= [engine.step(moment, scene).passing for engine in engines]
    alone = engines[list(RULE_ROWS).index("fixed")].totals()[1]
    return np.vstack([alone, *(engine.totals()[0] for engine in engines)]), accepted


def rules_table(manifest_path: Path, home: Home, jobs: int, report: Report, models: str | None = None) -> Table:
    manifest = read_manifest(manifest_path)
    with enrolled_runner(Site(home, models=models), manifest, jobs=jobs, report=report) as runner:
        found = runner.map(manifest_path.name, _outcomes, [probe.path for probe in manifest.probes])
        gallery = runner.worker.engine().gallery
    scores, accepted = (np.stack(part, axis=1) for part in zip(*found, strict=True))
    face, voice = owned(manifest, gallery.names)
    genuine, impostor = face & voice, ~face & ~voice
    labels = [(f"{stream.name} alone", "") for stream in gallery.streams]
    labels += [("Constant weights", "98.9%") if rule == "fixed" else row for rule, row in RULE_ROWS.items()]
    verdicts = [["", ""]] * len(gallery.streams)
    verdicts += [[f"{100 * (~each[genuine]).mean():.1f}%", str(each[impostor].sum())] for each in accepted]
    rows = []
    for (label, published), own, verdict in zip(labels, scores, verdicts, strict=True):
        rate = equal_error_percent(own[genuine], own[impostor])
        found_share = 100 * identified(own, genuine).mean()
        rows.append([label, f"{found_share:.1f}%", "" if rate is None else f"{rate:.1f}%", *verdict, published])
    header = ["System", "Identified", "EER", "False rejects", "False accepts", "Paper, identified"]
    note = (
        f"{genuine.sum():,} genuine and {impostor.sum():,} impostor trials. Every weighting, the constant one too, "
        "acts on calibrated evidence, which gives each stream its standing worth."
    )
    return Table(f"The default streams' weightings on {manifest_path.name}", header, rows, note)
