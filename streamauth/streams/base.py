"""What a stream is: one way to score a face or a voice."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from streamauth.core.arrays import Array, Arrays
from streamauth.streams.calibration import Calibration
from streamauth.streams.moment import Moment
from streamauth.streams.sample import Sample
from streamauth.vision.face import Face
from streamauth.vision.monitor import SLOWEST_KEYS_S

Modality = Literal["face", "voice", "both"]


class Frames(NamedTuple):
    features: Array
    """(n, d) float32."""
    quality: Array
    """(n,) float32, from 0 to 1."""
    seconds: float
    """The time that each frame stands for."""


Reader = Callable[[Moment], Frames | None]


@dataclass(frozen=True)
class Scorer:
    """A stream, set up for some people."""

    score: Callable[[Array], Array]
    """Features (n, d) to scores (n, people + cohort). Higher is a better match, and no column depends on another."""
    means: Array | None = None
    """(people or 1, k, c): a mixture's means, of which coverage then also asks how many the first c features reach."""
    variance: float = 1.0
    """How far, squared and per feature, a frame may lie from a point that it covers."""
    shares: Array | None = None
    """(people or 1, k): each point's weight, summing to 1. Equal by default."""
    cohort: int = 0
    """How many extra columns score background people, against whom the others are standardised."""


class Stream(ABC):
    name: str
    modality: Modality
    version: str
    """Change it when templates change. Stored ones are then rebuilt from the enrolment samples."""
    delay_s: float = 0.0
    """How far the centre of a frame's window lies behind the newest input."""
    takes_blocks = False
    """Whether it can do with a few faces a second and with sound in blocks. If all streams can, that saves CPU."""
    calibration: Calibration | None = None
    """Without one, here or from ``streamauth calibrate``, a stream is shown but has no say."""

    @abstractmethod
    def reader(self) -> Reader:
        """A function, with any state of its own, that gives the frames that each moment completes."""

    @abstractmethod
    def enroll(self, sample: Sample) -> Arrays | None:
        """A person's template, or None if the sample holds too little."""

    @abstractmethod
    def scorer(self, templates: Sequence[Arrays]) -> Scorer: ...

    def portray(self, template: Arrays) -> Array | None:
        """A picture (rows, columns) or a curve (n,) of a template, which the window shows after an enrolment."""
        return None

    def invent(self, like: Arrays, count: int, rng: np.random.Generator) -> Iterator[Arrays] | None:
        """Templates of made-up people, shaped `like` a real one, for the benchmark's large galleries."""
        return None


class FaceStream(Stream):
    """A stream that describes one face at a time."""

    modality: Modality = "face"
    takes_blocks = True
    every_s = 0.125

    @abstractmethod
    def describe(self, face: Face) -> Array:
        """A vector of features."""

    def reader(self) -> Reader:
        last_s = -np.inf

        def read(moment: Moment) -> Frames | None:
            nonlocal last_s
            if moment.face is None or not moment.is_key or moment.time_s - last_s < self.every_s - 0.02:
                return None
            last_s = moment.time_s
            features = np.asarray(self.describe(moment.face), np.float32)[None]
            seconds = max(self.every_s, 2 * SLOWEST_KEYS_S * moment.is_steady)
            return Frames(features, np.full(1, moment.face.quality, np.float32), seconds)

        return read
