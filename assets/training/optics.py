"""What poor cameras, poor light and things in the way do to a picture, grey or colour."""

import cv2
import numpy as np

from streamauth.core.arrays import Array

Generator = np.random.Generator


def clutter(rng: Generator, rows: int, columns: int) -> Array:
    """A patch of nothing in particular: smooth shading, with or without edges."""
    coarse = rng.normal(rng.uniform(20, 220), rng.uniform(3, 60), rng.integers(2, 9, 2))
    patch = cv2.resize(coarse, (columns, rows)).clip(0, 255).astype(np.uint8)
    for _ in range(rng.choice([0, 0, 6, 30])):
        start, end = rng.integers([columns, rows], size=(2, 2)).tolist()
        draw = cv2.line if rng.random() < 0.5 else cv2.rectangle
        draw(patch, start, end, (int(rng.integers(256)),), int(rng.integers(1, 14)))
    return patch


def covered(picture: Array, rng: Generator) -> Array:
    """Put something in front of the picture's middle."""
    size = len(picture)
    mask = np.zeros(picture.shape[:2], np.uint8)
    box = (size * rng.uniform(0.25, 0.75, 2)).tolist(), (size * rng.uniform(0.15, 0.7, 2)).tolist(), rng.normal(0, 25)
    cv2.fillConvexPoly(mask, cv2.boxPoints(box).astype(np.int32), (1,))
    return np.where(mask.T, clutter(rng, size, picture.shape[1]).T, picture.T).T.copy()


def shaken(picture: Array, rng: Generator) -> Array:
    """Motion blur."""
    trail = np.zeros((21, 21), np.float32)
    dx, dy = rng.normal(0, [4, 2]).clip(-10, 10).round().astype(int).tolist()
    cv2.line(trail, (10 - dx, 10 - dy), (10 + dx, 10 + dy), (1,), int(rng.integers(1, 4)))
    return cv2.filter2D(picture, -1, trail / trail.sum())


def filmed(picture: Array, rng: Generator, harshness: float, grain: Generator | None = None) -> Array:
    """Focus, resolution, exposure, sensor noise and compression, from good (0) to barely usable (1).

    With the noise drawn from a separate `grain`, the same `rng` state gives further frames of the same camera.
    """
    size = picture.shape[1::-1]
    scale = 1 - harshness * rng.uniform(0, 0.6)
    soft = cv2.GaussianBlur(picture.astype(np.float32), (0, 0), 0.3 + rng.uniform(0, 0.5 + 1.2 * harshness))
    small = cv2.resize(soft, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR)
    gain = np.exp(rng.normal(0.05, 0.27) - harshness * rng.uniform(0, 1.6))
    exposed = 255 * gain * (small / 255) ** np.float32(np.exp(rng.normal(0, 0.25)))
    exposed += (grain or rng).standard_normal(small.shape, np.float32) * rng.uniform(0.3, 1.5 + 5 * harshness)
    jpeg = [cv2.IMWRITE_JPEG_QUALITY, int(rng.uniform(80 - 50 * harshness, 98))]
    decoded = cv2.imdecode(cv2.imencode(".jpg", exposed.clip(0, 255).astype(np.uint8), jpeg)[1], cv2.IMREAD_UNCHANGED)
    assert decoded is not None
    return cv2.resize(decoded, size)


def spoiled(picture: Array, rng: Generator, harshness: float) -> Array:
    """`filmed`, and the harsher the more often covered or shaken too."""
    if rng.random() < 0.3 * harshness:
        picture = covered(picture, rng)
    elif rng.random() < 0.3 * harshness:
        picture = shaken(picture, rng)
    return filmed(picture, rng, harshness)
