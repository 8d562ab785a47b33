"""Motion of the lower face, against the nose."""

import cv2
import numpy as np
import pytest

from streamauth.liveness.mouth_motion import CHIN, LOWER_LIP, MouthTrack
from streamauth.vision.geometry import moved
from streamauth.vision.tracker import shipped_aligner

LANDMARKS = moved(shipped_aligner().mean_shape, np.array([[40.0, 0, 60], [0, 40, 10]]))
TIMES_S = np.arange(25) / 25


def lip_and_chin_px(jaw_px, head_px, shadow=1.0, is_asked_often=False):
    """How widely they seem to move, when a texture moves below the mouth and as a whole by so much."""
    track, (y, x) = MouthTrack(), np.indices((120, 120), np.float32)
    texture = 128 + 500 * cv2.GaussianBlur(np.random.default_rng(0).normal(size=x.shape).astype(np.float32), (0, 0), 4)
    for time_s in TIMES_S:
        # The landmarks follow the head, but not exactly.
        rows = y - float(np.sin(25 * time_s)) * (head_px + jaw_px * (y > 54).astype(np.float32))
        picture = cv2.remap(texture, x, rows, cv2.INTER_CUBIC) * np.where(x < 60, shadow, 1)
        track.add(
            time_s,
            picture.clip(0, 255).astype(np.uint8),
            LANDMARKS + np.array([0, 0.75 * head_px * np.sin(25 * time_s)]),
        )
        if is_asked_often:
            track.positions(TIMES_S)
    positions = track.positions(np.arange(0, 1, 0.02))
    return [float(positions[part].mean((1, 2)).std() * 2**1.5) for part in (LOWER_LIP, CHIN)]


@pytest.mark.parametrize("shadow", [1, 0.25])
def test_the_jaw_s_motion_is_measured_in_any_light(shadow):
    assert lip_and_chin_px(1, 1, shadow) == pytest.approx([1, 1], abs=0.25)


def test_moving_the_whole_picture_counts_for_nothing():
    assert max(lip_and_chin_px(0, 2)) < 0.1


def test_it_does_not_matter_when_the_motion_is_worked_out():
    assert lip_and_chin_px(1, 1, is_asked_often=True) == pytest.approx(lip_and_chin_px(1, 1), rel=1e-4)
