"""Fits the backgrounds that the two papers' methods need."""

from collections.abc import Sequence

import numpy as np
import soxr
from streamauth_assets.training.learning import class_means, fit_mixture
from streamauth_assets.training.sites import Site

from streamauth.audio.augmentation import over_telephone, through_microphone
from streamauth.audio.speech import SpeechAnalyser
from streamauth.core.arrays import RATE_HZ, Array, Arrays, prefixed, unit
from streamauth.streams.papers.features import KINDS, paper_cepstra, sample_features
from streamauth.streams.papers.mutual_voice import (
    TELEPHONE_HZ,
    WIDE_HZ,
    log_spectra,
    second_windower,
    voice_signature,
    voiced_speech,
)
from streamauth.vision.augmentation import Head

Generator = np.random.Generator
_COMPONENTS = {"audio": 32, "video": 8, "video-raw": 8, "joined": 16}


def fit_paper(faces: Sequence[Sequence[Head]], voices: Sequence[Array], rng: Generator) -> Arrays:
    """The background has no talking faces, so these are photos whose mouths are moved by someone's speech."""
    samples = [
        Site(n).sample(faces[n % len(faces)][-1], [speech[: 9 * RATE_HZ]], rng) for n, speech in enumerate(voices)
    ]
    model: Arrays = {}
    for kind in KINDS:
        frames = np.vstack([sample_features(kind, sample) for sample in samples])
        model |= prefixed(kind, fit_mixture(frames, _COMPONENTS[kind]).arrays())
    return model


def _signature_space(speakers: Sequence[Array], band_hz: tuple[int, int]) -> Arrays:
    """The mean signature, and a whitening of how one speaker's signature varies with the words."""
    signatures, labels = [], list[int]()
    for speech in speakers:
        spectra = log_spectra(second_windower()(voiced_speech(SpeechAnalyser()(speech))), band_hz)[:24]
        if len(spectra) >= 4:
            labels += [labels[-1] + 1 if labels else 0] * (len(spectra) // 2)
            signatures += [voice_signature(spectra[n : n + 2], 1.0) for n in range(0, len(spectra) - 1, 2)]
    rows = np.array(signatures) - np.mean(signatures, axis=0)
    means = class_means(rows, np.array(labels))
    variances, directions = np.linalg.eigh(np.cov((rows - means[labels]).T))
    whitening = directions / np.sqrt(variances + 0.3 * variances.mean())
    return {"mean": np.mean(signatures, axis=0), "whitening": whitening, "cohort": unit(means[1::3] @ whitening)}


def fit_mutual(voices: Sequence[Array], rng: Generator) -> Arrays:
    wide = [
        through_microphone(soxr.resample(speech, RATE_HZ * speed, RATE_HZ), rng, 1.5)
        for speech in voices
        for speed in (0.92, 1, 1.08)
    ]
    wide, narrow = [sound.astype(np.float32) for sound in wide], [over_telephone(sound) for sound in wide]
    cepstra = np.vstack([paper_cepstra(SpeechAnalyser()(sound))[:1500] for sound in narrow[1::3]])
    telephone = _signature_space(narrow, TELEPHONE_HZ) | fit_mixture(cepstra, 64).arrays()
    del telephone["cohort"]
    return prefixed("wide", _signature_space(wide, WIDE_HZ)) | prefixed("telephone", telephone)
