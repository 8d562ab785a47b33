"""The paper's mean normalisation and short-time Gaussianisation, over the frames so far and never later ones."""

from statistics import NormalDist

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.jit import kernel

_QUANTILES = np.array([NormalDist().inv_cdf((n + 0.5) / 1001) for n in range(1001)], np.float32)


@kernel
def _normalised(frames: Array, raw: Array, centred: Array, seen: int) -> Array:
    out = np.empty(frames.shape, np.float32)
    for n in range(len(frames)):
        place, count = (seen + n) % raw.shape[1], min(seen + n + 1, raw.shape[1])
        for d in range(frames.shape[1]):
            raw[d, place] = frames[n, d]
            centred[d, place] = frames[n, d] - raw[d, :count].mean()
            value, rank = centred[d, place], 0  # Read back in single precision, so that it ties with itself.
            for i in range(count):
                rank += int(centred[d, i] < value) + int(centred[d, i] <= value)
            out[n, d] = _QUANTILES[round(1000 * rank / (2 * count))]
    return out


class Gaussianiser:
    """Takes off each feature's mean over the last `window` frames, then maps its rank there to a normal value."""

    def __init__(self, size: int, window: int) -> None:
        self._raw, self._centred = np.zeros((2, size, window), np.float32)
        self._seen = 0

    def __call__(self, frames: Array) -> Array:
        out = _normalised(np.ascontiguousarray(frames, np.float32), self._raw, self._centred, self._seen)
        self._seen += len(frames)
        return out
