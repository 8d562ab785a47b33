"""Mutual voice signatures: the MIA paper's section 4."""

import numpy as np

from streamauth.audio.speech import SoundFrames
from streamauth.core.arrays import RATE_HZ, Array, Windower
from streamauth.numerics.mia import mia

POINTS = 128
WIDE_HZ, TELEPHONE_HZ = (60, 7612), (200, 3528)
"""Each spans a whole number of one-hertz bins per point."""
_PITCH_LAGS = slice(RATE_HZ // 400, RATE_HZ // 70)
# Nearly rectangular, with exponential tails.
_WINDOW = -np.expm1(-np.minimum(np.arange(RATE_HZ), np.arange(RATE_HZ)[::-1]) / 160)
# Undoes the pre-emphasis, and keeps the band in which harmonics are clearest.
_PITCH_BAND = np.where(np.arange(257) < 64, 1 / (np.arange(257) + 8), 0).astype(np.float32)


def voiced_speech(sound: SoundFrames) -> Array:
    """The samples of the speech frames that have a pitch, end to end."""
    correlation = np.fft.irfft(sound.spectra[sound.is_speech] * _PITCH_BAND)
    return sound.samples[sound.is_speech][correlation[:, _PITCH_LAGS].max(1) > 0.35 * correlation[:, 0]].ravel()


def second_windower(overlap: float = 0.0) -> Windower:
    """Cuts voiced speech into the one-second windows that `log_spectra` takes."""
    return Windower(RATE_HZ, round(RATE_HZ * (1 - overlap)))


def log_spectra(seconds: Array, band_hz: tuple[int, int] = WIDE_HZ) -> Array:
    """(n, 16000) to centred log magnitudes, one per hertz."""
    spectra = np.log(np.abs(np.fft.rfft(seconds * _WINDOW))[:, band_hz[0] : band_hz[1]] + 1e-7)
    return spectra - spectra.mean(1, keepdims=True)


def voice_signature(spectra: Array, ridge: float = 0.0) -> Array:
    """What the `log_spectra` have in common, averaged down to 128 points. The mean signature is still in it."""
    return mia(spectra, ridge).reshape(POINTS, -1).sum(1).astype(np.float32) / np.sqrt(spectra.shape[1] / POINTS)
