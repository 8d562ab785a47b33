"""Sound to 10 ms frames, each marked as speech or not and graded for noise."""

from dataclasses import dataclass

import numpy as np

from streamauth.arrays import RATE_HZ, Array
from streamauth.assets import model
from streamauth.features.linear import Network
from streamauth.features.spectrum import BANDS, HOP, WINDOW, mel_power, power_spectra, sound_windower
from streamauth.jit import kernel

SILENCE_DB = -66.0
"""Nothing quieter than this, relative to full scale, is ever speech."""
_GROUPS = 16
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


def new_memory() -> Array:
    """The state of `cues`: three running means, the noise floor, the peak, and whether any frame was seen."""
    return np.zeros((6, _GROUPS), np.float32)


@kernel
def cues(log_bands: Array, memory: Array) -> Array:
    """What the detector sees of each frame: its spectral shape, and how it differs from the sound before it."""
    out = np.empty((len(log_bands), BANDS + 5 * _GROUPS), np.float32)
    for n in range(len(log_bands)):
        out[n, :BANDS] = (log_bands[n] - log_bands[n].mean()) * np.float32(0.4)
        for g in range(_GROUPS):
            level = log_bands[n, 4 * g : 4 * g + 4].mean()
            if memory[5, g] == 0 or level > memory[4, g] + 16:  # The start, or the end of digital silence.
                memory[:5, g], memory[5, g] = level, 1
            for m in range(5):
                out[n, BANDS + m * _GROUPS + g] = min(max(level - memory[m, g], -12), 12) * np.float32(0.3)
            for m in range(3):
                memory[m, g] += _MEMORY_RATES[m] * (level - memory[m, g])
            memory[3, g] = min(memory[0, g], memory[3, g] + 0.005 * (1 + memory[0, g] - memory[3, g]))
            memory[4, g] = max(memory[0, g], memory[4, g] - 0.01)
    return out


@kernel
def _grades(outputs: Array) -> Array:
    quality = np.zeros(len(outputs), np.float32)
    for n in range(len(outputs)):
        if outputs[n, 0] > 0:
            quality[n] = max(1 / (1 + np.exp(-outputs[n, 1])), 0.05)
    return quality


@kernel
def _gated(quality: Array, windows: Array) -> tuple[Array, Array, Array]:
    level_db = np.empty(len(windows), np.float32)
    for n in range(len(windows)):
        level_db[n] = 10 * np.log10(windows[n].var() + 1e-12)
    quality = quality * (level_db > SILENCE_DB)
    return level_db, quality > 0, quality


class SpeechAnalyser:
    """Call with consecutive pieces of one sound. How it is cut makes no difference."""

    def __init__(self) -> None:
        self._windower = sound_windower()
        self._memory = new_memory()
        self._detector = Network(model("speech"), "detector")

    @property
    def lag_s(self) -> float:
        """How much sound has come in since the end of the last frame's `samples`."""
        return (self._windower.held - (WINDOW - HOP) // 2) / RATE_HZ

    def grade(self, log_bands: Array) -> Array:
        """The quality of consecutive frames, whatever their level."""
        return _grades(self._detector(cues(log_bands, self._memory)))

    def __call__(self, samples: Array) -> SoundFrames:
        windows = self._windower(samples)
        spectra = power_spectra(windows)
        log_bands = np.log(mel_power(spectra))
        middle = windows[:, (WINDOW - HOP) // 2 : (WINDOW + HOP) // 2]
        return SoundFrames(middle, spectra, log_bands, *_gated(self.grade(log_bands), windows))
