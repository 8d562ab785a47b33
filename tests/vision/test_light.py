"""Faces in uneven light, and tilted ones."""

import cv2
import numpy as np
import pytest
from support import frames

from streamauth import Authenticator
from streamauth.core.chunks import Picture
from streamauth.vision.monitor import FaceMonitor
from streamauth.vision.stillness import _contrast
from streamauth.vision.tracker import Tracker


@pytest.mark.parametrize("axis", [0, 1])
def test_a_shadow_over_half_the_face_does_not_hide_its_movement(axis):
    cells = np.random.default_rng(0).normal(150, 25, (12, 12)).clip(0, 255)
    shaded = cells * np.expand_dims(np.where(np.arange(12) < 6, 0.15, 1), axis)
    assert _contrast(cells.astype(np.uint8)) == pytest.approx(cells.std(), rel=0.01)
    assert _contrast(shaded.astype(np.uint8)) < 0.6 * shaded.std()


def test_a_half_shaded_face_is_not_frozen():
    monitor, shade = FaceMonitor(None), (0.15 + 0.85 / (1 + np.exp((320 - np.arange(640)) / 10)))[:, None]
    for n, frame in enumerate(frames("visit")[:60]):
        monitor.see(Picture(n / 30, (frame * shade).astype(np.uint8)), n / 30)
    assert monitor.has_moved


@pytest.mark.parametrize("degrees", [-30, 30])
def test_a_tilted_face_away_from_the_middle_is_found(degrees):
    move = cv2.getRotationMatrix2D((320, 240), degrees, 0.9)
    move[0, 2] += 150
    picture, tracker = cv2.warpAffine(frames("visit")[0], move, (640, 480)), Tracker()
    assert any(tracker(picture, n * 0.16) for n in range(4))


@pytest.mark.parametrize("gain", [1.0, 0.12])
def test_yunet_finds_a_lit_or_a_dim_face_before_a_dark_background(shared, gain):
    detector = Authenticator(models=str(shared / "models")).pipeline.detector
    picture = np.full((480, 640, 3), 6, np.uint8)
    face = cv2.resize(frames("visit")[0][60:420, 190:450], None, fx=0.7, fy=0.7)
    picture[100:352, 230:412] = face * gain
    assert Tracker(detector)._take_up(picture, detector(picture, 96, 480), 0.4)
