"""A face on a fixed stage, and new views of it: turned, warped, or with the mouth open."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from streamauth.core.arrays import Array
from streamauth.vision.geometry import (
    EYES,
    LOWER_LIP,
    MIRRORED,
    MOUTH_CORNERS,
    NOSE,
    UPPER_LIP,
    Framing,
    grey,
    moved,
    pose_of,
)

STAGE = Framing(208, 46.0, 88.0)
"""Where a face is put before it is varied."""
FIELD_PX = 52  # Smooth fields are worked out at this size and enlarged.


@dataclass(frozen=True)
class Head:
    """A grey picture in the `STAGE` framing, and its landmarks in face units."""

    pixels: Array
    shape: Array

    @classmethod
    def staged(cls, picture: Array, shape: Array) -> "Head":
        pose = pose_of(shape)
        shrink = float(np.hypot(*pose[:, 0])) / STAGE.eye_distance_px
        smooth = cv2.GaussianBlur(grey(picture), (0, 0), 0.35 * shrink) if shrink > 1.5 else grey(picture)
        return cls(STAGE.cut(smooth, pose), moved(shape, cv2.invertAffineTransform(pose)))

    def mirrored(self) -> "Head":
        return Head(self.pixels[:, ::-1].copy(), self.shape[MIRRORED] * [-1, 1])

    @property
    def shape_px(self) -> Array:
        return moved(self.shape, STAGE.pose)


@cache
def face_grid(size: int, framing: Framing = STAGE) -> tuple[Array, Array]:
    """The face-unit x and y of a size x size grid over a view."""
    steps = (np.arange(size, dtype=np.float32) + 0.5) * framing.size_px / size - 0.5
    x, y = np.meshgrid(steps - (framing.size_px - 1) / 2, steps - framing.eye_row_px)
    return x / framing.eye_distance_px, y / framing.eye_distance_px


def enlarged(field: Array, framing: Framing = STAGE) -> Array:
    return cv2.resize(field.astype(np.float32), (framing.size_px, framing.size_px))


def bump(x: Array, y: Array, centre: Array | tuple[float, float], width: float, height: float) -> Array:
    # Plain floats keep the grids in single precision.
    return np.exp(-(((x - float(centre[0])) / float(width)) ** 2) - ((y - float(centre[1])) / float(height)) ** 2)


def at_eyes(x: Array, y: Array, shape: Array, width: float, height: float) -> Array:
    left, right = shape[EYES]
    return bump(x, y, left, width, height) + bump(x, y, right, width, height)


def head_depth(x: Array, y: Array, shape: Array) -> Array:
    """How far a typical head stands out towards the camera: a dome with a nose and two eye sockets."""
    dome = 1.25 * np.sqrt(np.logaddexp(0, 8 * (1 - (x / 1.25) ** 2 - ((y - 0.35) / 2.0) ** 2)) / 8)
    nose = 0.3 * bump(x, y, shape[NOSE] - [0, 0.16], 0.2, 0.2) + 0.15 * bump(x, y, (0, 0.2), 0.14, 0.35)
    return dome + nose - 0.1 * at_eyes(x, y, shape, 0.3, 0.2) - 1.1


def pulled(pixels: Array, shift_x: Array, shift_y: Array, framing: Framing = STAGE) -> Array:
    x, y = face_grid(framing.size_px, framing)
    columns = (x - enlarged(shift_x, framing)) * framing.eye_distance_px + (framing.size_px - 1) / 2
    rows = (y - enlarged(shift_y, framing)) * framing.eye_distance_px + framing.eye_row_px
    return cv2.remap(pixels, columns, rows, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


def moved_by(head: Head, shift: Callable[[Array, Array], tuple[Array, Array]]) -> Head:
    """Move each point of a face by `shift` of its x and y, all in face units."""
    x, y = face_grid(FIELD_PX)
    dx, dy = shift(x, y)
    for _ in range(2):  # Where did each pixel come from?
        dx, dy = shift(x - dx, y - dy)
    return Head(pulled(head.pixels, dx, dy), head.shape + np.column_stack(shift(*head.shape.T)))


def posed(head: Head, yaw: float, pitch: float, smile: float = 0, brows: float = 0) -> Head:
    """Turn and nod by these angles in radians, and move the mouth's corners and the brows by these face units."""

    def shift(x: Array, y: Array) -> tuple[Array, Array]:
        depth = head_depth(x, y, head.shape)
        left, right = (bump(x, y, corner, 0.3, 0.35) for corner in head.shape[MOUTH_CORNERS])
        lifted = smile * 0.8 * (left + right) + brows * bump(x, y, (0, -0.4), 1.0, 0.25)
        return (
            depth * np.sin(yaw) + x * (np.cos(yaw) - 1) + smile * (right - left),
            depth * np.sin(pitch) + y * (np.cos(pitch) - 1) - lifted,
        )

    return moved_by(head, shift)


