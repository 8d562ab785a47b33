"""Short-time spectra, mel bands and cepstra."""

from functools import cache

import cv2
import numpy as np

from streamauth.core.arrays import RATE_HZ, Array, Windower
from streamauth.core.jit import kernel
from streamauth.numerics.linear import affine, with_bias

WINDOW = 512
HOP = 160
HOP_S = HOP / RATE_HZ
BANDS = 64
_TAPER = np.hamming(WINDOW).astype(np.float32)


@kernel
def _tapered(windows: Array) -> Array:
    out = np.empty((len(windows), WINDOW), np.float32)
    for n in range(len(out)):
        piece = windows[n]
        offset = np.float32(0.03) * piece.mean()
        for i in range(WINDOW):
            out[n, i] = (piece[i + 1] - np.float32(0.97) * piece[i] - offset) * _TAPER[i]
    return out


@kernel
def _powers(packed: Array) -> Array:
    """OpenCV packs a real spectrum as the first bin, then pairs of real and imaginary parts, then the last bin."""
    out = np.empty((len(packed), WINDOW // 2 + 1), np.float32)
    for n in range(len(out)):
        out[n, 0], out[n, -1] = packed[n, 0] ** 2, packed[n, -1] ** 2
        for i in range(WINDOW // 2 - 1):
            out[n, i + 1] = packed[n, 2 * i + 1] ** 2 + packed[n, 2 * i + 2] ** 2
    return out


def sound_windower() -> Windower:
    """Cuts sound into what `power_spectra` takes. Pre-emphasis needs the one extra sample."""
    return Windower(WINDOW + 1, HOP)


def power_spectra(windows: Array) -> Array:
    """(frames, 257) pre-emphasised power, without any constant offset."""
    tapered = _tapered(windows)
    return _powers(cv2.dft(tapered, flags=cv2.DFT_ROWS) if len(tapered) else tapered)


@cache
def mel_filters(bands: int) -> Array:
    """Triangular filters from 50 to 7600 Hz, in the layout that `affine` takes. The bias keeps the log finite."""
    edges = 700 * np.expm1(np.linspace(np.log1p(50 / 700), np.log1p(7600 / 700), bands + 2))[:, None]
    bins = np.fft.rfftfreq(WINDOW, 1 / RATE_HZ)
    rising, falling = (bins - edges[:-2]) / (edges[1:-1] - edges[:-2]), (edges[2:] - bins) / (edges[2:] - edges[1:-1])
    return with_bias(np.maximum(0, np.minimum(rising, falling)), 1e-10)


def mel_power(spectra: Array, bands: int = BANDS) -> Array:
    return affine(spectra, mel_filters(bands))


@cache
def cosines(bands: int, count: int) -> Array:
    """The transform of `cepstra`, in the layout that `affine` takes."""
    orders = np.arange(1, count + 1)[:, None]
    return with_bias(np.cos(np.pi * (np.arange(bands) + 0.5) * orders / bands) * np.sqrt(2 / bands))


def cepstra(log_bands: Array, count: int) -> Array:
    """MFCCs 1 to `count`. Without C0 they do not depend on loudness."""
    return affine(log_bands, cosines(log_bands.shape[1], count))
