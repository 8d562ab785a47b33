"""What sets one made-up person apart: their parts, build, age, glasses and hair."""

import cv2
import numpy as np

from streamauth.core.arrays import Array
from streamauth.vision.augmentation import (
    STAGE,
    Head,
    at_eyes,
    bump,
    enlarged,
    face_grid,
    moved_by,
    pulled,
    warped,
)
from streamauth.vision.geometry import LOWER_LIP, MOUTH_CORNERS, NOSE, UPPER_LIP, moved

Generator = np.random.Generator


def spliced(upper: Head, middle: Head, lower: Head, shape: Array) -> Head:
    """A new person: one face's eyes, another's nose and a third's mouth, on these landmarks."""
    y = face_grid(STAGE.size_px)[1]
    layers = [warped(head.pixels, STAGE, head.shape, shape).astype(np.float32) for head in (upper, middle, lower)]
    layers = [layer * (layers[0][98:140, 74:134].mean() / layer[98:140, 74:134].mean()) for layer in layers]
    below_eyes, below_nose = (np.clip((y - row) / 0.2 + 0.5, 0, 1) for row in (0.3, shape[NOSE, 1] + 0.14))
    mixed = layers[0] * (1 - below_eyes) + layers[1] * (below_eyes - below_nose) + layers[2] * below_nose
    return Head(mixed.clip(0, 255).astype(np.uint8), shape)


def reshaped(head: Head, rng: Generator) -> Head:
    """Another build: a fuller or leaner face, and a larger or smaller nose, mouth, eyes and brows."""
    cheeks, nose, droop, mouth, lips, eyes, brows, chin, forehead = rng.normal(
        [0.03, 0.04, 0.01, 0, -0.15, -0.15, 0.02, 0.02, 0.2], [0.06, 0.13, 0.035, 0.08, 0.22, 0.2, 0.045, 0.07, 0.2]
    ).tolist()
    middle = head.shape[[UPPER_LIP, LOWER_LIP]].mean(0)

    def shift(x: Array, y: Array) -> tuple[Array, Array]:
        on_nose, on_mouth = bump(x, y, head.shape[NOSE] - [0, 0.1], 0.35, 0.25), bump(x, y, middle, 0.6, 0.22)
        across = x * (cheeks * bump(x, y, (0, 1.2), 3, 0.8) + nose * on_nose + mouth * on_mouth)
        down = droop * on_nose + lips * (y - middle[1]) * on_mouth + eyes * y * at_eyes(x, y, head.shape, 0.3, 0.17)
        down -= forehead * np.clip(-0.5 - y, 0, 1.2)
        return across, down + brows * bump(x, y, (0, -0.35), 1.1, 0.2) + chin * bump(x, y, (0, 1.9), 1.2, 0.5)

    return moved_by(head, shift)


def aged(head: Head, rng: Generator) -> Head:
    """Lines, bags and blotches of this person's own, with brows that may have paled."""
    x, y = face_grid(STAGE.size_px)
    side = np.abs(x)
    lines: Array = np.zeros(x.shape, np.float32)
    corner = head.shape[MOUTH_CORNERS[1]]
    folds = [
        [(0.3, 0.52), (corner[0] + 0.08, 0.82), (corner[0] + 0.17, corner[1] + 0.05)],  # From the nose to the mouth.
        [corner, corner + np.array([0.08, 0.2]), corner + np.array([0.08, 0.5])],
        [(0.27, 0.1), (0.48, 0.24), (0.78, 0.2)],  # Under the eye.
        [(0.3, 0.17), (0.5, 0.35), (0.75, 0.42)],
        [(0.3, -0.06), (0.55, -0.11), (0.85, 0.06)],  # The hooded lid.
        [(0.07, -0.5), (0.08, -0.35), (0.11, -0.2)],  # Between the brows.
        [(0.78, 0.03), (0.9, 0.07), (1.0, 0.15)],
        [(0.85, 0.6), (0.85, 1.0), (0.75, 1.4)],  # The cheek.
        [(0, 1.42), (0.15, 1.43), (0.3, 1.52)],  # The chin.
        *([(0, row), (0.35, row - 0.03), (0.7, row + 0.03)] for row in rng.uniform(-1.05, -0.55, 3)),
    ]
    for fold in folds:
        points, depth = np.array(fold) + rng.normal(0, 0.03, (3, 2)), rng.exponential(0.3)
        curve = np.vander(np.linspace(0, 2, 8), 3) @ np.polyfit([0, 1, 2], points, 2)
        for mirror in (-1, 1):
            path = moved(curve * [mirror, 1] + rng.normal(0, 0.012, 2), STAGE.pose)
            cv2.polylines(lines, [path.round().astype(np.int32)], False, (min(depth, 0.8) * rng.uniform(0.7, 1.3),))
    lines = cv2.GaussianBlur(lines, (0, 0), rng.uniform(0.7, 1.3))
    bulge = cv2.GaussianBlur(lines, (0, 0), 2.5)
    shade = lines + 1.5 * np.roll(bulge, 1, 0) - 1.5 * np.roll(bulge, -4, 0)
    blotches = sum(cv2.resize(rng.normal(0, rng.uniform(0, 0.04), (n, n)), x.shape) for n in (20, 45, 90))
    skin = cv2.morphologyEx(head.pixels, cv2.MORPH_CLOSE, np.ones((13, 5), np.uint8)).astype(np.float32)
    paled = rng.uniform(0, 1) * np.minimum(1.5 * bump(side, y, (0.55, -0.33), 0.5, 0.17), 1)
    pixels = (head.pixels + paled * (skin - head.pixels)) * np.exp(blotches - shade)
    return Head(pixels.clip(0, 255).astype(np.uint8), head.shape)


