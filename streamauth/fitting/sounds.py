"""Endless noisy speech for fitting, mixed cheaply as mel-band power."""

from collections.abc import Sequence

import numpy as np
import soxr

from streamauth.arrays import RATE_HZ, Array
from streamauth.features.spectrum import BANDS, mel_power, power_spectra, sound_windower
from streamauth.simulation.acoustics import band_limited, in_room, noise

Generator = np.random.Generator

SPEEDS = (0.8, 0.87, 0.93, 1.0, 1.07, 1.15, 1.24)
"""A speaker played faster or slower has a smaller or larger throat, and counts as another speaker."""


def _bands(sound: Array) -> Array:
    return mel_power(power_spectra(sound_windower()(sound.astype(np.float32))))


class SpeechMixer:
    def __init__(self, speakers: Sequence[Sequence[Array]], rng: Generator, speeds: Sequence[float] = SPEEDS) -> None:
        self._rng = rng
        talkers = [np.concatenate(recordings) for recordings in speakers]
        self.speeds = np.tile(speeds, len(talkers))
        self._voices = []
        for sound in (soxr.resample(t / t.std(), RATE_HZ * speed, RATE_HZ) for t in talkers for speed in speeds):
            self._voices.append((_bands(sound), _bands(in_room(sound, rng))))
        self.lengths = np.array([len(dry) for dry, _ in self._voices])
        self._noises = [_bands(noise(5 * RATE_HZ, rng, talkers)) for _ in range(1200)]
        hiss = rng.standard_normal(4 * RATE_HZ)
        narrow = [band_limited(hiss, rng.uniform(20, 300), rng.uniform(3300, 7000)) for _ in range(40)]
        self._narrow = [_bands(sound).mean(0) / _bands(hiss).mean(0) + 1e-6 for sound in narrow]
        knots = [rng.normal(size=n) for n in rng.integers(3, 12, 4000)]
        self._tilts = np.array([np.interp(range(BANDS), np.linspace(0, BANDS, len(k)), k) for k in knots], np.float32)

    def voices(self, count: int) -> Array:
        """Random voices, leaning towards those with more speech."""
        chances = self.lengths**0.4
        return self._rng.choice(len(chances), count, p=chances / chances.sum())

    def draw(self, voice: int, frames: int, noisy: bool, tilt: float) -> tuple[Array, Array]:
        """The (frames, bands) power of some speech and of the noise around it, through one random microphone."""
        rng = self._rng
        speech = self._voices[voice][int(rng.random() < (0.55 if noisy else 0.1))]
        speech = speech.take(np.arange(frames) + rng.integers(max(len(speech) - frames, 1)), 0, mode="wrap")
        hiss = self._noises[rng.integers(len(self._noises))]
        hiss = hiss.take(np.arange(frames) + rng.integers(len(hiss)), 0, mode="wrap")
        snr_db = np.full((frames, 1), rng.uniform(0, 24) if noisy else rng.uniform(35, 70), np.float32)
        if noisy and rng.random() < 0.4:
            spells = np.searchsorted(np.cumsum(rng.uniform(20, 150, frames // 20 + 1)), np.arange(frames))
            snr_db += rng.uniform(5, 20) * ((spells[:, None] + rng.integers(2)) % 2 - 0.3)
        gain = np.exp(self._tilts[rng.integers(len(self._tilts))] * np.float32(rng.uniform(0, tilt)))
        if rng.random() < 0.06:
            gain = gain * self._narrow[rng.integers(len(self._narrow))]
        return speech * gain, hiss * gain * 10 ** (-snr_db / 10)


def grades(speech: Array, hiss: Array) -> tuple[Array, Array]:
    """Per frame, whether speech can be heard, and the mean share of each band's power that it owns."""
    level = np.log(speech).mean(-1)
    floor = np.percentile(level, 6, axis=-1, keepdims=True)
    clarity = (speech / (speech + hiss)).mean(-1)
    return (level > floor + 0.6) & (clarity > 0.1), clarity
