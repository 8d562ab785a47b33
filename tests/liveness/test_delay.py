"""Searching for the camera's delay, and following it."""

import numpy as np
import pytest

from streamauth.liveness.delay import DELAYS_S, Delay


def peaks(*pairs):
    return sum(height * np.isclose(DELAYS_S, delay_s) for delay_s, height in pairs)


def test_the_range_is_bounded():
    assert (DELAYS_S.min(), DELAYS_S.max()) == (-0.5, 0.5)


def test_only_a_measured_delay_is_free():
    known, guessed = Delay(0.2, is_measured=True), Delay(0.2)
    assert known.search(peaks((0.24, 0.5))) == (0.5, 0.24)
    far, near = guessed.search(peaks((-0.2, 0.5))), guessed.search(peaks((0.24, 0.5)))
    assert known.search(peaks((-0.2, 0.5))) == far
    assert far[0] < near[0] < 0.5


def test_of_two_like_peaks_the_expected_one_wins():
    assert Delay(0.2, True).search(peaks((0.2, 0.5), (0, 0.52)))[1] == 0.2
    assert Delay(0.2, True).search(peaks((0.2, 0.3), (0, 0.52)))[1] == 0


@pytest.mark.parametrize(
    ("before", "seen_s", "after_s"),
    [(Delay(0.06), 0.1, 0.1), (Delay(0.1, True), 0.2, 0.13), (Delay(0.1, True), -0.02, -0.02)],
)
def test_it_follows_small_differences_slowly_and_large_ones_at_once(before, seen_s, after_s):
    assert before.followed(seen_s) == Delay(after_s, True)
