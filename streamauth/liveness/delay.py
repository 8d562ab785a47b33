"""How far the picture lags the sound: what is expected, the search around it, and what an enrolment shows."""

from dataclasses import dataclass

import numpy as np

from streamauth.audio.spectrum import HOP_S, WINDOW
from streamauth.core.arrays import RATE_HZ, Array
from streamauth.core.assets import model
from streamauth.liveness.acoustics import STEP_S
from streamauth.liveness.lips import agreement, free_speech, paired
from streamauth.liveness.mouth_motion import MouthTrack
from streamauth.streams.sample import Sample
from streamauth.vision.face import MOUTH

MOST_DELAY_S = 0.5
DELAYS_S = np.arange(-MOST_DELAY_S, MOST_DELAY_S + STEP_S / 2, STEP_S).round(2)
NEAR_S = 0.05
_FAR_COST, _GUESSED_COST = 0.04, 0.02
_USUAL_MIDDLE = np.array([0, 1.15])
_MOST_MOUTHS, _LEAST_MOUTHS, _LEAST_LEARNED = 350, 40, 0.2


@dataclass(frozen=True)
class Delay:
    seconds: float = 0.0
    is_measured: bool = False

    def costs(self) -> Array:
        """What each of `DELAYS_S` takes off the agreement. The more are tried, the more chances dubbed video has."""
        near = 0 if self.is_measured else _GUESSED_COST
        return np.interp(np.abs(DELAYS_S - self.seconds), [NEAR_S, 3 * NEAR_S], [near, _FAR_COST])

    def search(self, agreements: Array) -> tuple[float, float]:
        """From the agreement at each of `DELAYS_S`: the best, less its cost, and its delay."""
        scores = agreements - self.costs()
        return float(scores.max()), float(DELAYS_S[scores.argmax()])

    def followed(self, seen_s: float) -> "Delay":
        """A small difference is mostly the error of one measurement, and a large one is a change."""
        is_same = self.is_measured and abs(seen_s - self.seconds) <= 2 * NEAR_S
        return Delay(round(self.seconds + (seen_s - self.seconds) * (0.3 if is_same else 1), 3), True)


def delay_in(sample: Sample) -> float | None:
    """From whatever was said at an enrolment. None if its mouths and its speech do not tell."""
    places, firsts = np.unique(sample.mouth_places, return_index=True)
    places, firsts = places[:_MOST_MOUTHS], firsts[:_MOST_MOUTHS]
    if len(places) < _LEAST_MOUTHS:
        return None
    # A mouth's place counts the sound up to the frame before its own, less the half window that was not analysed yet.
    times_s, track = (places + np.percentile(np.diff(places), 25)) * HOP_S + WINDOW / 2 / RATE_HZ, MouthTrack()
    for time_s, mouth in zip(times_s, sample.mouths[firsts], strict=True):
        track.add(time_s, mouth, MOUTH.pose, _USUAL_MIDDLE)
    if (speech := free_speech(sample.speech[: round(times_s[-1] * RATE_HZ)])).spoken_s < 1:
        return None
    agreements = agreement(paired(track, speech), model("lips"), DELAYS_S)
    return float(DELAYS_S[agreements.argmax()]) if agreements.max() >= _LEAST_LEARNED else None