def warped(pixels: Array, framing: Framing, source: Array, target: Array, detail: int = FIELD_PX) -> Array:
    """Warp a view so that the points `source` come to lie at `target`. Both are in face units."""

    def closeness(x: Array, y: Array) -> Array:
        return np.exp(-np.hypot(x[..., None] - target[:, 0], y[..., None] - target[:, 1]) / 0.8)

    pulls = np.linalg.solve(closeness(*target.T) + 1e-3 * np.eye(len(target)), target - source)
    shift = closeness(*face_grid(detail, framing)) @ pulls
    return pulled(pixels, shift[..., 0], shift[..., 1], framing)


def open_mouth(pixels: Array, shape: Array, pose: Array, opening: float, teeth: float = 0.5, pout: float = 0) -> Array:
    """Drop the jaw of an upright face, grey or colour, by `opening` face units, and narrow its lips by `pout`."""
    scale = pose[0, 0]
    x = ((np.arange(pixels.shape[1]) - pose[0, 2]) / scale).astype(np.float32)[None]
    y = ((np.arange(pixels.shape[0]) - pose[1, 2]) / scale).astype(np.float32)[:, None]
    left, right = shape[MOUTH_CORNERS]
    if pout:
        x = x * (1 + pout * bump(x, y, (left + right) / 2, 0.7, 0.35)).astype(np.float32)
    along = (x - (left[0] + right[0]) / 2) / ((right[0] - left[0]) / 2)
    parting = 0.62 * shape[UPPER_LIP, 1] + 0.38 * shape[LOWER_LIP, 1]
    below = y - parting - np.minimum(along**2, 1) * ((left[1] + right[1]) / 2 - parting)
    gap = opening * np.maximum(1 - along**2, 0) ** 0.7
    jaw = 0.8 * opening * np.exp(-((along / 2.2) ** 2)) * np.clip(2.2 - below / 0.8, 0, 1)
    eased = np.clip((below - gap) / 0.4, 0, 1)
    drop = np.where(below > 0, np.minimum(below, gap) * (1 - eased) + jaw * eased, 0)
    columns = np.broadcast_to(x * scale + pose[0, 2], drop.shape).astype(np.float32)
    out = cv2.remap(pixels, columns, ((y - drop) * scale + pose[1, 2]).astype(np.float32), cv2.INTER_LINEAR)
    inside = np.clip(np.minimum(below, gap - below) * scale + 0.3, 0, 1) * np.clip(gap * scale, 0, 1)
    shade = 0.22 + teeth * np.clip((0.075 - below) * scale, 0, 1) * np.maximum(1 - along**2, 0)
    level = shade * out[inside > 0].max(initial=0)
    if pixels.ndim == 3:
        inside, level = inside[..., None], level[..., None] * np.array([0.85, 0.85, 1.0])
    return (out * (1 - inside) + level * inside).clip(0, 255).astype(np.uint8)
