"""The paper's DCT stream, without the normalisations that would remove the mouth's appearance."""

from collections.abc import Iterator, Sequence

import numpy as np

from streamauth.core.arrays import Array, Arrays
from streamauth.core.assets import fingerprint, model
from streamauth.scoring.mixture import Mixture
from streamauth.scoring.mllt import personal_mixture
from streamauth.streams.base import FaceStream, Scorer
from streamauth.streams.papers.mixtures import mixture_scorer
from streamauth.streams.sample import Sample
from streamauth.vision.face import Face
from streamauth.vision.mouth import mouth_features


class Mouth(FaceStream):
    name = "mouth"
    every_s = 0.25

    def __init__(self) -> None:
        self.version = "1-" + fingerprint("aligner", "mouth")
        self._background = Mixture.of(model("mouth"))

    def describe(self, face: Face) -> Array:
        return mouth_features(face.mouth, model("mouth"))

    def enroll(self, sample: Sample) -> Arrays | None:
        frames = np.array([self.describe(side) for face in sample.faces for side in (face, face.mirrored())])
        # The relevance follows the count, since more frames of one sitting say little more about other days.
        return personal_mixture(self._background, frames, len(frames) / 3, False) if len(frames) else None

    def invent(self, like: Arrays, count: int, rng: np.random.Generator) -> Iterator[Arrays]:
        anyone = self._background
        return (like | {"means": rng.normal(anyone.means, 0.5 * anyone.spreads)} for _ in range(count))

    def scorer(self, templates: Sequence[Arrays]) -> Scorer:
        return mixture_scorer(self._background, templates)
