"""How one face changes from moment to moment: speech, expression, light and pose."""

import cv2
import numpy as np

from streamauth.core.arrays import Array
from streamauth.vision.augmentation import (
    FIELD_PX,
    STAGE,
    Head,
    at_eyes,
    bump,
    enlarged,
    face_grid,
    head_depth,
    moved_by,
    open_mouth,
    posed,
    warped,
)
from streamauth.vision.geometry import LOWER_LIP, MOUTH_CORNERS, NOSE, UPPER_LIP

Generator = np.random.Generator


def _speaking(head: Head, rng: Generator) -> Head:
    opening = rng.uniform(0.03, 0.25)
    shape = head.shape.copy()
    shape[LOWER_LIP, 1] += opening
    jaw = shape[:, 1] > shape[LOWER_LIP, 1] + 0.05
    shape[jaw, 1] += 0.8 * opening * np.exp(-((shape[jaw, 0] / 0.9) ** 2))
    return Head(open_mouth(head.pixels, head.shape, STAGE.pose, opening, rng.uniform(0, 1.1)), shape)


def _expressive(head: Head, rng: Generator, amount: float) -> Head:
    """A squint, a glance, a frown or raised brows, and lips that press, stretch or twist."""
    squint, glance, frown, press, stretch, twist, sneer = (
        amount * rng.normal([0.3, 0, 0.01, 0.1, 0, 0, 0.01], [0.3, 0.03, 0.04, 0.25, 0.12, 0.07, 0.025])
    ).tolist()
    middle = head.shape[[UPPER_LIP, LOWER_LIP]].mean(0)

    def shift(x: Array, y: Array) -> tuple[Array, Array]:
        on_mouth, on_brows = bump(x, y, middle, 0.6, 0.28), bump(x, y, (0, -0.3), 0.55, 0.22)
        across = glance * at_eyes(x, y, head.shape, 0.12, 0.08) + x * (stretch * on_mouth - 1.5 * frown * on_brows)
        down = (twist * x - min(press, 0.6) * (y - middle[1])) * on_mouth + frown * on_brows
        down -= min(squint, 0.75) * (y - 0.03) * at_eyes(x, y, head.shape, 0.33, 0.2)
        return across, down - sneer * bump(x, y, (0, 0.7), 0.8, 0.4)

    return moved_by(head, shift)


def _creased(head: Head, rng: Generator, amount: float) -> Head:
    """The small changes of shape and the lines that come with expression, a near lens and hard light."""
    x, y = face_grid(STAGE.size_px)
    left, right = head.shape[MOUTH_CORNERS]
    across = np.abs(x - (left[0] + right[0]) / 2)
    fold = across - 0.33 - (right[0] - left[0] - 0.45) * np.sqrt(np.clip(y - 0.55, 0, 0.7)) * rng.uniform(0.7, 1.2)
    lines = rng.exponential(0.1) * np.exp(-((fold / 0.045) ** 2) - ((y - 0.95) / 0.35) ** 4)
    bags = np.hypot((across - 0.52) / 1.5, y) - rng.uniform(0.17, 0.27)
    lines += rng.exponential(0.05) * np.exp(-((bags / 0.035) ** 2)) * np.clip(6 * y, 0, 1)
    lines += rng.exponential(0.03) * np.sin(y * rng.uniform(30, 50) + 6 * x**2) * bump(x, y, (0, -0.7), 0.7, 0.25)
    detail = head.pixels - cv2.GaussianBlur(head.pixels, (0, 0), rng.uniform(1, 5)).astype(np.float32)
    pixels = (head.pixels + amount * rng.uniform(-0.3, 1) * detail) * np.exp(-amount * lines)
    stretch, taper = amount * rng.normal(0, [0.025, 0.02])
    shape = head.shape * np.column_stack([1 + stretch + taper * head.shape[:, 1], np.ones(len(head.shape))])
    return Head(warped(pixels.clip(0, 255).astype(np.uint8), STAGE, head.shape, shape, 16), shape)


def _from_above(x: Array, y: Array, shape: Array) -> Array:
    """The log gain that turns a studio's lamps, one on each side, into one lamp above the camera."""
    side, tip = np.abs(x), shape[NOSE, 1]
    lit = 0.25 * bump(x, y, (0, tip - 0.4), 0.17, 0.4) + 0.12 * bump(side, y, (0.6, 0.42), 0.25, 0.15)
    lit += 0.1 * bump(x, y, (0, -0.75), 0.7, 0.35) + 0.1 * bump(x, y, (0, 1.6), 0.3, 0.15)
    shaded = 0.25 * bump(side, y, (0.45, -0.03), 0.38, 0.2) + 0.2 * bump(side, y, (0.42, tip + 0.05), 0.13, 0.2)
    shaded += 0.15 * bump(x, y, (0, tip + 0.04), 0.25, 0.08) + 0.2 * bump(side, y, (1.1, 1.0), 0.35, 0.9)
    return lit - shaded


