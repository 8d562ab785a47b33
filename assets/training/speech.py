"""Fits the speech detector, which also grades how noisy each frame is."""

from collections.abc import Sequence

import numpy as np
from streamauth_assets.training.learning import fit_perceptron
from streamauth_assets.training.sounds import SpeechMixer, grades

from streamauth.audio.speech import cues, new_memory
from streamauth.core.arrays import RATE_HZ, Array, Arrays


def fit_speech(speakers: Sequence[Array], rng: np.random.Generator, clips: int = 9000) -> Arrays:
    mixer = SpeechMixer([s for s in speakers if len(s) > 6 * RATE_HZ], rng, (0.9, 1.0, 1.12))
    inputs, targets = [], []
    for voice in mixer.voices(clips):
        speech, hiss = mixer.draw(voice, 500, noisy=rng.random() < 0.65, tilt=1.2)
        if rng.random() < 0.15:
            heard, clarity, power = np.zeros(len(hiss), bool), np.zeros(len(hiss)), hiss
        else:
            heard, clarity = grades(speech, hiss)
            power = speech + hiss
        if rng.random() < 0.15:
            lead = rng.integers(1, 30)
            power[:lead], heard[:lead] = 0, False
        kept = rng.random(len(power)) < 0.35
        inputs.append(cues(np.log(power + 1e-10).astype(np.float32), new_memory())[kept])
        targets.append(np.column_stack([heard, np.where(heard, clarity, np.nan)])[kept])
    return fit_perceptron("detector", np.vstack(inputs), np.vstack(targets), (96, 48), 30_000, logistic=True)
