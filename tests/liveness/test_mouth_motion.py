"""Motion of the lower face, against the nose."""

import cv2
import numpy as np
import pytest

from streamauth.liveness.mouth_motion import CHIN, LOWER_LIP, MouthTrack

POSE = np.array([[40.0, 0, 60], [0, 40, 10]])
TIMES_S = np.arange(25) / 25


def lip_and_chin_px(jaw_px, head_px, shadow=1.0):
    """How widely they seem to move, when a texture moves below the mouth and as a whole by so much."""
    track, (y, x) = MouthTrack(), np.indices((120, 120), np.float32)
    texture = 128 + 250 * cv2.GaussianBlur(np.random.default_rng(0).normal(size=x.shape).astype(np.float32), (0, 0), 2)
    for time_s in TIMES_S:
        rows = y - float(np.sin(25 * time_s)) * (head_px + jaw_px * (y > 54).astype(np.float32))
        picture = cv2.remap(texture, x, rows, cv2.INTER_CUBIC) * np.where(x < 60, shadow, 1)
        track.add(time_s, picture.clip(0, 255).astype(np.uint8), POSE, np.array([0, 1.15]))
    positions = track.positions(np.arange(0, 1, 0.02))
    return [float(positions[part].mean((1, 2)).std() * 2**0.5) for part in (LOWER_LIP, CHIN)]


@pytest.mark.parametrize("shadow", [1, 0.25])
def test_the_jaw_s_motion_is_measured_in_any_light(shadow):
    assert lip_and_chin_px(1, 1, shadow) == pytest.approx([0.8, 0.8], abs=0.25)


def test_moving_the_whole_picture_counts_for_nothing():
    assert max(lip_and_chin_px(0, 2)) < 0.1
