"""New views of a face from one photograph: expression, pose, glasses, beard and light."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from streamauth.arrays import Array
from streamauth.features.geometry import (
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

Generator = np.random.Generator

STAGE = Framing(208, 46.0, 88.0)
"""Where a face is put before it is varied."""
_FIELD_PX = 52  # Smooth fields are worked out at this size and enlarged.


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
def _grid(size: int, framing: Framing = STAGE) -> tuple[Array, Array]:
    """The face-unit x and y of a size x size grid over a view."""
    steps = (np.arange(size, dtype=np.float32) + 0.5) * framing.size_px / size - 0.5
    x, y = np.meshgrid(steps - (framing.size_px - 1) / 2, steps - framing.eye_row_px)
    return x / framing.eye_distance_px, y / framing.eye_distance_px


def _enlarged(field: Array, framing: Framing = STAGE) -> Array:
    return cv2.resize(field.astype(np.float32), (framing.size_px, framing.size_px))


def _bump(x: Array, y: Array, centre: Array | tuple[float, float], width: float, height: float) -> Array:
    return np.exp(-(((x - centre[0]) / width) ** 2) - ((y - centre[1]) / height) ** 2)


def _at_eyes(x: Array, y: Array, shape: Array, width: float, height: float) -> Array:
    left, right = shape[EYES]
    return _bump(x, y, left, width, height) + _bump(x, y, right, width, height)


def _depth(x: Array, y: Array, shape: Array) -> Array:
    """How far a typical head stands out towards the camera: a dome with a nose and two eye sockets."""
    dome = 1.25 * np.sqrt(np.logaddexp(0, 8 * (1 - (x / 1.25) ** 2 - ((y - 0.35) / 2.0) ** 2)) / 8)
    nose = 0.3 * _bump(x, y, shape[NOSE] - [0, 0.16], 0.2, 0.2) + 0.15 * _bump(x, y, (0, 0.2), 0.14, 0.35)
    return dome + nose - 0.1 * _at_eyes(x, y, shape, 0.3, 0.2) - 1.1


def _pulled(pixels: Array, shift_x: Array, shift_y: Array, framing: Framing = STAGE) -> Array:
    x, y = _grid(framing.size_px, framing)
    columns = (x - _enlarged(shift_x, framing)) * framing.eye_distance_px + (framing.size_px - 1) / 2
    rows = (y - _enlarged(shift_y, framing)) * framing.eye_distance_px + framing.eye_row_px
    return cv2.remap(pixels, columns, rows, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


def posed(head: Head, yaw: float, pitch: float, smile: float = 0, brows: float = 0) -> Head:
    """Turn and nod by these angles in radians, and move the mouth's corners and the brows by these face units."""

    def shift(x: Array, y: Array) -> tuple[Array, Array]:
        depth = _depth(x, y, head.shape)
        left, right = (_bump(x, y, corner, 0.3, 0.35) for corner in head.shape[MOUTH_CORNERS])
        lifted = smile * 0.8 * (left + right) + brows * _bump(x, y, (0, -0.4), 1.0, 0.25)
        return (
            depth * np.sin(yaw) + x * (np.cos(yaw) - 1) + smile * (right - left),
            depth * np.sin(pitch) + y * (np.cos(pitch) - 1) - lifted,
        )

    x, y = _grid(_FIELD_PX)
    dx, dy = shift(x, y)
    for _ in range(2):  # Where did each pixel come from?
        dx, dy = shift(x - dx, y - dy)
    return Head(_pulled(head.pixels, dx, dy), head.shape + np.column_stack(shift(*head.shape.T)))


def warped(pixels: Array, framing: Framing, source: Array, target: Array, detail: int = _FIELD_PX) -> Array:
    """Warp a view so that the points `source` come to lie at `target`. Both are in face units."""

    def closeness(x: Array, y: Array) -> Array:
        return np.exp(-np.hypot(x[..., None] - target[:, 0], y[..., None] - target[:, 1]) / 0.8)

    pulls = np.linalg.solve(closeness(*target.T) + 1e-3 * np.eye(len(target)), target - source)
    shift = closeness(*_grid(detail, framing)) @ pulls
    return _pulled(pixels, shift[..., 0], shift[..., 1], framing)


def spliced(upper: Head, middle: Head, lower: Head, shape: Array) -> Head:
    """A new person: one face's eyes, another's nose and a third's mouth, on these landmarks."""
    y = _grid(STAGE.size_px)[1]
    layers = [warped(head.pixels, STAGE, head.shape, shape).astype(np.float32) for head in (upper, middle, lower)]
    layers = [layer * (layers[0][98:140, 74:134].mean() / layer[98:140, 74:134].mean()) for layer in layers]
    below_eyes, below_nose = (np.clip((y - row) / 0.2 + 0.5, 0, 1) for row in (0.3, shape[NOSE, 1] + 0.14))
    mixed = layers[0] * (1 - below_eyes) + layers[1] * (below_eyes - below_nose) + layers[2] * below_nose
    return Head(mixed.clip(0, 255).astype(np.uint8), shape)


