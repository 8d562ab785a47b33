"""What an enrolment shows of how this person's mouth moves, and of the camera's delay."""

from typing import NamedTuple

import numpy as np

from streamauth.audio.spectrum import HOP_S, WINDOW
from streamauth.core.arrays import RATE_HZ, Arrays
from streamauth.core.assets import model
from streamauth.liveness.delay import DELAYS_S
from streamauth.liveness.lip_model import general_model, own_model
from streamauth.liveness.lips import agreement, free_speech, paired
from streamauth.liveness.mouth_motion import MouthTrack
from streamauth.streams.sample import MOST_MOUTHS, Sample

LEAST_OWN_SPEECH_S = 4.0
_LEAST_MOUTHS, _LEAST_LEARNED = 40, 0.2


class OwnLips(NamedTuple):
    delay_s: float | None = None
    model: Arrays | None = None


def lips_in(sample: Sample) -> OwnLips:
    """From whatever was said. Each is None if the sample's mouths and its speech do not tell."""
    places, firsts = (each[-MOST_MOUTHS:] for each in np.unique(sample.mouth_places, return_index=True))
    if len(places) < _LEAST_MOUTHS:
        return OwnLips()
    # A mouth's place counts the sound up to the frame before its own, less the half window that was not analysed yet.
    times_s = (places + np.percentile(np.diff(places), 25)) * HOP_S + WINDOW / 2 / RATE_HZ
    start, end = (round(time_s * RATE_HZ) for time_s in times_s[[0, -1]])
    if end > len(sample.speech) + RATE_HZ or (speech := free_speech(sample.speech[start:end])).spoken_s < 1:
        return OwnLips()
    pairing = paired(MouthTrack.of_mouths(times_s - times_s[0], sample.mouths[firsts]), speech)
    agreements = agreement(pairing, general_model(), DELAYS_S)
    if not agreements.max() >= _LEAST_LEARNED:
        return OwnLips()
    delay_s = float(DELAYS_S[agreements.argmax()])
    is_enough = speech.spoken_s >= LEAST_OWN_SPEECH_S
    return OwnLips(delay_s, own_model(pairing.moments(delay_s), model("lips")) if is_enough else None)
