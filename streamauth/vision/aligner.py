"""Finds a face's landmarks from a rough guess, by a cascade of linear steps (supervised descent)."""

import math
from typing import NamedTuple

import numpy as np

from streamauth.core.arrays import Array, Arrays
from streamauth.core.jit import kernel
from streamauth.numerics.linear import Layer, Network, scaled
from streamauth.vision.geometry import inverse, moved, pose_of, view_to_picture
from streamauth.vision.gradients import direction_sums, histograms
from streamauth.vision.sampling import cell_means, mean_level, planes, sampled

CELL_PX = (7.0, 5.5, 4.5, 3.5, 3.0)
"""Per step, the size of a histogram cell in the half-size crop."""
FIRST_TRACKING_STEP = 3
"""Following a face from one frame to the next needs only the steps from here on, and they share one crop."""
_CELLS = 3
_SIZE_PX, _EYE_DISTANCE_PX, _EYE_ROW_PX = 64, 20.0, 21.75


class Glance(NamedTuple):
    """A half-size upright crop around a guessed shape."""

    to_picture: Array
    pixels: Array
    points: Array
    """The shape within it."""
    sums: Array


@kernel
def glance_at(picture: Array, shape: Array) -> Glance:
    """`picture` is as `planes` gives it."""
    size_px = int(_SIZE_PX)  # A bare constant would make Numba compile each callee a second time, for that value.
    to_picture = view_to_picture(pose_of(shape), size_px, _EYE_DISTANCE_PX, _EYE_ROW_PX)
    pixels = sampled(picture, to_picture, size_px)
    return Glance(to_picture, pixels, moved(shape, inverse(to_picture)), direction_sums(pixels))


@kernel
def described(glance: Glance, step: int) -> Array:
    """One row of features: what lies around each landmark, and where the landmarks are."""
    found, places = histograms(glance.sums, glance.points, int(_CELLS), CELL_PX[step]).ravel(), glance.points.ravel()
    out = np.empty((1, len(found) + len(places)), np.float32)
    for n in range(len(found)):
        out[0, n] = found[n]
    for n in range(len(places)):
        out[0, len(found) + n] = places[n] * 0.1 - 3.2
    return out


@kernel
def _descended(
    picture: Array, shape: Array, first_step: int, weights: Array, scales: Array
) -> tuple[Array, Array, Array]:
    glance = glance_at(picture, shape)
    for step in range(first_step, len(CELL_PX)):
        if first_step < step <= FIRST_TRACKING_STEP:
            glance = glance_at(picture, shape)
        features, places, start = described(glance, step), glance.points.ravel(), step * shape.size
        moves = scaled(features, weights[start : start + shape.size], scales[start : start + shape.size], -np.inf)
        for n in range(len(places)):
            places[n] += moves[0, n]
        shape = moved(glance.points, glance.to_picture)
    return shape, features, glance.pixels


@kernel
def _drawn_in(shape: Array, mean_shape: Array) -> Array:
    out = moved(mean_shape, pose_of(shape))
    for n in range(len(out)):
        for axis in range(2):
            out[n, axis] += 0.3 * (shape[n, axis] - out[n, axis])
    return out


class Fit(NamedTuple):
    shape: Array
    presence: float = 1.0
    """How sure it is that the landmarks lie on a face, from 0 to 1."""
    quality: float = 1.0
    """How much of the face's identity survives the light, blur, noise and cover, from 0 to 1."""
    brightness: float = 128.0
    """The face's mean grey level."""
    pixels: Array = np.zeros((0, 0), np.uint8)
    """A tiny upright thumbnail."""
    is_cropped: bool = False
    """Whether the picture came as one face, already cut out and aligned."""


class Aligner:
    def __init__(self, model: Arrays) -> None:
        """`model` holds the steps and, unless only `descend` and `locate` are wanted, the quality network."""
        self.mean_shape = model["mean_shape"].astype(float)
        self._steps = Layer(np.concatenate(model["steps"]))
        self._grade = Network(model, "judge")  # The name is part of the asset, whose bytes version the templates.

    def descend(self, picture: Array, shape: Array, first_step: int = 0) -> tuple[Array, Array, Array]:
        """Run the steps. Returns the shape, the features by which to grade it, and a thumbnail."""
        shape = np.ascontiguousarray(shape, float)
        shape, features, pixels = _descended(
            planes(picture), shape, first_step, self._steps.weights, self._steps.scales
        )
        return shape, features, cell_means(pixels[12:52, 14:50].copy(), 2)

    def fit(self, picture: Array, shape: Array, first_step: int = 0) -> Fit:
        shape, features, thumbnail = self.descend(picture, shape, first_step)
        presence, quality = (0.5 + 0.5 * math.tanh(odds / 2) for odds in self._grade(features)[0].tolist())
        return Fit(shape, presence, quality, mean_level(thumbnail), thumbnail)

    def follow(self, picture: Array, shape: Array) -> Fit:
        """From the last frame's landmarks, drawn towards the mean shape. Fed their own output, the steps drift."""
        return self.fit(picture, _drawn_in(shape, self.mean_shape), FIRST_TRACKING_STEP)

    def locate(self, picture: Array, pose: Array) -> Array:
        """Landmarks from nothing but a rough pose. A second pass starts close, so they hardly depend on it."""
        for first_step in (0, 1):
            shape = self.descend(picture, moved(self.mean_shape, pose), first_step)[0]
            pose = pose_of(shape)
        return shape

    def find(self, picture: Array, pose: Array) -> Fit:
        rough = self.fit(picture, moved(self.mean_shape, pose))
        if rough.presence < 0.03:  # Most false leads end here.
            return rough
        shape = self.descend(picture, moved(self.mean_shape, pose_of(rough.shape)), 1)[0]
        return self.fit(picture, shape, FIRST_TRACKING_STEP)
