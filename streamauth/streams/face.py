"""The whole-face stream."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from streamauth.core.arrays import Array, Arrays, spread, unit
from streamauth.core.assets import fingerprint, model
from streamauth.numerics.linear import Layer, with_bias
from streamauth.streams.base import FaceStream, Scorer
from streamauth.streams.embeddings import sphere_mixture, sphere_scorer
from streamauth.streams.sample import Sample
from streamauth.vision.augmentation import Head, posed
from streamauth.vision.face import Face
from streamauth.vision.face_network import FaceNetwork

_TURNS = ((0.3, 0), (-0.3, 0), (0, 0.22), (0, -0.22))  # Yaw and pitch that an enrolment may not have shown.
_NEAREST, _HANDICAP = 10, 0.35


class WholeFace(FaceStream):
    name = "face"
    every_s = 0.25

    def __init__(self) -> None:
        self.version = "2-" + fingerprint("aligner", "face-quality", "face")
        self._network = FaceNetwork(model("face"))
        self._cohort = Layer(with_bias(unit(model("face")["cohort"].astype(np.float32))), np.int8)

    def describe(self, face: Face) -> Array:
        return self._network.joined(face.crop, face.print)

    def _handicaps(self, vectors: Array) -> Array:
        """A face that resembles some in the cohort would draw strangers, whether it is enrolled or is the visitor."""
        return _HANDICAP * np.partition(self._cohort(vectors), -_NEAREST)[:, -_NEAREST:].sum(1) / _NEAREST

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
        return {"means": means, "offsets": -self._handicaps(means)}

    def invent(self, like: Arrays, count: int, rng: np.random.Generator) -> Iterator[Arrays]:
        cohort = model("face")["cohort"].astype(np.float32)
        for _ in range(count):
            centre = unit(rng.standard_normal(len(cohort), np.float32) @ cohort)
            yield self._template(unit(centre + 0.01 * rng.standard_normal(like["means"].shape, np.float32)))

    def scorer(self, templates: Sequence[Arrays]) -> Scorer:
        plain = sphere_scorer(*(np.array([template[key] for template in templates]) for key in ("means", "offsets")))
        return replace(plain, score=lambda features: plain.score(features) - self._handicaps(features)[:, None])
