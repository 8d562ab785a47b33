"""The ``mutual-face`` stream: each frame against what a person's enrolment pictures have in common."""

from collections.abc import Sequence

import cv2
import numpy as np

from streamauth.plugin import (
    Array,
    Arrays,
    Face,
    FaceStream,
    Framing,
    Sample,
    Scorer,
    face_lines,
    fingerprint,
    grey,
    mutual_face,
    two_part_scores,
    without_lighting,
)

_VIEW = Framing(size_px=72, eye_distance_px=30, eye_row_px=20)


def _picture(face: Face) -> Array:
    """The method compares pixels, and hard light from one side can move our landmarks by more than it bears."""
    if face.is_cropped:
        return without_lighting(cv2.resize(grey(face.picture), (60, 72), interpolation=cv2.INTER_AREA))
    return without_lighting(grey(face.view(_VIEW))[:, 6:-6])


class MutualFace(FaceStream):
    name = "mutual-face"

    def __init__(self) -> None:
        self.version = "1-" + fingerprint("aligner")

    def describe(self, face: Face) -> Array:
        return face_lines(_picture(face))

    def enroll(self, sample: Sample) -> Arrays | None:
        pictures = [_picture(side) for face in sample.faces for side in (face, face.mirrored())]
        return {"face": mutual_face(np.array(pictures)).astype(np.float32)} if pictures else None

    def scorer(self, templates: Sequence[Arrays]) -> Scorer:
        faces = np.array([face_lines(template["face"]) for template in templates])
        return Scorer(lambda probes: two_part_scores(probes, faces), faces[:, None], variance=2 / faces.shape[1])

    def portray(self, template: Arrays) -> Array:
        return template["face"]
