"""Two channels to one."""

import numpy as np

from streamauth.core.arrays import Array

_KEEP = 0.98


class Mixer:
    """Call with consecutive blocks (n, channels) for the mean of the first and last channel.

    A balanced microphone in a stereo socket gives opposite channels, which would cancel. One is then turned over.
    """

    def __init__(self) -> None:
        self._sum = self._difference = 0.0

    def __call__(self, block: Array) -> Array:
        both, apart = (block[:, 0] + block[:, -1]) / 2, (block[:, 0] - block[:, -1]) / 2
        if block.shape[1] > 1 and len(block):
            self._sum, self._difference = (
                _KEEP * before + float(np.var(now)) for before, now in ((self._sum, both), (self._difference, apart))
            )
        return apart if self._difference > 4 * self._sum else both
