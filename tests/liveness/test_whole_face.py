"""A jaw and eyes that are part of the speaking face."""

import cv2
import numpy as np
import pytest

from streamauth.liveness import whole_face
from streamauth.liveness.mouth_motion import CHIN, COLUMNS, LOWER_LIP, ROWS
from streamauth.liveness.whole_face import LEAST_EYE_MOTION_PX, EyeTrack, jaw_follows

POSE = np.array([[50.0, 0, 60], [0, 50, 45]])


@pytest.mark.parametrize(
    ("lip_px", "chin_px", "follows"), [(2, 0.52, True), (2, 0.48, False), (2, -2, False), (0, 0, False)]
)
def test_the_chin_must_go_with_the_lip(lip_px, chin_px, follows):
    positions, wave = np.zeros((50, len(ROWS), len(COLUMNS), 4)), np.sin(np.arange(50))[:, None, None]
    positions[LOWER_LIP], positions[CHIN] = lip_px * wave, chin_px * wave
    assert jaw_follows(positions) is follows


def watched(left_px=0.0, right_px=0.0, frames=24):
    """A texture that sways, tilts and flickers in noise, while the places of the eyes move by so much."""
    rng, track, (y, x) = np.random.default_rng(0), EyeTrack(), np.indices((90, 120), np.float32)
    texture = 128 + 250 * cv2.GaussianBlur(rng.normal(size=x.shape).astype(np.float32), (0, 0), 2)
    left, right = (np.exp(-((x - centre) ** 2 + (y - 43) ** 2) / 50) for centre in (35, 85))
    for time_s in np.arange(frames) / 12:
        sway, wave = float(np.sin(3 * time_s)), float(np.sin(5 * time_s))
        columns = x + 0.6 * sway + 0.01 * sway * (y - 45) + 1e-4 * wave * (x - 60) ** 2
        rows = y + 0.5 * wave + 0.01 * wave * (x - 60) + wave * (left_px * left + right_px * right)
        picture = cv2.remap(texture, columns, rows, cv2.INTER_CUBIC) * (1 + 0.1 * sway) + rng.normal(0, 3, x.shape)
        track.add(time_s, picture.clip(0, 255).astype(np.uint8), POSE)
    return track


def test_half_a_pixel_in_both_eyes_is_life_and_a_moving_picture_is_not():
    assert watched(0.5, 0.5).are_alive(0, 2)
    assert not watched().are_alive(0, 2)


def test_something_that_moves_on_one_side_is_not():
    assert not watched(1, 0).are_alive(0, 2)


@pytest.mark.parametrize(("start_s", "end_s", "is_alive"), [(0, 5 / 12, True), (0.01, 5 / 12, False), (3, 4, False)])
def test_only_enough_views_from_the_time_asked_for_count(monkeypatch, start_s, end_s, is_alive):
    monkeypatch.setattr(whole_face, "shared_motion", lambda *_: (1, 0))
    assert watched().are_alive(start_s, end_s) is is_alive


@pytest.mark.parametrize(
    ("shared", "noise", "eyes_px", "is_alive"),
    [
        (1, 0.45, 80, True),
        (0.99, 0, 80, False),
        (1, 0.46, 80, False),
        (4, 1.2, 22.5, True),
        (3.99, 0, 22.5, False),
        (4, 1.22, 22.5, False),
    ],
)
def test_the_motion_must_stand_clear_of_noise_and_coarse_pixels(monkeypatch, shared, noise, eyes_px, is_alive):
    monkeypatch.setattr(whole_face, "shared_motion", lambda *_: np.multiply((shared, noise), LEAST_EYE_MOTION_PX))
    track = watched(frames=6)
    track._sizes_px = [eyes_px] * 6
    assert track.are_alive(0, 2) == is_alive
