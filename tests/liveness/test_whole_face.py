"""A jaw and eyes that are part of the speaking face."""

import cv2
import numpy as np
import pytest

from streamauth.liveness.mouth_motion import CHIN, COLUMNS, LOWER_LIP, ROWS
from streamauth.liveness.whole_face import LEAST_EYE_EVIDENCE, EyeTrack, jaw_follows

POSE = np.array([[50.0, 0, 60], [0, 50, 45]])


@pytest.mark.parametrize(
    ("lip_px", "chin_px", "follows"), [(2, 0.62, True), (2, 0.58, False), (2, -2, False), (0, 0, False)]
)
def test_the_chin_must_go_with_the_lip(lip_px, chin_px, follows):
    positions, wave = np.zeros((50, len(ROWS), len(COLUMNS), 3)), np.sin(np.arange(50))[:, None, None]
    positions[LOWER_LIP], positions[CHIN] = lip_px * wave, chin_px * wave
    assert jaw_follows(positions) is follows


def watched(left_px=0.0, right_px=0.0, frames=48, seed=0, spoil=lambda picture, _: picture):
    """A texture that sways, tilts and flickers in noise, while the places of the lids move by so much."""
    rng, track, (y, x) = np.random.default_rng(seed), EyeTrack(), np.indices((90, 120), np.float32)
    texture = 128 + 250 * cv2.GaussianBlur(rng.normal(size=x.shape).astype(np.float32), (0, 0), 2)
    left, right = (np.exp(-((x - centre) ** 2 + (y - 42) ** 2) / 50) for centre in (35, 85))
    for time_s in np.arange(frames) / 16:
        sway, wave = float(np.sin(3 * time_s)), float(np.sin(5 * time_s))
        columns = x + 0.6 * sway + 0.01 * sway * (y - 45)
        rows = y + 0.5 * wave + 0.01 * wave * (x - 60) + wave * (left_px * left + right_px * right)
        picture = spoil(cv2.remap(texture, columns, rows, cv2.INTER_CUBIC) * (1 + 0.1 * sway), time_s)
        track.add(time_s, (picture + rng.normal(0, 3, x.shape)).clip(0, 255).astype(np.uint8), POSE)
    return track


def is_alive(track, start_s=0, end_s=3):
    return track.evidence(start_s, end_s) >= LEAST_EYE_EVIDENCE


def under_a_shadow(picture, time_s):
    """Its edge wanders across the nose."""
    return picture * (0.2 + 0.8 / (1 + np.exp((60 + 6 * np.sin(2 * time_s) - np.arange(120)) / 4)))


def in_coarse_blocks(picture, _):
    return cv2.imdecode(cv2.imencode(".jpg", picture.clip(0, 255).astype(np.uint8), [1, 12])[1], 0)


@pytest.mark.parametrize("spoil", [lambda picture, _: picture, under_a_shadow, in_coarse_blocks])
def test_a_pixel_in_both_lids_is_life_and_a_moving_picture_is_not(spoil):
    assert is_alive(watched(1, 1, spoil=spoil))
    assert not any(is_alive(watched(seed=seed, spoil=spoil)) for seed in range(4))


def test_something_that_moves_on_one_side_is_not():
    assert not is_alive(watched(1, 0))


def test_live_cheeks_right_under_still_eyes_are_not():
    def bare_cheeks(picture, time_s):
        return np.vstack([picture[:53], np.roll(picture[53:], round(2 * np.sin(7 * time_s)), 0)])

    assert not is_alive(watched(spoil=bare_cheeks))


def test_only_enough_views_from_the_time_asked_for_count():
    track = watched(1, 1)
    assert track.evidence(0, 5 / 16) > track.evidence(0.01, 5 / 16) == track.evidence(3, 4) == 0
