"""Talking clips made from a photo and some speech, as a source."""

from collections.abc import Callable, Generator
from dataclasses import dataclass

import numpy as np

from streamauth.core.arrays import RATE_HZ, Array
from streamauth.core.chunks import Batch, Picture, Sound


@dataclass(frozen=True)
class Clip:
    sound: Array
    draw: Callable[[float], Array]
    """The picture at a time."""
    rate_hz: int = 25

    def __iter__(self) -> Generator[Batch, None, None]:
        for n in range(len(self.sound) * self.rate_hz // RATE_HZ):
            time_s, start, end = n / self.rate_hz, n * RATE_HZ // self.rate_hz, (n + 1) * RATE_HZ // self.rate_hz
            sound = Sound(start / RATE_HZ, self.sound[start:end].astype(np.float32))
            yield Batch(time_s, [Picture(time_s, self.draw(time_s))], [sound])


def mouth_opening(sound: Array) -> Callable[[float], float]:
    """How far, in face units, a mouth that makes this sound is open at a time."""
    hop = RATE_HZ // 100
    loudness = np.diff(sound, prepend=0)[: len(sound) // hop * hop].reshape(-1, hop).std(1) ** 0.7
    smooth = np.convolve(loudness, np.hanning(11), "same")
    opening = 0.2 * np.clip(smooth / (np.percentile(smooth, 92) + 1e-9) - 0.1, 0, 1.1)
    return lambda time_s: float(np.interp(time_s * 100 + 2, np.arange(len(opening)), opening))