def with_glasses(head: Head, rng: Generator) -> Head:
    x, y = face_grid(STAGE.size_px)
    width, height, corner = rng.uniform(0.36, 0.5), rng.uniform(0.2, 0.46), rng.uniform(2, 4)
    across, down = np.abs(np.abs(x) - 0.53), y - rng.uniform(0.0, 0.2)
    down = down - rng.uniform(0, 0.25) * (np.abs(x) - 0.53) * (down > 0)
    radius = ((across / width) ** corner + np.abs(down / height) ** corner) ** (1 / corner)
    thickness = rng.uniform(0.015, 0.05)
    rim = np.clip(1.2 - np.abs(radius - 1) * height / thickness, 0, 1)
    bar = np.clip(1.2 - np.abs(down + 0.1) / thickness, 0, 1) * (radius > 1) * (np.abs(x) < 1.15)
    frame = np.maximum(rim, bar) * rng.uniform(0.5, 1)
    glare = rng.exponential(35) * bump(np.abs(x), y, (rng.uniform(0.3, 0.8), rng.uniform(-0.1, 0.2)), 0.12, 0.08)
    pixels = np.where(radius < 1, head.pixels * rng.uniform(0.8, 1.05) + glare, head.pixels)
    pixels = pixels + (radius < 1) * rng.exponential(12) * np.maximum(enlarged(rng.normal(-0.7, 1, (60, 45))), 0) * 4
    tone = rng.choice([20, 40, 70, 200])
    pixels = pixels * (1 - rng.uniform(0, 0.4) * np.roll(rim, rng.integers(2, 8), 0))  # The rim's shadow.
    return Head((pixels * (1 - frame) + tone * frame).clip(0, 255).astype(np.uint8), head.shape)


def with_hair(head: Head, rng: Generator, beard: bool) -> Head:
    """A beard or moustache, from stubble to one that hides the jaw and the lips, or else a fringe."""
    x, y = face_grid(STAGE.size_px)
    if beard:
        lips = bump(x, y, head.shape[[UPPER_LIP, LOWER_LIP]].mean(0), *rng.uniform([0.25, 0.04], [0.45, 0.15]))
        line = head.shape[NOSE, 1] + rng.uniform(-0.02, 0.1) + rng.uniform(0, 0.5) * np.abs(x) - rng.random() * x**4
        cover = np.clip((y - line) * 8, 0, 1) * np.clip(1 - 2 * lips, 0, 1)
        reach = rng.uniform([0.35, 0.15], [1.2, 1.2]) if rng.random() < 0.5 else rng.uniform([1.2, 1], [1.5, 1.8])
        cover *= np.clip(6 * bump(x, y, (0, 1), *reach) - 2, 0, 1)
    else:
        cover = np.clip((rng.uniform(-0.7, -0.2) + rng.normal(0, 0.2) * x + 0.2 * x**2 - y) * 6, 0, 1) * (y < 0.5)
    strands = enlarged(rng.normal(0, rng.uniform(0.6, 2.2), (rng.integers(30, 90) if beard else 12, 110)))
    curls = [rng.normal(0, rng.uniform(0, 0.08), (24, 24)) for _ in range(2)]
    strands = pulled(strands, curls[0], curls[1]) + enlarged(rng.normal(0, 0.7, (12, 12)))
    cover = np.clip(cover * rng.uniform(0.5, 1.8) * (1 + 0.2 * strands), 0, 1)
    hair = rng.uniform(15, 130) * (1 + 0.2 * strands)
    return Head((head.pixels * (1 - cover) + hair * cover).clip(0, 255).astype(np.uint8), head.shape)
