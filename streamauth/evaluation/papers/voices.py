"""The MIA paper's Table 2: text-independent speaker verification on telephone-band speech."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from streamauth.audio.augmentation import over_telephone
from streamauth.audio.speech import SoundFrames, SpeechAnalyser
from streamauth.capture.recording import read_sound
from streamauth.core.arrays import Array, unit
from streamauth.core.assets import model
from streamauth.core.errors import SettingsError
from streamauth.evaluation.manifest import read_manifest
from streamauth.evaluation.papers.table import Table
from streamauth.evaluation.rates import equal_error_percent, identified
from streamauth.evaluation.runner import Report
from streamauth.scoring.mixture import Mixture
from streamauth.scoring.mllt import personal_mixture
from streamauth.streams.papers.features import paper_cepstra
from streamauth.streams.papers.mixtures import mixture_scorer
from streamauth.streams.papers.mutual_voice import (
    TELEPHONE_HZ,
    log_spectra,
    second_windower,
    voice_signature,
    voiced_speech,
)

_MEAN = 1e9  # A ridge this large gives the plain mean spectrum.


def _halves(manifest_path: Path, report: Report) -> list[tuple[SoundFrames, ...]]:
    manifest, files = read_manifest(manifest_path), defaultdict[str, list[Path]](list)
    for person, paths in manifest.enrolments.items():
        files[person] += paths
    for probe in manifest.probes:
        files[probe.person].append(probe.path)
    speakers, halves = [paths for paths in files.values() if len(paths) > 1], []
    for paths in speakers:
        sounds = [over_telephone(sound / (sound.std() + 1e-9) * 0.05) for sound in map(read_sound, paths)]
        parts = sounds[: len(sounds) // 2], sounds[len(sounds) // 2 :]
        halves.append(tuple(SpeechAnalyser()(np.concatenate(part)) for part in parts))
        report("Voices", len(halves), len(speakers))
    return halves


def voice_table(manifest_path: Path, report: Report) -> Table:
    halves, background = _halves(manifest_path, report), model("mutual")
    spectra = [[log_spectra(second_windower()(voiced_speech(half)), TELEPHONE_HZ) for half in pair] for pair in halves]
    if len(halves) < 2 or not all(len(half) for pair in spectra for half in pair):
        raise SettingsError(f"{manifest_path} needs several speakers, with a second of voiced speech in each half.")

    def signatures(ridge: float) -> Array:
        return np.array([[voice_signature(half, ridge) for half in pair] for pair in spectra]).swapaxes(0, 1)

    def by_distance(ridge: float) -> Array:
        known, probes = signatures(ridge)  # Taking off the mean signature would not change a distance.
        return -np.linalg.norm(probes[:, None] - known, axis=2)

    def by_cosine(ridge: float, whitening: Array) -> Array:
        known, probes = unit((signatures(ridge) - background["telephone_mean"]) @ whitening)
        return probes @ known.T

    anyone, whitening = Mixture.of(background, "telephone_"), background["telephone_whitening"]
    mixtures = mixture_scorer(anyone, [personal_mixture(anyone, paper_cepstra(pair[0]), 16, False) for pair in halves])
    methods = [
        ("Mutual signature, distance (the paper's)", by_distance(0), "6.8% (56%)"),
        ("Mean spectrum, distance", by_distance(_MEAN), ""),
        ("Mutual signature, ridge, cosine", by_cosine(1, np.eye(len(whitening))), ""),
        ("Mutual signature, ridge, whitened cosine", by_cosine(1, whitening), ""),
        ("Mean spectrum, whitened cosine", by_cosine(_MEAN, whitening), ""),
        ("Gaussian mixture", np.array([mixtures.score(paper_cepstra(p[1])).mean(0) for p in halves]), "7.2% (69%)"),
    ]
    own, rows = np.eye(len(halves), dtype=bool), []
    for name, scores, published in methods:
        rate = equal_error_percent(scores[own], scores[~own])
        rows.append((name, f"{rate:.1f}%", f"{identified(scores, own).sum()}/{len(own)}", published))
    note = f"{len(own)} genuine and {(~own).sum():,} impostor trials. Each speaker's files are split in half."
    header = ("Method", "Equal error rate", "Identified", "Paper (identified)")
    return Table(f"Voices of {manifest_path.name}, in the telephone band", header, rows, note)
