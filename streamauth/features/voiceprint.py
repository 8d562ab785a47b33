"""The voice stream's frames: every 40 ms, four cepstral vectors and a small network's embedding."""

from typing import NamedTuple

import numpy as np

from streamauth.arrays import Array, Windower
from streamauth.features.linear import Network, affine
from streamauth.features.spectrum import BANDS, HOP_S, cepstra
from streamauth.jit import kernel

CONTEXT, STRIDE = 17, 4
FRAME_S = STRIDE * HOP_S
MIDDLE = slice(7, 7 + STRIDE)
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
def _with_slopes(static: Array, log_bands: Array) -> Array:
    """A slope reaches two frames each way, so `static` has four more rows per window than come out."""
    out = np.empty((len(log_bands) * STRIDE, CEPSTRA + SLOPES), np.float32)
    for n in range(len(log_bands)):
        for g in range(STRIDE):
            row, at = out[n * STRIDE + g], n * (STRIDE + 4) + g + 2
            for d in range(CEPSTRA):
                row[d] = static[at, d]
            row[CEPSTRA] = (log_bands[n, g + 4].sum() - log_bands[n, g].sum()) / 8
            for d in range(SLOPES - 1):
                row[CEPSTRA + 1 + d] = static[at + 2, d] - static[at - 2, d]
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


def embeddings(log_bands: Array, model: Network) -> Array:
    """(n, CONTEXT, bands) to (n, size), by a time-delay network. The mean over an utterance tells speakers apart."""
    values = network_inputs(log_bands)
    for (span, step), layer in zip(LAYER_SPANS, model.layers, strict=False):
        values = np.maximum(affine(_joined(values, span, step), layer), 0).reshape(len(log_bands), -1, len(layer))
    return affine(values[:, 0], model.layers[-1])


class SpeechWindows:
    """Call with consecutive frames for the windows that they complete, if any holds speech."""

    def __init__(self) -> None:
        self._bands, self._quality = Windower(CONTEXT, STRIDE), Windower(CONTEXT, STRIDE)

    def __call__(self, log_bands: Array, quality: Array) -> Spoken | None:
        windows, quality = self._bands(log_bands), self._quality(quality)[:, MIDDLE]
        if not np.count_nonzero(quality):
            return None
        has_speech = quality.any(axis=1)
        windows = windows[has_speech]
        middle = windows[:, MIDDLE.start - 2 : MIDDLE.stop + 2].copy()
        return Spoken(windows, quality[has_speech], _with_slopes(cepstra(middle.reshape(-1, BANDS), CEPSTRA), middle))
