"""Sound to the probability of each phone state, by a small time-delay network. It hears the loudest talker only."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from streamauth.audio.spectrum import HOP, HOP_S, WINDOW, mel_power, power_spectra
from streamauth.core.arrays import Array, Arrays
from streamauth.liveness.dictionary import STATES

BANDS, STACKED, STRIDE = 40, 5, 2
DILATIONS = (1, 1, 2, 3, 3)
STEP_S = STRIDE * HOP_S
_LOUDEST_FRAMES, _SPEECH_RANGE, _FLOOR = 30, 0.05, 2e-6


def spectra_of(sound: Array) -> Array:
    """One for each 10 ms of the sound, centred on it."""
    padded = np.pad(sound.astype(np.float32), ((WINDOW - HOP) // 2 + 1, (WINDOW - HOP) // 2))
    return power_spectra(np.ascontiguousarray(sliding_window_view(padded, WINDOW + 1)[::HOP]))


def normalised(bands: Array) -> Array:
    """Log band powers, less their mean over the loud frames. That takes off the microphone's gain and colour."""
    loudness = np.sqrt(bands).mean(1) ** 2
    peak = np.sort(loudness)[-_LOUDEST_FRAMES:].mean()
    logs = np.log(bands + _FLOOR * BANDS * peak)
    return (logs - logs[loudness >= _SPEECH_RANGE * peak].mean(0)) / 3


def _layer(rows: Array, table: Array, width: int, dilation: int = 1, stride: int = 1) -> Array:
    reach = dilation * (width // 2)
    padded = np.pad(rows, ((reach, reach), (0, 0)))
    stacked = np.hstack([padded[n * dilation : n * dilation + len(rows) : stride] for n in range(width)])
    return stacked @ table[:, :-1].T + table[:, -1]


def log_posteriors(spectra: Array, model: Arrays) -> Array:
    """(steps, states), with a step for every `STRIDE` spectra."""
    values = np.maximum(_layer(normalised(mel_power(spectra, BANDS)), model["input"], STACKED, stride=STRIDE), 0)
    for n, dilation in enumerate(DILATIONS):
        values = values + np.maximum(_layer(values, model[f"layer{n}"], 3, dilation), 0)
    odds = _layer(values, model["output"], 1)
    odds -= odds.max(1, keepdims=True)
    return odds - np.log(np.exp(odds).sum(1, keepdims=True))


def phones_of(log_odds: Array) -> Array:
    """From those of the states: (steps, phones + 1), the probability of silence and of each phone."""
    states = np.exp(log_odds - log_odds.max(1, keepdims=True))
    return np.add.reduceat(states, [0, *range(1, states.shape[1], STATES)], axis=1) / states.sum(1, keepdims=True)
