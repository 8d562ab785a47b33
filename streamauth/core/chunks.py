"""What sources hand to the engine. All times are seconds on the source's one clock."""

from collections.abc import Sequence
from dataclasses import dataclass

from streamauth.core.arrays import RATE_HZ, Array


@dataclass(frozen=True, slots=True)
class Picture:
    time_s: float
    pixels: Array
    """(rows, columns, 3) bytes, in blue, green, red order."""
    is_cropped: bool = False
    """Whether the picture is known to be one face and little else."""


@dataclass(frozen=True, slots=True)
class Sound:
    start_s: float
    samples: Array
    """Mono float32 at 16 kHz, with full scale at 1."""

    @property
    def end_s(self) -> float:
        return self.start_s + len(self.samples) / RATE_HZ


@dataclass(frozen=True, slots=True)
class Batch:
    """Everything captured since the last batch, up to `now_s`. An empty batch only moves time on."""

    now_s: float
    pictures: Sequence[Picture] = ()
    sounds: Sequence[Sound] = ()
    fault: str = ""
    """Why a device is not delivering, if one is not. Nobody is accepted meanwhile."""
