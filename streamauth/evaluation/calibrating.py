"""Fits each stream's calibration on trials whose answers are known."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from streamauth.arrays import Array
from streamauth.engine.gallery import Gallery
from streamauth.engine.senses import Senses
from streamauth.engine.track import Track, tracks_for
from streamauth.errors import SettingsError
from streamauth.evaluation.manifest import Manifest
from streamauth.evaluation.workshop import Bench, Workshop
from streamauth.models.calibration import Calibration
from streamauth.runtime.loop import Source, run
from streamauth.scoring.fusion import MASS, QUALITY, log_ratios
from streamauth.streams.base import Stream

_CHECKPOINTS_S = (0.1, 0.5, 1.0, 2.0, 4.0, 8.0)
_GENUINE_PRIOR = 0.03  # Weighs the fit towards the high scores, where attempts are accepted.
_LEAST_GENUINE, _LEAST_IMPOSTORS = 30, 300


def observations(source: Source, gallery: Gallery, face: str, voice: str) -> list[Array]:
    """Per stream, rows of (score, quality, seconds, is genuine) for each person as the evidence of one probe grows.

    `face` and `voice` say whose they are.
    """
    people = len(gallery.names)
    tracks = tracks_for(gallery)
    owners = {"face": face, "voice": voice, "both": face if face == voice else None}
    rows: list[list[Array]] = [[] for _ in tracks]

    def note(track: Track, taken: list[Array]) -> None:
        sums = track.whole.values[:, :people]
        quality, seconds = sums[QUALITY] / np.maximum(sums[MASS], 1e-300), np.full(people, track.whole.seconds)
        is_genuine = [name == owners[track.stream.modality] for name in gallery.names]
        taken.append(np.column_stack([track.whole.scores, quality, seconds, is_genuine]))

    unused = np.zeros(people)
    for moment, _ in run(source, Senses(np.inf, gallery.detector)):
        for track, taken in zip(tracks, rows, strict=True):
            track.observe(moment, unused, unused)
            track.weigh(1, graded=True, keep=1)
            if len(taken) < len(_CHECKPOINTS_S) and track.whole.seconds >= _CHECKPOINTS_S[len(taken)]:
                note(track, taken)
    for track, taken in zip(tracks, rows, strict=True):
        if taken and track.whole.seconds > taken[-1][0, 2]:
            note(track, taken)
    return [np.vstack([np.empty((0, 4)), *taken]) for taken in rows]


def fit_calibration(name: str, probes: Iterable[Array], capped: bool = False) -> Calibration:
    """Logistic regression in the form of `log_ratios`, on the `observations` of one stream.

    If `capped`, the likelihood ratio never exceeds the number of impostor trials, which could not show more.
    """
    probes = [rows for rows in probes if len(rows)]
    lasts: Sequence[Array] = [rows[rows[:, 2] == rows[-1, 2], 3] for rows in probes]
    genuine_trials = int(sum(last.sum() for last in lasts))
    impostor_trials = sum(map(len, lasts)) - genuine_trials
    if genuine_trials < _LEAST_GENUINE or impostor_trials < _LEAST_IMPOSTORS:
        raise SettingsError(
            f"Calibrating the {name} stream takes {_LEAST_GENUINE} genuine and {_LEAST_IMPOSTORS} impostor trials, "
            f"and there are {genuine_trials} and {impostor_trials}."
        )
    scores, quality, seconds, labels = np.ascontiguousarray(np.vstack(probes).T)
    genuine = labels > 0
    centre, spread = scores[~genuine].mean(), scores[~genuine].std() + 1e-9
    weights = np.where(genuine, _GENUINE_PRIOR / genuine.sum(), (1 - _GENUINE_PRIOR) / (~genuine).sum())
    prior = np.log(_GENUINE_PRIOR / (1 - _GENUINE_PRIOR))

    def curve(free: Array) -> Array:
        """The free values are in units of the impostors' spread."""
        return np.array(
            [np.exp(free[0]), free[1] - np.log(spread), free[2], centre + spread * free[3], *spread * free[4:]]
        )

    def cost(free: Array) -> float:
        odds = log_ratios(scores, quality, seconds, curve(free)) + prior
        # The penalties keep the slope finite, and so the evidence modest, when the trials separate perfectly.
        steepness = np.exp(2 * free[1]) + np.exp(2 * (free[1] + free[2]))
        penalty = (0.002 * steepness + 0.01 * (free[[2, 4, 5]] ** 2).sum()) / genuine_trials
        return float(weights @ np.logaddexp(0, np.where(genuine, -odds, odds)) / _GENUINE_PRIOR + penalty)

    bounds = [(-4, 1), (-6, 2), (0, 3), (-10, 20), (-10, 10), (-10, 10)]
    best = curve(minimize(cost, [-1.5, 0, 0.5, 2, 0, 0], method="L-BFGS-B", bounds=bounds).x)
    strength = log_ratios(scores, quality, seconds, best)[genuine & (seconds >= np.median(seconds))].mean()
    limit = round(float(np.log(impostor_trials)), 2) if capped else Calibration.limit
    a, b, c, d, e, f = (float(f"{value:.5g}") for value in best)
    return Calibration((a, b, c, d, e, f), round(float(np.clip(strength, 0.1, limit)) ** 2, 3), limit)


def _observe(bench: Bench, probe: tuple[Path, str, str]) -> list[Array]:
    return observations(bench.recording(probe[0]), bench.engine().gallery, *probe[1:])


def calibrate_on_manifest(shop: Workshop, manifest: Manifest) -> dict[Stream, Calibration]:
    probes = shop.map("Scoring", _observe, [(probe.path, *manifest.owners(probe)) for probe in manifest.probes])
    streams = shop.bench.authenticator.roster.streams
    return {s: fit_calibration(s.name, [rows[n] for rows in probes], capped=True) for n, s in enumerate(streams)}