def open_mouth(pixels: Array, shape: Array, pose: Array, opening: float, teeth: float = 0.5, pout: float = 0) -> Array:
    """Drop the jaw of an upright face, grey or colour, by `opening` face units, and narrow its lips by `pout`."""
    scale = pose[0, 0]
    x = ((np.arange(pixels.shape[1]) - pose[0, 2]) / scale).astype(np.float32)[None]
    y = ((np.arange(pixels.shape[0]) - pose[1, 2]) / scale).astype(np.float32)[:, None]
    left, right = shape[MOUTH_CORNERS]
    if pout:
        x = x * (1 + pout * _bump(x, y, (left + right) / 2, 0.7, 0.35)).astype(np.float32)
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


def _speaking(head: Head, rng: Generator) -> Head:
    opening = rng.uniform(0.03, 0.25)
    shape = head.shape.copy()
    shape[LOWER_LIP, 1] += opening
    jaw = shape[:, 1] > shape[LOWER_LIP, 1] + 0.05
    shape[jaw, 1] += 0.8 * opening * np.exp(-((shape[jaw, 0] / 0.9) ** 2))
    return Head(open_mouth(head.pixels, head.shape, STAGE.pose, opening, rng.uniform(0, 1.1)), shape)


def _blinking(head: Head, rng: Generator) -> Head:
    x, y = _grid(_FIELD_PX)
    drop = rng.uniform(0.03, 0.1) * _at_eyes(x, y, head.shape, 0.25, 0.11)
    glance = rng.normal(0, 0.03) * _at_eyes(x, y, head.shape, 0.12, 0.08)
    return Head(_pulled(head.pixels, glance, drop), head.shape)


def _creased(head: Head, rng: Generator, amount: float) -> Head:
    """The small changes of shape and the lines that come with expression, a near lens and hard light."""
    x, y = _grid(STAGE.size_px)
    left, right = head.shape[MOUTH_CORNERS]
    across = np.abs(x - (left[0] + right[0]) / 2)
    fold = across - 0.33 - (right[0] - left[0] - 0.45) * np.sqrt(np.clip(y - 0.55, 0, 0.7)) * rng.uniform(0.7, 1.2)
    lines = rng.exponential(0.1) * np.exp(-((fold / 0.045) ** 2) - ((y - 0.95) / 0.35) ** 4)
    bags = np.hypot((across - 0.52) / 1.5, y) - rng.uniform(0.17, 0.27)
    lines += rng.exponential(0.05) * np.exp(-((bags / 0.035) ** 2)) * np.clip(6 * y, 0, 1)
    lines += rng.exponential(0.03) * np.sin(y * rng.uniform(30, 50) + 6 * x**2) * _bump(x, y, (0, -0.7), 0.7, 0.25)
    detail = head.pixels - cv2.GaussianBlur(head.pixels, (0, 0), rng.uniform(1, 5)).astype(np.float32)
    pixels = (head.pixels + amount * rng.uniform(-0.3, 1) * detail) * np.exp(-amount * lines)
    stretch, taper = amount * rng.normal(0, [0.025, 0.02])
    shape = head.shape * np.column_stack([1 + stretch + taper * head.shape[:, 1], np.ones(len(head.shape))])
    return Head(warped(pixels.clip(0, 255).astype(np.uint8), STAGE, head.shape, shape, 16), shape)


def with_glasses(head: Head, rng: Generator) -> Head:
    x, y = _grid(STAGE.size_px)
    width, height, corner = rng.uniform(0.36, 0.5), rng.uniform(0.2, 0.46), rng.uniform(2, 4)
    across, down = np.abs(np.abs(x) - 0.53), y - rng.uniform(0.0, 0.2)
    down = down - rng.uniform(0, 0.25) * (np.abs(x) - 0.53) * (down > 0)
    radius = ((across / width) ** corner + np.abs(down / height) ** corner) ** (1 / corner)
    thickness = rng.uniform(0.015, 0.05)
    rim = np.clip(1.2 - np.abs(radius - 1) * height / thickness, 0, 1)
    bar = np.clip(1.2 - np.abs(down + 0.1) / thickness, 0, 1) * (radius > 1) * (np.abs(x) < 1.15)
    frame = np.maximum(rim, bar) * rng.uniform(0.5, 1)
    glare = rng.exponential(35) * _bump(np.abs(x), y, (rng.uniform(0.3, 0.8), rng.uniform(-0.1, 0.2)), 0.12, 0.08)
    pixels = np.where(radius < 1, head.pixels * rng.uniform(0.8, 1.05) + glare, head.pixels)
    pixels = pixels + (radius < 1) * rng.exponential(12) * np.maximum(_enlarged(rng.normal(-0.7, 1, (60, 45))), 0) * 4
    tone = rng.choice([20, 40, 70, 200])
    pixels = pixels * (1 - rng.uniform(0, 0.4) * np.roll(rim, rng.integers(2, 8), 0))  # The rim's shadow.
    return Head((pixels * (1 - frame) + tone * frame).clip(0, 255).astype(np.uint8), head.shape)


