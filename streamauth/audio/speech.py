"""Sound to 10 ms frames, each marked as speech or not and graded for noise."""

from dataclasses import dataclass, fields
from functools import cache

import numpy as np

from streamauth.audio.spectrum import BANDS, HOP, WINDOW, mel_filters, power_spectra, sound_windower
from streamauth.core.arrays import RATE_HZ, Array
from streamauth.core.assets import model
from streamauth.core.jit import kernel
from streamauth.numerics.linear import Network, affine, forward, moments

SILENCE_DB = -66.0
"""Nothing quieter than this, relative to full scale, is ever speech."""
_GROUPS = 16
_VOID, _EDGE_FRAMES = -19.0, 5
_MEMORY_RATES = np.array([0.5, 0.12, 0.02], np.float32)


@dataclass(frozen=True, slots=True)
class SoundFrames:
    """Consecutive frames, 10 ms apart. Every array has one row per frame."""

    samples: Array
    """(n, 160): the sound in the middle of each frame. End to end, they are the sound itself."""
    spectra: Array
    """(n, 257): power over 32 ms, after pre-emphasis."""
    log_bands: Array
    """(n, 64): log mel-band power."""
    level_db: Array
    is_speech: Array
    quality: Array
    """How far speech stands clear of noise, from 0 to 1. It is 0 where there is no speech."""

    def __getitem__(self, frames: slice) -> "SoundFrames":
        return SoundFrames(*(getattr(self, field.name)[frames] for field in fields(self)))


def new_memory() -> Array:
    """The state of `cues`: three running means, the noise floor, the peak, and the state of digital silence.

    That is whether anything else has been heard, and for how many more frames its edge lasts.
    """
    return np.zeros((6, _GROUPS), np.float32)


@kernel
def cues(log_bands: Array, memory: Array) -> Array:
    """What the detector sees of each frame: its spectral shape, and how it differs from the sound before it."""
    out, state = np.empty((len(log_bands), BANDS + 5 * _GROUPS), np.float32), memory[5]
    for n in range(len(log_bands)):
        mean = moments(log_bands[n])[0]
        for b in range(BANDS):
            out[n, b] = (log_bands[n, b] - mean) * np.float32(0.4)
        # Digital silence, as from a noise gate or a late start, says nothing about the room. Nor does its edge.
        state[1] = _EDGE_FRAMES if mean < _VOID else max(state[1] - 1, 0)
        for g in range(_GROUPS):
            level = moments(log_bands[n, 4 * g : 4 * g + 4])[0]
            if state[0] == 0 or level > memory[4, g] + 16:
                memory[:5, g] = level
            for m in range(5):
                out[n, BANDS + m * _GROUPS + g] = min(max(level - memory[m, g], -12), 12) * np.float32(0.3)
            if state[1] == 0:
                for m in range(3):
                    memory[m, g] += _MEMORY_RATES[m] * (level - memory[m, g])
                memory[3, g] = min(memory[0, g], memory[3, g] + 0.005 * (1 + memory[0, g] - memory[3, g]))
                memory[4, g] = max(memory[0, g], memory[4, g] - 0.01)
        state[0] = 1 if state[1] == 0 else state[0]
    return out


@kernel
def _grades(log_bands: Array, memory: Array, weights: tuple[Array, ...], scales: tuple[Array, ...]) -> Array:
    outputs = forward(cues(log_bands, memory), weights, scales)
    quality = np.zeros(len(outputs), np.float32)
    for n in range(len(outputs)):
        if outputs[n, 0] > 0:
            quality[n] = max(1 / (1 + np.exp(-outputs[n, 1])), 0.05)
    return quality


@kernel
def _analysed(
    windows: Array, spectra: Array, filters: Array, memory: Array, weights: tuple[Array, ...], scales: tuple[Array, ...]
) -> tuple[Array, Array, Array, Array]:
    log_bands = affine(spectra, filters)
    for n in range(len(log_bands)):
        for b in range(BANDS):
            log_bands[n, b] = np.log(log_bands[n, b])
    quality = _grades(log_bands, memory, weights, scales)
    level_db, is_speech = np.empty(len(windows), np.float32), np.empty(len(windows), np.bool_)
    for n in range(len(windows)):
        level_db[n] = 10 * np.log10(moments(windows[n])[1] + 1e-12)
        quality[n] *= level_db[n] > SILENCE_DB
        is_speech[n] = quality[n] > 0
    return log_bands, level_db, is_speech, quality


@cache
def _detector() -> Network:
    return Network(model("speech"), "detector")


class SpeechAnalyser:
    """Call with consecutive pieces of one sound. How it is cut makes no difference."""

    def __init__(self) -> None:
        self._windower = sound_windower()
        self._memory = new_memory()
        self._detector = _detector()

    @property
    def lag_s(self) -> float:
        """How much sound has come in since the end of the last frame's `samples`."""
        return (self._windower.held - (WINDOW - HOP) // 2) / RATE_HZ

    def grade(self, log_bands: Array) -> Array:
        """The quality of consecutive frames, whatever their level."""
        return _grades(log_bands, self._memory, self._detector.weights, self._detector.scales)

    def __call__(self, samples: Array) -> SoundFrames:
        windows = self._windower(samples)
        spectra = power_spectra(windows)
        found = _analysed(
            windows, spectra, mel_filters(BANDS), self._memory, self._detector.weights, self._detector.scales
        )
        middle = windows[:, (WINDOW - HOP) // 2 : (WINDOW + HOP) // 2]
        return SoundFrames(middle, spectra, *found)
