"""The whole-face stream."""

from collections.abc import Iterator, Sequence

import numpy as np

from streamauth.arrays import Array, Arrays, spread, unit
from streamauth.assets import fingerprint, model
from streamauth.features.face import Face
from streamauth.features.sample import Sample
from streamauth.simulation.faces import Head, posed
from streamauth.streams.base import FaceStream, Scorer
from streamauth.streams.spheres import sphere_mixture, sphere_scorer

_TURNS = ((0.3, 0), (-0.3, 0), (0, 0.22), (0, -0.22))  # Yaw and pitch that an enrolment may not have shown.


class WholeFace(FaceStream):
    name = "face"

    def __init__(self) -> None:
        self.version = "1-" + fingerprint("aligner", "judge", "face")
        self._cohort = unit(model("face")["cohort"].astype(np.float32))

    def describe(self, face: Face) -> Array:
        return face.even_print

    def enroll(self, sample: Sample) -> Arrays | None:
        if not sample.faces:
            return None
        views = [(face, 1.0) for face in sample.faces]
        for face in (sample.faces[n] for n in spread(len(sample.faces), 6)):
            head = Head.staged(face.picture, face.landmarks)
            for turned in (posed(head, *turn) for turn in _TURNS):
                views.append((Face(turned.pixels, face.fit._replace(shape=turned.shape_px)), 0.7))
        prints = np.array([self.describe(face) for face, _ in views])
        return self._template(sphere_mixture(prints, np.array([share * f.quality**2 + 1e-3 for f, share in views]), 8))

    def _template(self, means: Array) -> Arrays:
        # A face that resembles many in the cohort would draw strangers, so it starts with a handicap.
        closest = np.sort(means @ self._cohort.T, axis=1)[:, -len(self._cohort) // 10 :]
        return {"means": means, "offsets": 0.12 - closest.mean(1)}

    def invent(self, like: Arrays, count: int, rng: np.random.Generator) -> Iterator[Arrays]:
        for _ in range(count):
            centre = unit(rng.standard_normal(len(self._cohort), np.float32) @ self._cohort)
            yield self._template(unit(centre + 0.01 * rng.standard_normal(like["means"].shape, np.float32)))

    def scorer(self, templates: Sequence[Arrays]) -> Scorer:
        means, offsets = (np.array([template[key] for template in templates]) for key in ("means", "offsets"))
        return sphere_scorer(means, offsets, self._cohort)
