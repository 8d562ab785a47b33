"""Endless noisy speech for fitting, mixed cheaply as mel-band power."""

from collections.abc import Sequence

import numpy as np
import soxr

from streamauth.audio.augmentation import band_limited, in_room, noise
from streamauth.audio.spectrum import BANDS, mel_power, power_spectra, sound_windower
from streamauth.core.arrays import RATE_HZ, Array

Generator = np.random.Generator

SPEEDS = (0.84, 0.92, 1.0, 1.09, 1.19)
"""A speaker played faster or slower has a smaller or larger throat, and counts as another speaker."""
_ROOM_S, _WET_COPIES = 4, 2


def _bands(sound: Array) -> Array:
    return mel_power(power_spectra(sound_windower()(sound.astype(np.float32))))


def _in_rooms(sound: Array, rng: Generator) -> Array:
    """Another room every few seconds. With one room to a speaker, the room would tell who it is."""
    pieces = np.array_split(sound, max(len(sound) // (_ROOM_S * RATE_HZ), 1))
    return np.concatenate([in_room(piece, rng) for piece in pieces])


class SpeechMixer:
    def __init__(self, speakers: Sequence[Array], rng: Generator, speeds: Sequence[float] = SPEEDS) -> None:
        self._rng = rng
        self.speeds = np.tile(speeds, len(speakers))
        self._voices = []
        for sound in (soxr.resample(s / s.std(), RATE_HZ * speed, RATE_HZ) for s in speakers for speed in speeds):
            copies = [sound, *(_in_rooms(sound, rng) for _ in range(_WET_COPIES))]
            self._voices.append(np.log([_bands(copy) for copy in copies]).astype(np.float16))
        self.lengths = np.array([copies.shape[1] for copies in self._voices])
        self._chances = np.cumsum(self.lengths**0.5) / np.sum(self.lengths**0.5)
        self._noises = [_bands(noise(5 * RATE_HZ, rng, speakers)) for _ in range(1200)]
        hiss = rng.standard_normal(4 * RATE_HZ)
        narrow = [band_limited(hiss, rng.uniform(20, 300), rng.uniform(3300, 7500)) for _ in range(60)]
        self._narrow = [_bands(sound).mean(0) / _bands(hiss).mean(0) + 1e-6 for sound in narrow]
        knots = [rng.normal(size=n) for n in rng.integers(3, 24, 4000)]
        self._tilts = np.array([np.interp(range(BANDS), np.linspace(0, BANDS, len(k)), k) for k in knots], np.float32)

    def voices(self, count: int) -> Array:
        """Random voices, leaning towards those with more speech."""
        return np.searchsorted(self._chances[:-1], self._rng.random(count))

    def draw(self, voice: int, frames: int, noisy: bool, tilt: float) -> tuple[Array, Array]:
        """The (frames, bands) power of some speech and of the noise around it, in a random room and microphone."""
        rng = self._rng
        copy = rng.integers(1, _WET_COPIES + 1) if rng.random() < (0.7 if noisy else 0.5) else 0
        span = np.arange(frames) + rng.integers(max(self.lengths[voice] - frames, 1))
        speech = np.exp(self._voices[voice][copy].take(span, 0, mode="wrap").astype(np.float32))
        hiss = self._noises[rng.integers(len(self._noises))]
        hiss = hiss.take(np.arange(frames) + rng.integers(len(hiss)), 0, mode="wrap")
        snr_db = np.full((frames, 1), rng.uniform(4, 24) if noisy else rng.uniform(24, 60), np.float32)
        if noisy and rng.random() < 0.3:
            spells = np.searchsorted(np.cumsum(rng.uniform(20, 150, frames // 20 + 1)), np.arange(frames))
            snr_db += rng.uniform(5, 20) * ((spells[:, None] + rng.integers(2)) % 2 - 0.3)
        gain = np.exp(self._tilts[rng.integers(len(self._tilts))] * np.float32(rng.uniform(0, tilt)))
        if rng.random() < 0.08:
            gain = gain * self._narrow[rng.integers(len(self._narrow))]
        return speech * gain, hiss * gain * 10 ** (-snr_db / 10)


def grades(speech: Array, hiss: Array) -> tuple[Array, Array]:
    """Per frame, whether speech can be heard, and the mean share of each band's power that it owns."""
    level = np.log(speech).mean(-1)
    floor = np.percentile(level, 6, axis=-1, keepdims=True)
    clarity = (speech / (speech + hiss)).mean(-1)
    return (level > floor + 0.6) & (clarity > 0.1), clarity
