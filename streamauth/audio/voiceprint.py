"""The voice stream's frames: every 40 ms, four cepstral vectors and a small network's embedding."""

from typing import NamedTuple

import numpy as np

from streamauth.audio.spectrum import BANDS, HOP_S, cosines
from streamauth.core.arrays import Array
from streamauth.core.jit import kernel
from streamauth.numerics.convolution import Convolution
from streamauth.numerics.linear import affine, moments

CONTEXT, STRIDE, CONTEXT_BEFORE = 25, 4, 11
"""A window's 10 ms frames, how many of them it stands for, and how many come before those."""
FRAME_S = STRIDE * HOP_S
LAYERS = (
    Convolution(16, (5, 5), (2, 2), (0, 2)),
    Convolution(32, (3, 3), (2, 2), (0, 1)),
    Convolution(32, (3, 3), (1, 1), (0, 1)),
    Convolution(64, (3, 3), (1, 2), (0, 1)),
    Convolution(448, (1, 8), (1, 1), (0, 0)),
)
CEPSTRA, SLOPES = 36, 28
_PRIOR_FRAMES, _CHANNEL_KEEP = 8.0, 0.997


class Spoken(NamedTuple):
    """The windows of a stretch of sound that hold speech."""

    stretch: Array
    """(frames, bands, 2), as `without_channel` gives it."""
    chosen: Array
    """(n,): which windows those are. Window i starts at frame ``i * STRIDE``."""
    quality: Array
    """(n, STRIDE), of the frames that they stand for."""
    cepstra: Array
    """(n * STRIDE, CEPSTRA + SLOPES): their MFCCs, then the slopes of loudness and of the first MFCCs."""


def new_channel(usual: Array) -> Array:
    """The state of `without_channel`, from the `usual` shape of speech: that shape, its weight and the last level."""
    return np.append(usual, (_PRIOR_FRAMES, np.nan)).astype(np.float32)


@kernel
def without_channel(log_bands: Array, quality: Array, channel: Array) -> Array:
    """(n, bands) to (n, bands, 2): the spectral shape less that of the speech so far, and the change in level.

    A room and a microphone add much the same to every frame's log spectrum, so this takes most of both away.
    """
    out = np.empty((len(log_bands), BANDS, 2), np.float32)
    for n in range(len(out)):
        level, rate = np.float32(moments(log_bands[n])[0]), np.float32(0)
        change = np.float32(0) if np.isnan(channel[-1]) else min(max(level - channel[-1], -3), 3)
        channel[-1] = level
        if quality[n] > 0:
            channel[-2] = channel[-2] * _CHANNEL_KEEP + quality[n]
            rate = quality[n] / channel[-2]
        for b in range(BANDS):
            channel[b] += rate * (log_bands[n, b] - level - channel[b])
            out[n, b, 0], out[n, b, 1] = (log_bands[n, b] - level - channel[b]) * np.float32(0.4), change
    return out


@kernel
def _cepstral_vectors(stretch: Array, chosen: Array, transform: Array) -> Array:
    out = np.empty((len(chosen) * STRIDE, CEPSTRA + SLOPES), np.float32)
    for n in range(len(chosen)):
        start = chosen[n] * STRIDE + CONTEXT_BEFORE - 2  # A slope reaches two frames each way.
        static = affine(stretch[start : start + STRIDE + 4, :, 0].copy(), transform)
        for g in range(STRIDE):
            row = out[n * STRIDE + g]
            for d in range(CEPSTRA):
                row[d] = static[g + 2, d]
            row[CEPSTRA] = stretch[start + g + 1 : start + g + 5, 0, 1].sum()
            for d in range(SLOPES - 1):
                row[CEPSTRA + 1 + d] = static[g + 4, d] - static[g, d]
    return out


class SpeechWindows:
    """Call with consecutive frames for the windows that they complete, if any holds speech."""

    def __init__(self, usual: Array) -> None:
        self._channel = new_channel(usual)
        self._frames, self._quality = np.empty((0, BANDS, 2), np.float32), np.empty(0, np.float32)

    def __call__(self, log_bands: Array, quality: Array) -> Spoken | None:
        frames = np.concatenate((self._frames, without_channel(log_bands, quality, self._channel)))
        quality = np.concatenate((self._quality, quality))
        used = max((len(frames) - CONTEXT) // STRIDE + 1, 0) * STRIDE
        self._frames, self._quality = frames[used:], quality[used:]
        quality = quality[CONTEXT_BEFORE : CONTEXT_BEFORE + used].reshape(-1, STRIDE)
        chosen = np.flatnonzero(quality.any(axis=1))
        if not len(chosen):
            return None
        cepstra = _cepstral_vectors(frames, chosen, cosines(BANDS, CEPSTRA))
        stretch = frames[chosen[0] * STRIDE : chosen[-1] * STRIDE + CONTEXT]
        return Spoken(stretch, chosen - chosen[0], quality[chosen], cepstra)
