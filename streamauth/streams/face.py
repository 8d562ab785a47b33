"""The whole-face stream."""

from collections.abc import Sequence

import numpy as np

from streamauth.arrays import Array, Arrays, unit
from streamauth.assets import fingerprint, model
from streamauth.features.face import Face
from streamauth.features.sample import Sample
from streamauth.streams.base import FaceStream, Scorer
from streamauth.streams.spheres import sphere_mixture, sphere_scorer


class WholeFace(FaceStream):
    name = "face"

    def __init__(self) -> None:
        self.version = "1-" + fingerprint("aligner", "judge", "face")
        self._cohort = unit(model("face")["cohort"].astype(np.float32))

    def describe(self, face: Face) -> Array:
        return face.print

    def enroll(self, sample: Sample) -> Arrays | None:
        # With the mirror images, it does not matter whether a camera or a file mirrors its picture.
        faces = [side for face in sample.faces for side in (face, face.mirrored())]
        if not faces:
            return None
        means = sphere_mixture(np.array([f.print for f in faces]), np.array([f.quality**2 + 1e-3 for f in faces]))
        # A face that resembles many in the cohort would draw strangers, so it starts with a handicap.
        closest = np.sort(means @ self._cohort.T, axis=1)[:, -len(self._cohort) // 10 :]
        return {"means": means, "offsets": 0.12 - closest.mean(1)}

    def scorer(self, templates: Sequence[Arrays]) -> Scorer:
        means, offsets = (np.array([template[key] for template in templates]) for key in ("means", "offsets"))
        return sphere_scorer(means, offsets, self._cohort)
