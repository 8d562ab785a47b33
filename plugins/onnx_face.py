"""A face embedder that takes the usual 112x112 crop, aligned on five points."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from streamauth_plugins.onnx_embedder import Embedder

from streamauth.plugin import (
    Array,
    Arrays,
    Face,
    FaceStream,
    Frames,
    Framing,
    Model,
    Moment,
    Reader,
    Sample,
    Scorer,
    clear_and_poor_faces,
    similarity,
    sphere_mixture,
    sphere_scorer,
)

_VIEW = Framing(size_px=112, eye_distance_px=35.2, eye_row_px=51.6)
# Where such networks expect the eyes, the nose and the corners of the mouth, in face units.
_POINTS = (
    np.array([[38.29, 51.70], [73.53, 51.50], [56.03, 71.74], [41.55, 92.37], [70.73, 92.20]]) - [55.5, 51.6]
) / 35.2

_STEADY_COSINE, _STEADY_QUALITY = 0.9, 0.25


class NeuralFace(FaceStream):
    every_s = 0.5

    def __init__(self, model: Model) -> None:
        self._card, self._embed = model.card, Embedder(model)
        self.name, self.calibration = model.card.name, model.card.own_calibration
        self.version = f"2-{self._embed.version}"

    def describe(self, face: Face) -> Array:
        crop = _VIEW.cut_finely(face.picture, similarity(_POINTS, face.five_points))
        card = self._card
        ordered = crop[..., ::-1] if card.channels == "rgb" else crop
        mean, deviation = (np.array(each, np.float32).reshape(-1, 1, 1) for each in (card.mean, card.deviation))
        return self._embed((ordered.transpose(2, 0, 1).astype(np.float32, order="C") - mean) / deviation)

    def reader(self) -> Reader:
        """It embeds the first face at once, then the clearest of each half second, or second if it is steady."""
        best: Face | None = None
        last: Frames | None = None
        read_s = seen_s = -np.inf
        is_steady = False

        def read(moment: Moment) -> Frames | None:
            nonlocal best, last, read_s, seen_s, is_steady
            if moment.face is None:
                return None
            if best is None or moment.face.quality > best.quality or moment.time_s - seen_s > self.every_s:
                best, seen_s = moment.face, moment.time_s
            can_wait = (
                is_steady and last and abs(moment.face.quality - last.quality[0]) < _STEADY_QUALITY * last.quality[0]
            )
            if moment.time_s < read_s + self.every_s * (2 if can_wait else 1) - 0.02 or not moment.is_key:
                return None
            features, quality = self.describe(best)[None], np.full(1, best.quality, np.float32)
            is_steady = last is not None and float(features[0] @ last.features[0]) > _STEADY_COSINE
            best, last, read_s = None, Frames(features, quality, self.every_s * (2 if is_steady else 1)), moment.time_s
            return last

        return read

    @cached_property
    def _poorness(self) -> Array:
        """Which way a poor camera moves an embedding."""
        clear, poor = (np.mean([self.describe(face) for face in faces], axis=0) for faces in clear_and_poor_faces())
        return poor - clear

    def enroll(self, sample: Sample) -> Arrays | None:
        faces = [side for face in sample.faces for side in (face, face.mirrored())]
        if not faces:
            return None
        prints, weights = np.array([self.describe(f) for f in faces]), np.array([f.quality**2 + 1e-3 for f in faces])
        means = sphere_mixture(prints, weights)
        # A network sees all poor pictures as alike, so an enrolment that looks poor to it starts with a handicap.
        return {"means": means, "offsets": -np.maximum(means @ self._poorness, 0)}

    def invent(self, like: Arrays, count: int, rng: np.random.Generator) -> Iterator[Arrays]:
        return (like | {"means": like["means"][:, rng.permutation(like["means"].shape[1])]} for _ in range(count))

    def scorer(self, templates: Sequence[Arrays]) -> Scorer:
        return sphere_scorer(*(np.array([template[key] for template in templates]) for key in ("means", "offsets")))
