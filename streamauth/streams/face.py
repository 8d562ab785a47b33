"""The whole-face stream."""

from collections.abc import Iterator, Sequence

import numpy as np

from streamauth.core.arrays import Array, Arrays, spread, unit
from streamauth.core.assets import fingerprint, model
from streamauth.numerics.linear import Layer, with_bias
from streamauth.streams.base import FaceStream, Scorer
from streamauth.streams.embeddings import sphere_mixture, sphere_scorer
from streamauth.streams.sample import Sample
from streamauth.vision.augmentation import Head, posed
from streamauth.vision.backdrop import SIZE, backdrop, likeness
from streamauth.vision.face import Face
from streamauth.vision.face_network import FaceNetwork

_TURNS = ((0.3, 0), (-0.3, 0), (0, 0.22), (0, -0.22))  # Yaw and pitch that an enrolment may not have shown.
_NEAREST, _HANDICAP = 10, 0.35
_PLACES, _SAME_PLACE, _PAST_STRANGERS, _TAPER = 4, 0.08, 0.45, 0.1
"""In one light all faces are more alike, so where visit and enrolment look like one place the score is lowered. That
tapers off towards a score that no stranger reaches even there."""


class WholeFace(FaceStream):
    name = "face"
    every_s = 0.25

    def __init__(self) -> None:
        self.version = "3-" + fingerprint("aligner", "face-quality", "face")
        self._network = FaceNetwork(model("face"))
        self._cohort = Layer(with_bias(unit(model("face")["cohort"].astype(np.float32))), np.int8)

    def describe(self, face: Face) -> Array:
        """A unit vector, and then the backdrop. That of a face that came cropped is like no other."""
        place = np.full(SIZE, -1, np.float32) if face.is_cropped else backdrop(face)
        return np.concatenate((self._network.joined(face.crop, face.print), place))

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
        prints = np.array([self._network.joined(face.crop, face.print) for face, _ in views])
        means = sphere_mixture(prints, np.array([share * f.quality**2 + 1e-3 for f, share in views]), 8)
        places = [backdrop(sample.faces[n]) for n in spread(len(sample.faces), _PLACES)]
        return self._template(means) | {"places": np.resize(places, (_PLACES, SIZE))}

    def _template(self, means: Array) -> Arrays:
        return {"means": means, "offsets": -self._handicaps(means)}

    def invent(self, like: Arrays, count: int, rng: np.random.Generator) -> Iterator[Arrays]:
        cohort = model("face")["cohort"].astype(np.float32)
        for _ in range(count):
            centre = unit(rng.standard_normal(len(cohort), np.float32) @ cohort)
            yield like | self._template(unit(centre + 0.01 * rng.standard_normal(like["means"].shape, np.float32)))

    def scorer(self, templates: Sequence[Arrays]) -> Scorer:
        plain = sphere_scorer(*(np.array([template[key] for template in templates]) for key in ("means", "offsets")))
        places = np.array([template["places"] for template in templates])

        def score(features: Array) -> Array:
            vectors = features[:, :-SIZE].copy()
            scores = plain.score(vectors) - self._handicaps(vectors)[:, None]
            doubts = ((_PAST_STRANGERS - scores) / _TAPER).clip(0, 1)
            return scores - _SAME_PLACE * doubts * likeness(features[:, -SIZE:], places)

        return Scorer(score)
