"""The sound of a place: the spectrum of the quietest frames, between the words."""

import numpy as np

from streamauth.audio.spectrum import BANDS, cepstra
from streamauth.core.arrays import Array, Arrays, unit

SIZE = BANDS - 1
_RECENT_FRAMES, _QUIET_SHARE = 400, 0.15


def quiet_cepstra(log_bands: Array) -> Array:
    quietest = np.argsort(log_bands.sum(1), kind="stable")[: int(_QUIET_SHARE * len(log_bands)) + 1]
    return cepstra(log_bands[quietest].mean(0, keepdims=True), SIZE)[0]


def ambience(log_bands: Array, model: Arrays) -> Array:
    """A unit vector. Two recordings of one place have a cosine of about 0.6, and of two places about 0."""
    return unit((quiet_cepstra(log_bands) - model["ambience_mean"]) / model["ambience_spread"])


class RecentSound:
    def __init__(self) -> None:
        self.log_bands = np.empty((0, BANDS), np.float32)

    def add(self, log_bands: Array) -> None:
        self.log_bands = np.concatenate((self.log_bands, log_bands))[-_RECENT_FRAMES:]