def with_hair(head: Head, rng: Generator, beard: bool) -> Head:
    """A beard or moustache, from stubble to one that hides the jaw and the lips, or else a fringe."""
    x, y = _grid(STAGE.size_px)
    if beard:
        lips = _bump(x, y, head.shape[[UPPER_LIP, LOWER_LIP]].mean(0), *rng.uniform([0.25, 0.04], [0.45, 0.15]))
        line = head.shape[NOSE, 1] + rng.uniform(-0.02, 0.1) + rng.uniform(0, 0.5) * np.abs(x) - rng.random() * x**4
        cover = np.clip((y - line) * 8, 0, 1) * np.clip(1 - 2 * lips, 0, 1)
        reach = rng.uniform([0.35, 0.15], [1.2, 1.2]) if rng.random() < 0.5 else rng.uniform([1.2, 1], [1.5, 1.8])
        cover *= np.clip(6 * _bump(x, y, (0, 1), *reach) - 2, 0, 1)
    else:
        cover = np.clip((rng.uniform(-0.7, -0.2) + rng.normal(0, 0.2) * x + 0.2 * x**2 - y) * 6, 0, 1) * (y < 0.5)
    strands = _enlarged(rng.normal(0, rng.uniform(0.6, 2.2), (rng.integers(30, 90) if beard else 12, 110)))
    curls = [rng.normal(0, rng.uniform(0, 0.08), (24, 24)) for _ in range(2)]
    strands = _pulled(strands, curls[0], curls[1]) + _enlarged(rng.normal(0, 0.7, (12, 12)))
    cover = np.clip(cover * rng.uniform(0.5, 1.8) * (1 + 0.2 * strands), 0, 1)
    hair = rng.uniform(15, 130) * (1 + 0.2 * strands)
    return Head((head.pixels * (1 - cover) + hair * cover).clip(0, 255).astype(np.uint8), head.shape)


def relit(head: Head, rng: Generator, strength: float) -> Head:
    """Shade the face from a random direction, against a random backdrop."""
    x, y = _grid(_FIELD_PX)
    down, across = np.gradient(_depth(x, y, head.shape), x[0, 1] - x[0, 0])
    lamp = np.array([rng.normal(0, 1.1), rng.normal(-0.2, 0.7), 1])
    facing = (lamp[2] - across * lamp[0] - down * lamp[1]) / np.sqrt(1 + across**2 + down**2) / np.linalg.norm(lamp)
    light = (1 - strength + strength * 1.3 * np.maximum(facing, 0)) * np.exp(rng.normal(0, 0.25 * strength) * x)
    # What the dome leaves out: shadows under the brows, nose and chin, and light from many places at once.
    hollows = _at_eyes(x, y, head.shape, 0.33, 0.2) * rng.uniform(0.5, 1.5)
    hollows += _bump(x, y, head.shape[NOSE], 0.3, 0.12) + _bump(x, y, head.shape[LOWER_LIP] + [0, 0.12], 0.4, 0.12)
    blotches = cv2.resize(rng.normal(0, 0.16, rng.integers(8, 20, 2)), x.shape, interpolation=cv2.INTER_CUBIC)
    blotches = blotches + rng.uniform(-0.3, 1) * blotches[:, ::-1]
    light *= np.exp(strength * (blotches * rng.random() - hollows * rng.uniform(-0.3, 1) ** 3 * 1.4))
    shine = rng.exponential(25 * strength) * np.maximum(facing, 0) ** 24
    pixels = head.pixels * _enlarged(light) + _enlarged(shine)
    outside = _enlarged(np.clip((np.hypot(x / 1.3, (y - 0.25) / 1.85) - 1) * 10, 0, 1)) * (rng.random() < 0.7)
    backdrop = _enlarged(rng.normal(rng.uniform(0, 230), rng.uniform(0, 60), rng.integers(2, 14, 2)))
    return Head((pixels * (1 - outside) + backdrop * outside).clip(0, 255).astype(np.uint8), head.shape)


def varied(head: Head, rng: Generator, amount: float = 1.0) -> Head:
    """The same person at another moment. An `amount` of 1 spans what a webcam sees of someone facing it."""
    if rng.random() < 0.3 * amount:
        head = _speaking(head, rng)
    if rng.random() < 0.3 * amount:
        head = _blinking(head, rng)
    if rng.random() < 0.8:
        head = relit(head, rng, min(amount * rng.uniform(0, 0.9), 0.9))
    if rng.random() < 0.5:
        head = _creased(head, rng, amount)
    return posed(head, *(amount * rng.normal(0, [0.22, 0.15, 0.035, 0.03])))
