"""The agreement of a mouth with speech."""

import numpy as np
import pytest
from support.speech import speech_of

from streamauth.liveness.delay import DELAYS_S
from streamauth.liveness.lips import LEAST_AGREEMENT, LEAST_MOTION_PX, agreement, lips_moving, paired
from streamauth.liveness.mouth_motion import COLUMNS, ROWS, MouthTrack

SPEECH = speech_of("five one four nine two seven")
TIMES_S = np.arange(0, 8, 0.02)
# It pairs the mouth's mean position with the open shape.
MODEL = {"mouth": np.ones((len(ROWS) * len(COLUMNS) * 6, 1)), "shapes": np.eye(48)[:, [20]], "weights": np.ones(1)}


def track_of(openings):
    track = MouthTrack()
    track.times_s = TIMES_S.tolist()
    track._sums = openings[:, None, None, None] * np.ones((len(ROWS), len(COLUMNS), 3), np.float32)
    return track


def openings_of(speech, delay_s=0.0):
    """Open for anything but silence and a consonant."""
    is_open = np.isin(speech.phones.argmax(1) - 1, [0, 1, 2, 3, 4, 5, 10, 12])
    return np.interp(TIMES_S - delay_s, speech.times_s, 2.0 * is_open)


def agreements(openings):
    return agreement(paired(track_of(openings), SPEECH), MODEL, DELAYS_S)


@pytest.mark.parametrize("delay_s", [-0.3, 0, 0.24])
def test_it_peaks_at_the_delay(delay_s):
    found = agreements(openings_of(SPEECH, delay_s))
    assert (DELAYS_S[found.argmax()], found.max() > 1) == (delay_s, True)


def test_a_mouth_that_does_the_opposite_disagrees():
    assert agreements(-openings_of(SPEECH))[DELAYS_S == 0] < -LEAST_AGREEMENT


def test_motion_too_small_to_be_speech_counts_for_nothing():
    openings = openings_of(SPEECH)
    assert not agreements(openings * LEAST_MOTION_PX).any()
    assert agreements(openings * 3 * LEAST_MOTION_PX).max() == pytest.approx(agreements(openings).max(), rel=0.01)


@pytest.mark.parametrize("side", [-1, 1])
def test_the_worst_half_counts_extra(side):
    is_wrong = side * (TIMES_S - np.mean(SPEECH.span_s) + 0.05) > 0
    assert agreements(openings_of(SPEECH) * np.where(is_wrong, -1, 1))[DELAYS_S == 0] < -0.3


def test_longer_speech_counts_for_more_and_longer_pauses_do_not():
    still = track_of(0 * TIMES_S)
    assert paired(still, speech_of("five _ _ _ one")).spoken_s == paired(still, speech_of("five one")).spoken_s == 0.72
    pairing = paired(track_of(openings_of(SPEECH)), SPEECH)
    short, long, endless = (agreement(pairing._replace(spoken_s=s), MODEL, DELAYS_S).max() for s in (1, 3, 99))
    assert short < long < endless < 2 * short


def test_the_lips_tell_when_the_person_speaks():
    start_s, end_s = SPEECH.span_s
    is_moving = lips_moving(track_of(openings_of(SPEECH)), TIMES_S)
    assert is_moving[(start_s < TIMES_S) & (end_s > TIMES_S)].all()
    assert not is_moving[(start_s - 0.6 > TIMES_S) | (end_s + 0.6 < TIMES_S)].any()
    assert not lips_moving(track_of(0.025 * openings_of(SPEECH)), TIMES_S).any()
