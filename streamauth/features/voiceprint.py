"""The voice stream's frames: every 40 ms, four cepstral vectors and a small network's embedding."""

from typing import NamedTuple

import numpy as np

from streamauth.arrays import Array, Windower
from streamauth.features.linear import Network, affine, scaled
from streamauth.features.spectrum import BANDS, HOP_S, cosines
from streamauth.jit import kernel

CONTEXT, STRIDE = 17, 4
FRAME_S = STRIDE * HOP_S
_CONTEXT_BEFORE = 7
MIDDLE = slice(_CONTEXT_BEFORE, _CONTEXT_BEFORE + STRIDE)
"""The 10 ms frames of a window that it stands for. The rest is context."""
LAYER_SPANS = ((5, 2), (3, 2), (3, 1), (1, 1))
"""Per hidden layer of the network, how many outputs of the layer before it joins, and how far it then steps."""
CEPSTRA, SLOPES = 48, 40


class Spoken(NamedTuple):
    """Windows that hold speech."""

    windows: Array
    """(n, CONTEXT, bands) log mel power."""
    quality: Array
    """(n, STRIDE), of the middle frames."""
    cepstra: Array
    """(n * STRIDE, CEPSTRA + SLOPES): their MFCCs, then the slopes of loudness and of the first MFCCs."""


@kernel
def _cepstral_vectors(windows: Array, transform: Array) -> Array:
    out = np.empty((len(windows) * STRIDE, CEPSTRA + SLOPES), np.float32)
    for n in range(len(windows)):
        # A slope reaches two frames each way.
        log_bands = windows[n, _CONTEXT_BEFORE - 2 : _CONTEXT_BEFORE + STRIDE + 2]
        static = affine(log_bands, transform)
        for g in range(STRIDE):
            row = out[n * STRIDE + g]
            for d in range(CEPSTRA):
                row[d] = static[g + 2, d]
            row[CEPSTRA] = (log_bands[g + 4].sum() - log_bands[g].sum()) / 8
            for d in range(SLOPES - 1):
                row[CEPSTRA + 1 + d] = static[g + 4, d] - static[g, d]
    return out


@kernel
def network_inputs(log_bands: Array) -> Array:
    """(n, frames, bands) to (n, frames, bands + 1): spectral shape and the change in level, but not the level."""
    count, frames, bands = log_bands.shape
    out = np.empty((count, frames, bands + 1), np.float32)
    for n in range(count):
        before = log_bands[n, 0].mean()
        for t in range(frames):
            level = log_bands[n, t].mean()
            for b in range(bands):
                out[n, t, b] = (log_bands[n, t, b] - level) * np.float32(0.4)
            out[n, t, bands] = min(max(level - before, -3), 3)
            before = level
    return out


@kernel
def _joined(values: Array, span: int, step: int) -> Array:
    count, frames, size = values.shape
    places = (frames - span) // step + 1
    out = np.empty((count * places, span * size), np.float32)
    for n in range(count):
        flat = values[n].reshape(-1)
        for place in range(places):
            row, start = out[n * places + place], place * step * size
            for i in range(span * size):
                row[i] = flat[start + i]
    return out


@kernel
def _delayed(log_bands: Array, weights: tuple[Array, ...], scales: tuple[Array, ...]) -> Array:
    values = network_inputs(log_bands)
    for n, (span, step) in enumerate(LAYER_SPANS):
        rows = scaled(_joined(values, span, step), weights[n], scales[n], 0.0)
        values = rows.reshape(len(log_bands), -1, rows.shape[1])
    return scaled(rows, weights[-1], scales[-1], -np.inf)


def embeddings(log_bands: Array, model: Network) -> Array:
    """(n, CONTEXT, bands) to (n, size), by a time-delay network. The mean over an utterance tells speakers apart."""
    return _delayed(log_bands, model.weights, model.scales)


class SpeechWindows:
    """Call with consecutive frames for the windows that they complete, if any holds speech."""

    def __init__(self) -> None:
        self._bands, self._quality = Windower(CONTEXT, STRIDE), Windower(CONTEXT, STRIDE)

    def __call__(self, log_bands: Array, quality: Array) -> Spoken | None:
        windows, quality = self._bands(log_bands), self._quality(quality)[:, MIDDLE]
        has_speech = quality.any(axis=1)
        if not has_speech.any():
            return None
        windows = windows[has_speech]
        return Spoken(
            windows, np.ascontiguousarray(quality[has_speech]), _cepstral_vectors(windows, cosines(BANDS, CEPSTRA))
        )