def relit(head: Head, rng: Generator, strength: float) -> Head:
    """Shade the face from a random direction, against a random backdrop."""
    x, y = face_grid(FIELD_PX)
    down, across = np.gradient(head_depth(x, y, head.shape), x[0, 1] - x[0, 0])
    lamp = np.array([rng.normal(0, 1.1), rng.normal(-0.2, 0.7), 1])
    facing = (lamp[2] - across * lamp[0] - down * lamp[1]) / np.sqrt(1 + across**2 + down**2) / np.linalg.norm(lamp)
    light = (1 - strength + strength * 1.3 * np.maximum(facing, 0)) * np.exp(rng.normal(0, 0.25 * strength) * x)
    # What the dome leaves out: shadows under the brows, nose and chin, and light from many places at once.
    hollows = at_eyes(x, y, head.shape, 0.33, 0.2) * rng.uniform(0.5, 1.5)
    hollows += bump(x, y, head.shape[NOSE], 0.3, 0.12) + bump(x, y, head.shape[LOWER_LIP] + [0, 0.12], 0.4, 0.12)
    blotches = cv2.resize(rng.normal(0, 0.16, rng.integers(8, 20, 2)), x.shape, interpolation=cv2.INTER_CUBIC)
    blotches = blotches + rng.uniform(-0.3, 1) * blotches[:, ::-1]
    light *= np.exp(strength * (blotches * rng.random() - hollows * rng.uniform(-0.3, 1) ** 3 * 1.4))
    light *= np.exp(rng.uniform(-0.3, 1.6) * _from_above(x, y, head.shape))
    shine = rng.exponential(25 * strength) * np.maximum(facing, 0) ** 24
    pixels = head.pixels * enlarged(light) + enlarged(shine)
    radius = enlarged(np.hypot(x, (y - 0.25) / 1.6))
    wall = (head.pixels > np.median(head.pixels[:40, [8, -9]]) - 22) * np.clip(radius * 10 - 10, 0, 1)
    outside = cv2.GaussianBlur(cv2.dilate(wall, np.ones((3, 3), np.uint8)), (3, 3), 0) * (rng.random() < 0.9)
    if rng.random() < 0.4:  # Hair and collar change too.
        outside = np.maximum(outside, np.clip((radius - rng.uniform(1.2, 1.5)) * 10, 0, 1))
    backdrop = enlarged(rng.normal(230 * rng.random() ** 1.6, rng.uniform(0, 60), rng.integers(2, 14, 2)))
    return Head((pixels * (1 - outside) + backdrop * outside).clip(0, 255).astype(np.uint8), head.shape)


def _at_distance(head: Head, rng: Generator, amount: float) -> Head:
    """From further away the cheeks and ears come out wider beside the nose. The studio's camera stood close."""
    far = amount * rng.normal(0.07, 0.07)

    def shift(x: Array, y: Array) -> tuple[Array, Array]:
        behind = np.minimum(0.15 - head_depth(x, y, head.shape), 1.1)
        return far * behind * x, 0.4 * far * behind * (y - 0.4)

    return moved_by(head, shift)


def _toned(head: Head, rng: Generator, amount: float) -> Head:
    """A camera's own contrast and sharpening, and the shine of a flash on skin."""
    pixels = head.pixels.astype(np.float32)
    level = float(pixels[80:140, 74:134].mean()) + 1
    detail = pixels - cv2.GaussianBlur(pixels, (0, 0), rng.uniform(1, 6))
    pixels += amount * (rng.exponential(0.12) * detail + rng.exponential(0.25) * np.maximum(detail, 0))
    contrast = np.float32(np.exp(amount * rng.normal(0.05, 0.15)))
    return Head((level * (np.maximum(pixels, 0) / level) ** contrast).clip(0, 255).astype(np.uint8), head.shape)


def varied(head: Head, rng: Generator, amount: float = 1.0) -> Head:
    """The same person at another moment. An `amount` of 1 spans what a webcam sees of someone facing it."""
    if rng.random() < 0.3 * amount:
        head = _speaking(head, rng)
    if rng.random() < 0.65 * amount:
        head = _expressive(head, rng, amount)
    if rng.random() < 0.5:
        head = _creased(head, rng, amount)
    if rng.random() < 0.85:
        head = relit(head, rng, min(amount * rng.uniform(0, 0.9), 0.9))
    if rng.random() < 0.6:
        head = _toned(head, rng, amount)
    if rng.random() < 0.7:
        head = _at_distance(head, rng, amount)
    return posed(head, *(amount * rng.normal(0, [0.22, 0.15, 0.035, 0.03])).clip(-0.7, 0.7))
