"""Fits each stream's calibration on trials whose answers are known."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from streamauth.core.arrays import Array
from streamauth.core.errors import SettingsError
from streamauth.engine.decision import Policy
from streamauth.engine.engine import Engine
from streamauth.engine.loop import Source, run
from streamauth.evaluation.manifest import Manifest
from streamauth.evaluation.runner import Runner, Worker
from streamauth.scoring.fusion import bounded, log_ratios
from streamauth.streams.base import Stream
from streamauth.streams.calibration import Calibration

_CHECKPOINTS_S = (0.1, 0.5, 1.0, 2.0, 4.0, 8.0)
_GENUINE_PRIOR = 0.03  # Weighs the fit towards the high scores, where attempts are accepted.
_LEAST_GENUINE, _LEAST_IMPOSTORS = 30, 300


def observations(source: Source, engine: Engine, face: str, voice: str) -> list[Array]:
    """Per stream, (moments, people, 4): the score, quality, seconds and whether it is genuine, as a probe goes on.

    They are read from the fading sums on which `engine` makes its verdicts. `face` and `voice` say whose they are.
    """
    owners = {"face": face, "voice": voice, "both": face if face == voice else None}
    truths = [
        [name == owners[state.stream.modality] for name in engine.gallery.names] for state in engine.fusion.states
    ]
    taken: list[list[Array]] = [[] for _ in engine.fusion.states]
    noted_s = [0.0] * len(taken)

    def note(s: int) -> None:
        if engine.fusion.states[s].seconds():
            noted_s[s] = engine.fusion.states[s].total_s
            taken[s].append(np.column_stack([engine.fusion.states[s].observed()[:3].T, truths[s]]))

    for _ in run(source, engine):
        for s, state in enumerate(engine.fusion.states):
            if any(noted_s[s] < mark <= state.total_s for mark in _CHECKPOINTS_S):
                note(s)
    for s, state in enumerate(engine.fusion.states):
        if state.total_s > noted_s[s]:
            note(s)
    return [np.reshape(rows, (len(rows), len(engine.gallery.names), 4)) for rows in taken]


def evidence_in(rows: Array, calibration: Calibration) -> Array:
    """For rows that begin with a score, a quality and seconds."""
    scores, quality, seconds = np.ascontiguousarray(rows.T[:3])
    ratios = log_ratios(scores, quality, seconds, np.array(calibration.curve, float))
    return bounded(ratios, float(calibration.knee), float(calibration.limit))


def logistic_cost(evidence: Array, genuine: Array) -> float:
    """The cross-entropy of these log-likelihood ratios, per genuine trial."""
    odds = evidence + np.log(_GENUINE_PRIOR / (1 - _GENUINE_PRIOR))
    missed, passed = np.logaddexp(0, -odds[genuine]).mean(), np.logaddexp(0, odds[~genuine]).mean()
    return float(missed + passed * (1 - _GENUINE_PRIOR) / _GENUINE_PRIOR)


def fit_calibration(name: str, probes: Iterable[Array], capped: bool = False) -> Calibration:
    """Logistic regression in the form of `log_ratios`, on the `observations` of one stream.

    If `capped`, the likelihood ratio never exceeds the number of impostor trials, which could not show more.
    """
    probes = [rows for rows in probes if len(rows)]
    genuine_trials = int(sum(rows[-1, :, 3].sum() for rows in probes))
    impostor_trials = sum(rows.shape[1] for rows in probes) - genuine_trials
    if genuine_trials < _LEAST_GENUINE or impostor_trials < _LEAST_IMPOSTORS:
        raise SettingsError(
            f"Calibrating the {name} stream takes {_LEAST_GENUINE} genuine and {_LEAST_IMPOSTORS} impostor trials, "
            f"and there are {genuine_trials} and {impostor_trials}."
        )
    scores, quality, seconds, labels = np.ascontiguousarray(np.vstack([rows.reshape(-1, 4) for rows in probes]).T)
    genuine = labels > 0
    centre, spread = scores[~genuine].mean(), scores[~genuine].std() + 1e-9

    def curve(free: Array) -> Array:
        """The free values are in units of the impostors' spread."""
        return np.array(
            [np.exp(free[0]), free[1] - np.log(spread), free[2], centre + spread * free[3], *spread * free[4:]]
        )

    def cost(free: Array) -> float:
        # The penalties keep the slope finite, and so the evidence modest, when the trials separate perfectly.
        steepness = np.exp(2 * free[1]) + np.exp(2 * (free[1] + free[2]))
        penalty = (0.002 * steepness + 0.01 * (free[[2, 4, 5]] ** 2).sum()) / genuine_trials
        return logistic_cost(log_ratios(scores, quality, seconds, curve(free)), genuine) + float(penalty)

    bounds = [(-4, 1), (-6, 2), (0, 3), (-10, 20), (-10, 10), (-10, 10)]
    best = curve(minimize(cost, [-1.5, 0, 0.5, 2, 0, 0], method="L-BFGS-B", bounds=bounds).x)
    strength = log_ratios(scores, quality, seconds, best)[genuine & (seconds >= np.median(seconds))].mean()
    limit = round(float(np.log(impostor_trials)), 2) if capped else Calibration.limit
    a, b, c, d, e, f = (float(f"{value:.5g}") for value in best)
    return Calibration((a, b, c, d, e, f), round(max(float(strength), 0.1) ** 2, 3), limit)


def _observe(worker: Worker, probe: tuple[Path, str, str]) -> list[Array]:
    # The default rule gives a stranger the highest scores, so a calibration on it holds for every other.
    engine = worker.engine()
    engine = Engine(engine.gallery, replace(engine.policy, rule=Policy().rule), 1)
    return observations(worker.recording(probe[0]), engine, *probe[1:])


def calibrate_on_manifest(runner: Runner, manifest: Manifest) -> dict[Stream, Calibration]:
    probes = runner.map("Scoring", _observe, [(probe.path, *manifest.owners(probe)) for probe in manifest.probes])
    streams = runner.worker.site.templates.streams
    return {s: fit_calibration(s.name, [rows[n] for rows in probes], capped=True) for n, s in enumerate(streams)}
