"""Whether a face is seen where it was enrolled."""

import cv2
import numpy as np
import pytest
from support import frames

from streamauth.streams.sample import Sample, portrait_of
from streamauth.vision.backdrop import backdrop, likeness
from streamauth.vision.face import Face
from streamauth.vision.tracker import Tracker


@pytest.mark.parametrize(("brighter", "is_alike"), [(0, True), (8, True), (16, False)])
@pytest.mark.parametrize("is_grey", [False, True])
def test_a_stored_portrait_shows_the_same_backdrop_until_the_light_changes(brighter, is_alike, is_grey):
    picture = frames("visit")[0] // 2
    picture = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) if is_grey else picture
    fit = Tracker()(picture, 0)
    (stored,) = Sample([portrait_of(Face(picture, fit))], *np.empty((3, 0))).faces
    known = np.array([[backdrop(stored), backdrop(stored) + 1]])
    assert likeness(backdrop(Face(picture + brighter, fit))[None], known).tolist() == [[is_alike]]
