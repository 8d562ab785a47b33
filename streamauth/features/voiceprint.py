"""The voice stream's frames: every 40 ms, four cepstral vectors and a small network's embedding."""

import numpy as np

from streamauth.arrays import Array, Arrays, Windower
from streamauth.features.linear import Network, affine
from streamauth.features.spectrum import BANDS, HOP_S, cepstra
from streamauth.jit import kernel

CONTEXT, STRIDE = 17, 4
FRAME_S = STRIDE * HOP_S
MIDDLE = slice(7, 7 + STRIDE)
"""The 10 ms frames of a window that it stands for. The rest is context."""
LAYER_SPANS = ((5, 2), (3, 2), (3, 1), (1, 1))
"""Per hidden layer of the network, how many outputs of the layer before it joins, and how far it then steps."""
CEPSTRA, SLOPES = 48, 20
SIZE = CEPSTRA + SLOPES
"""The length of a cepstral vector: MFCCs, then the slopes of loudness and of the first MFCCs."""


def cepstral_vectors(log_bands: Array) -> Array:
    """(n, frames, bands) to (n, frames - 4, SIZE). The slopes use up two frames at each end."""
    count, frames, _ = log_bands.shape
    static = cepstra(log_bands.reshape(-1, BANDS), CEPSTRA).reshape(count, frames, CEPSTRA)
    moving = np.concatenate((log_bands.sum(2, keepdims=True) / 8, static[..., : SLOPES - 1]), axis=2)
    return np.concatenate((static[:, 2:-2], moving[:, 4:] - moving[:, :-4]), axis=2)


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
    """Call with consecutive frames for the windows that hold speech: (log bands, quality of the middle frames)."""

    def __init__(self) -> None:
        self._bands, self._quality = Windower(CONTEXT, STRIDE), Windower(CONTEXT, STRIDE)

    def __call__(self, log_bands: Array, quality: Array) -> tuple[Array, Array]:
        bands, quality = self._bands(log_bands), self._quality(quality)[:, MIDDLE]
        spoken = quality.any(axis=1)
        return bands[spoken], quality[spoken]


def middle_vectors(windows: Array, model: Arrays) -> Array:
    """The decorrelated cepstral vectors, (n * STRIDE, SIZE), of the frames that these windows stand for."""
    vectors = cepstral_vectors(windows[:, MIDDLE.start - 2 : MIDDLE.stop + 2])
    return affine(vectors.reshape(-1, SIZE), model["rotation"])
