"""Landmarks, and the maps between a picture and an upright face.

Shapes are (landmarks, 2) arrays of x and y. In *face units* an average face's pupils lie at (-0.5, 0) and (0.5, 0).
A *pose* is the 2x3 similarity that takes face units to the pixels of some picture.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.jit import kernel
from streamauth.vision.sampling import planes, sampled

# Each landmark is the mean of some points of a 189-point Psychomorph outline.
_LEFT_RIGHT = [
    ((20, 29), (25, 32)),  # eye centres
    ((18,), (27,)),  # outer eye corners
    ((22,), (23,)),  # inner eye corners
    ((62,), (67,)),  # nose wings
    ((87,), (93,)),  # mouth corners
    ((72, 83), (81, 86)),  # outer brows
    ((76,), (77,)),  # inner brows
    ((110,), (113,)),  # cheekbones
    ((125,), (133,)),  # cheeks
    ((127,), (131,)),  # jaw
]
_MIDDLE = [(51, 57), (55,), (90,), (106,), (129,)]  # bridge, base of the nose, upper lip, lower lip, chin
_OUTLINE_POINTS = [side for pair in _LEFT_RIGHT for side in pair] + _MIDDLE
MIRRORED = np.array([n ^ 1 if n < 2 * len(_LEFT_RIGHT) else n for n in range(len(_OUTLINE_POINTS))])
"""Which landmark each one becomes in a mirror."""
EYES, MOUTH_CORNERS = [0, 1], [8, 9]
NOSE, UPPER_LIP, LOWER_LIP = 21, 22, 23

# The landmarks that fix the pose, and where they lie on the average face.
_ANCHORS = np.array([*range(8), NOSE, UPPER_LIP])
_RIGHT_PLACES = ((0.52, 0.02), (0.72, 0.03), (0.28, 0.06), (0.3, 0.59))
_ANCHOR_PLACES = np.array([*((side * x, y) for x, y in _RIGHT_PLACES for side in (-1, 1)), (0, 0.75), (0, 1.01)])


def landmarks_of(outline: Array) -> Array:
    return np.array([outline[list(points)].mean(0) for points in _OUTLINE_POINTS])


@kernel
def centre_of(points: Array) -> tuple[float, float]:
    x = y = 0.0
    for n in range(len(points)):
        x, y = x + points[n, 0], y + points[n, 1]
    return x / len(points), y / len(points)


@kernel
def similarity(source: Array, target: Array) -> Array:
    """The least-squares rotation, scale and shift that takes the points `source` to `target`, as a 2x3 matrix."""
    (sx, sy), (tx, ty) = centre_of(source), centre_of(target)
    along, across, size = 0.0, 0.0, 1e-12
    for n in range(len(source)):
        x, y, u, v = source[n, 0] - sx, source[n, 1] - sy, target[n, 0] - tx, target[n, 1] - ty
        along += x * u + y * v
        across += x * v - y * u
        size += x * x + y * y
    a, b = along / size, across / size
    return np.array(((a, -b, tx - a * sx + b * sy), (b, a, ty - b * sx - a * sy)))


@kernel
def moved(points: Array, matrix: Array) -> Array:
    out = np.empty(points.shape)
    for n in range(len(points)):
        for axis in range(2):
            out[n, axis] = matrix[axis, 0] * points[n, 0] + matrix[axis, 1] * points[n, 1] + matrix[axis, 2]
    return out


@kernel
def pose_of(shape: Array) -> Array:
    return similarity(_ANCHOR_PLACES, shape[_ANCHORS])


@kernel
def inverse(matrix: Array) -> Array:
    """Of a similarity."""
    size = matrix[0, 0] ** 2 + matrix[1, 0] ** 2 + 1e-300
    a, b, x, y = matrix[0, 0] / size, matrix[1, 0] / size, matrix[0, 2], matrix[1, 2]
    return np.array(((a, b, -a * x - b * y), (-b, a, b * x - a * y)))


@kernel
def view_to_picture(pose: Array, size_px: int, eye_distance_px: float, eye_row_px: float) -> Array:
    """`Framing.to_picture`, for kernels."""
    out = np.empty((2, 3))
    for axis in range(2):
        out[axis, 0], out[axis, 1] = pose[axis, 0] / eye_distance_px, pose[axis, 1] / eye_distance_px
        out[axis, 2] = pose[axis, 2] - out[axis, 0] * (size_px - 1) / 2 - out[axis, 1] * eye_row_px
    return out


def eye_distance_px(pose: Array) -> float:
    return math.hypot(pose[0, 0], pose[1, 0])


@dataclass(frozen=True)
class Framing:
    """A square view of an upright face."""

    size_px: int
    eye_distance_px: float
    eye_row_px: float

    @property
    def pose(self) -> Array:
        """The pose of the face within such a view."""
        return np.array([[self.eye_distance_px, 0, (self.size_px - 1) / 2], [0, self.eye_distance_px, self.eye_row_px]])

    def to_picture(self, pose: Array) -> Array:
        """The map from this view's pixels to those of a picture with a face at `pose`."""
        return view_to_picture(pose, self.size_px, self.eye_distance_px, self.eye_row_px)

    def cut(self, picture: Array, pose: Array) -> Array:
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        size = (self.size_px, self.size_px)
        return cv2.warpAffine(picture, self.to_picture(pose), size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    def cut_finely(self, picture: Array, pose: Array) -> Array:
        """`cut`, with less aliasing where the face is much larger than the view."""
        if eye_distance_px(pose) < 1.5 * self.eye_distance_px:
            return self.cut(picture, pose)
        return halved(Framing(2 * self.size_px, 2 * self.eye_distance_px, 2 * self.eye_row_px + 0.5).cut(picture, pose))

    def cut_grey(self, picture: Array, pose: Array) -> Array:
        """`cut_finely` in grey, which is several times as fast for a large face."""
        if eye_distance_px(pose) < 1.5 * self.eye_distance_px:
            return grey(self.cut(picture, pose))
        return sampled(planes(picture), self.to_picture(pose), self.size_px)


CROP = Framing(128, 40.0, 44.0)
"""What the tracker and the streams look at: brow to chin."""
PORTRAIT = Framing(176, 44.0, 72.0)
"""What an enrolment sample keeps: the whole head, so that a later aligner can cut its own crop."""


def grey(picture: Array) -> Array:
    return picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)


def halved(picture: Array) -> Array:
    return cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
