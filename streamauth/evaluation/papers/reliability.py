"""The reliability paper's Tables 1 and 2, from its discriminant as it stands: a weighted sum, with no calibration."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.home import Home
from streamauth.engine.decision import Policy
from streamauth.engine.frontend import Frontend
from streamauth.engine.loop import run
from streamauth.engine.stream_state import StreamState
from streamauth.evaluation.manifest import read_manifest
from streamauth.evaluation.papers.table import Table
from streamauth.evaluation.rates import equal_error_percent, identified
from streamauth.evaluation.runner import Report, Worker, enrolled_runner
from streamauth.evaluation.trials import owned
from streamauth.scoring.weights import RULES
from streamauth.site.site import Site
from streamauth.streams.papers.features import Kind
from streamauth.streams.papers.reliability import PAPER_STREAMS, paper_name

_NAMES = list(PAPER_STREAMS)
_ALONE: dict[Kind, tuple[str, str]] = {
    "audio": ("Audio", "98.0%"),
    "video": ("Video", "89.1%"),
    "joined": ("Concatenated", "90.7%"),
    "video-raw": ("Raw video", ""),
}
RULE_ROWS = {
    "fixed": ("Equal weights", ""),
    "deviation": ("Deviation alone", "99.3%"),
    "coverage": ("Coverage alone", "99.1%"),
    "reliability": ("Both, sum (eq. 2)", "99.6%"),
    "product": ("Both, product (eq. 3)", ""),
}
_PAIRS = [
    [_NAMES.index(paper_name("audio", transformed)), _NAMES.index(paper_name(video, transformed))]
    for video in ("video", "video-raw")
    for transformed in (True, False)
]


def _sums(worker: Worker, path: Path) -> tuple[Array, Array, Array]:
    """Per stream the plain sum of scores and its seconds, and per pair and rule each stream's weighted sum."""
    gallery = worker.engine().gallery
    people = len(gallery.names)
    states = [
        StreamState(*pair, people, Policy.memory_s, False)
        for pair in zip(gallery.streams, gallery.scorers, strict=True)
    ]
    coverage, deviation, plain = np.zeros((3, len(states), people))
    weighted = np.zeros((len(_PAIRS), len(RULE_ROWS), 2, people))
    for moment, _ in run(worker.recording(path), Frontend(np.inf, gallery.detector)):
        active = np.array([state.observe(moment, coverage[s], deviation[s]) for s, state in enumerate(states)])
        new = np.array([s.new[0].seconds * s.new[1].sum(0) if s.new else np.zeros(people) for s in states])
        plain += new
        for state in states:
            state.weigh(np.ones(people))
        for p, pair in enumerate(_PAIRS):
            reliability = coverage[pair], deviation[pair], active[pair]
            weighted[p] += np.array([RULES[rule].weigh(*reliability) for rule in RULE_ROWS]) * new[pair]
    return plain, np.array([state.total_s for state in states]), weighted


def reliability_table(manifest_path: Path, home: Home, jobs: int, report: Report) -> Table:
    manifest = read_manifest(manifest_path)
    with enrolled_runner(Site(home, streams=_NAMES), manifest, jobs=jobs, report=report) as runner:
        found = runner.map(manifest_path.name, _sums, [probe.path for probe in manifest.probes])
        people = runner.worker.engine().gallery.names
    plain, seconds, weighted = (np.array(part) for part in zip(*found, strict=True))
    face, voice = owned(manifest, people)
    genuine, impostor = face & voice, ~face & ~voice
    # Eta is the reciprocal of a stream's mean score. Here that is of its size, since the mean is negative.
    eta = seconds.sum(0) / np.maximum(np.abs(plain).mean(2).sum(0), 1e-12)
    lengths = np.maximum(seconds.max(1, keepdims=True), 1e-9)

    def errors(scores: Array) -> tuple[float, float]:
        rate = equal_error_percent((scores / lengths)[genuine], (scores / lengths)[impostor])
        return 100 * (1 - identified(scores, genuine).mean()), np.nan if rate is None else rate

    def cells(scores: Array) -> list[str]:
        wrong, rate = errors(scores)
        return [f"{100 - wrong:.1f}%", f"{rate:.1f}%"] if len(people) > 1 else [f"{rate:.1f}%"]

    def standing_worth(pair: list[int]) -> Array:
        """The best constant weights, with eta."""
        mixes = (eta[pair] * [w, 1 - w] for w in np.linspace(0, 1, 21))
        return min(mixes, key=lambda mix: errors(np.tensordot(mix, plain[:, pair], (0, 1))))

    def systems() -> Iterator[tuple[str, list[Array], str]]:
        for kind, (label, published) in _ALONE.items():
            yield label, [plain[:, _NAMES.index(paper_name(kind, t))] for t in (True, False)], published
        for first, suffix in ((0, ""), (2, ", raw video")):
            pairs = list(enumerate(_PAIRS))[first : first + 2]
            worths = [standing_worth(pair) for _, pair in pairs]
            for r, (label, published) in enumerate(RULE_ROWS.values()):
                fused = [np.tensordot(eta[pair], weighted[:, p, r], (0, 1)) for p, pair in pairs]
                yield label + suffix, fused, "" if first else published
            constant = [
                np.tensordot(worth, plain[:, pair], (0, 1)) for worth, (_, pair) in zip(worths, pairs, strict=True)
            ]
            yield f"Best constant weights{suffix}", constant, "" if first else "98.9%"
            for r, (label, _) in list(enumerate(RULE_ROWS.values()))[1:]:
                fused = [
                    np.tensordot(worth, weighted[:, p, r], (0, 1)) for worth, (p, _) in zip(worths, pairs, strict=True)
                ]
                yield f"{label}, on the best constant{suffix}", fused, ""

    measures = ["Identified", "EER"] if len(people) > 1 else ["EER"]
    header = ["System", *measures, *(f"{measure}, no MLLT" for measure in measures), "Paper, identified"]
    rows = [[label, *cells(both[0]), *cells(both[1]), published] for label, both, published in systems()]
    note = (
        f"{genuine.sum():,} genuine and {impostor.sum():,} impostor trials. Raw video has no mean normalisation or "
        "Gaussianisation. The constant weights are the best on these very trials, as in the paper."
    )
    return Table(f"Stream reliability on {manifest_path.name}", header, rows, note)
