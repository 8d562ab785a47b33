"""Finds a face's landmarks from a rough guess, by a cascade of linear steps (supervised descent)."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from streamauth.arrays import Array, Arrays
from streamauth.features.geometry import Framing, halved, moved, pose_of, sampled
from streamauth.features.gradients import direction_sums, histograms
from streamauth.features.linear import Network, affine

CELL_PX = (7.0, 5.5, 4.5, 3.5, 3.0)
"""Per step, the size of a histogram cell in the half-size crop."""
FIRST_TRACKING_STEP = 3
"""Following a face from one frame to the next needs only the steps from here on, and they share one crop."""
_HALF_CROP = Framing(64, 20.0, 21.75)


class Glance:
    """A half-size upright crop around a guessed shape, ready to be described at any landmarks."""

    def __init__(self, picture: Array, shape: Array) -> None:
        self.to_picture = _HALF_CROP.to_picture(pose_of(shape))
        self.pixels = sampled(picture, self.to_picture, _HALF_CROP.size_px)
        self.points = moved(shape, cv2.invertAffineTransform(self.to_picture))
        self._sums = direction_sums(self.pixels)

    def describe(self, step: int) -> Array:
        """One row of features: what lies around each landmark, and where the landmarks are."""
        found = histograms(self._sums, self.points, 3, CELL_PX[step])
        return np.concatenate((found.ravel(), self.points.ravel() * 0.1 - 3.2), dtype=np.float32)[None]

    @property
    def shape(self) -> Array:
        return moved(self.points, self.to_picture)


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


class Aligner:
    def __init__(self, model: Arrays) -> None:
        """`model` holds the steps and, unless only `descend` and `locate` are wanted, the judge."""
        self.mean_shape = model["mean_shape"].astype(float)
        self._steps = model["steps"]
        self._judge = Network(model, "judge")

    def descend(self, picture: Array, shape: Array, first_step: int = 0) -> tuple[Glance, Array]:
        """Run the steps. Returns the last glance, and the features by which to judge it."""
        for step in range(first_step, len(self._steps)):
            if step <= FIRST_TRACKING_STEP:
                glance = Glance(picture, shape)
            features = glance.describe(step)
            glance.points += affine(features, self._steps[step]).reshape(-1, 2)
            if step < FIRST_TRACKING_STEP:
                shape = glance.shape
        return glance, features

    def fit(self, picture: Array, shape: Array, first_step: int = 0) -> Fit:
        glance, features = self.descend(picture, shape, first_step)
        presence, quality = (0.5 + 0.5 * math.tanh(odds / 2) for odds in self._judge(features)[0].tolist())
        thumbnail = halved(glance.pixels[12:52, 14:50])
        return Fit(glance.shape, presence, quality, cv2.mean(thumbnail)[0], thumbnail)

    def follow(self, picture: Array, shape: Array) -> Fit:
        """From the last frame's landmarks, drawn towards the mean shape. Fed their own output, the steps drift."""
        return self.fit(picture, 0.3 * shape + 0.7 * moved(self.mean_shape, pose_of(shape)), FIRST_TRACKING_STEP)

    def locate(self, picture: Array, pose: Array) -> Array:
        """Landmarks from nothing but a rough pose. A second pass starts close, so they hardly depend on it."""
        for first_step in (0, 1):
            shape = self.descend(picture, moved(self.mean_shape, pose), first_step)[0].shape
            pose = pose_of(shape)
        return shape

    def find(self, picture: Array, pose: Array) -> Fit:
        rough = self.fit(picture, moved(self.mean_shape, pose))
        if rough.presence < 0.03:  # Most false leads end here.
            return rough
        shape = self.descend(picture, moved(self.mean_shape, pose_of(rough.shape)), 1)[0].shape
        return self.fit(picture, shape, FIRST_TRACKING_STEP)
