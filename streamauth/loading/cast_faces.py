"""Faces of the simulated cast, with which to probe a face network whose habits are not known."""

from contextlib import closing
from functools import cache

import cv2
import numpy as np

from streamauth.capture.recording import Recording
from streamauth.core.cast import clip_path
from streamauth.vision.face import Face
from streamauth.vision.geometry import PORTRAIT, grey
from streamauth.vision.tracker import Tracker, shipped_aligner

PEOPLE = ("a", "b", "stranger")
_BLUR_AND_NOISE = ((2.5, 2), (1.5, 6), (3, 5))


@cache
def cast_face(clip: str) -> Face:
    tracker = Tracker()
    with closing(Recording(clip_path(clip)).pictures()) as pictures:
        return next(Face(p.pixels, fit) for p in pictures if (fit := tracker(p.pixels, p.time_s)))


def clear_and_poor_faces() -> tuple[list[Face], list[Face]]:
    """The cast as a good camera sees them, and as poor ones do: grey, dim, blurred and noisy."""
    rng, clear, poor = np.random.default_rng(0), [cast_face(clip) for clip in PEOPLE], []
    for face in clear:
        for blur_px, noise in _BLUR_AND_NOISE:
            dim = cv2.GaussianBlur(grey(face.view(PORTRAIT)), (0, 0), blur_px) / 2
            picture = cv2.cvtColor(rng.normal(dim, noise).clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR)
            poor.append(Face(picture, shipped_aligner().find(picture, PORTRAIT.pose)))
    return clear, poor
