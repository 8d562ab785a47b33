"""Fits the aligner's steps on varied views of outlined faces."""

from collections.abc import Sequence

import cv2
import numpy as np
from streamauth_assets.training.looks import with_glasses, with_hair
from streamauth_assets.training.optics import spoiled
from streamauth_assets.training.variation import varied

from streamauth.core.arrays import Array, Arrays
from streamauth.numerics.linear import with_bias
from streamauth.vision.aligner import CELL_PX, FIRST_TRACKING_STEP, described, glance_at
from streamauth.vision.augmentation import Head
from streamauth.vision.geometry import inverse, moved, pose_of
from streamauth.vision.sampling import planes

Generator = np.random.Generator


def dressed(head: Head, rng: Generator) -> Head:
    """Sometimes add the glasses, beards and fringes that studio portraits lack."""
    if rng.random() < 0.25:
        head = with_hair(head, rng, beard=True)
    if rng.random() < 0.15:
        head = with_hair(head, rng, beard=False)
    return with_glasses(head, rng) if rng.random() < 0.3 else head


def jittered(shape: Array, rng: Generator, amount: float) -> Array:
    """Misplace a shape. An `amount` of 1 is a little worse than a cascade detector's box."""
    pose = pose_of(shape)
    turn, zoom, dx, dy = amount * rng.normal(0, [9, 0.11, 0.14, 0.14])
    move = cv2.getRotationMatrix2D(shape.mean(0).tolist(), turn, float(np.exp(zoom)))
    move[:, 2] += pose[:, :2] @ [dx, dy]
    return moved(shape, move)


def ridge(inputs: Array, targets: Array, penalty: float) -> Array:
    """Least squares in the layout that `affine` takes."""
    centre, middle = inputs.mean(0), targets.mean(0)
    centred = inputs - centre
    gram = (centred.T @ centred).astype(float) / len(inputs) + penalty * np.eye(inputs.shape[1])
    weights = np.linalg.solve(gram, centred.T @ (targets - middle).astype(np.float32) / len(inputs)).T
    return with_bias(weights, middle - weights @ centre)


def fit_aligner(heads: Sequence[Head], rng: Generator, views: int = 16000) -> Arrays:
    """Each step learns to undo the errors left by those before it, mixed with fresh errors of a similar size."""
    mean_shape = np.mean([head.shape for head in heads], axis=0)
    pictures, truths = [], []
    for index in rng.integers(len(heads), size=views):
        view = varied(dressed(heads[index], rng), rng, 1.15)
        pictures.append(spoiled(view.pixels, rng, rng.random() ** 2))
        truths.append(view.shape_px)
    pictures, truths = pictures * 3, truths * 3

    def start(truth: Array, amount: float, likeness: float) -> Array:
        return jittered(likeness * truth + (1 - likeness) * moved(mean_shape, pose_of(truth)), rng, amount)

    shapes = [start(truth, 1, 0) for truth in truths]
    steps = []
    for step, amount in enumerate((1, 0.5, 0.3, 0.3, 0.12)):
        for n in rng.choice(len(shapes), len(shapes) // 3, replace=False):
            shapes[n] = start(truths[n], amount, rng.uniform(0.4, 1) * (step >= FIRST_TRACKING_STEP))
        rows, errors, frames = [], [], []
        for picture, shape, truth in zip(pictures, shapes, truths, strict=True):
            glance = glance_at(planes(picture), shape)
            rows.append(described(glance, step)[0])
            errors.append((moved(truth, inverse(glance.to_picture)) - glance.points).ravel())
            frames.append((glance.points, glance.to_picture))
        features, targets = np.array(rows), np.array(errors)
        # Faces that are already lost would otherwise set the later steps.
        sizes = np.linalg.norm(targets, axis=1)
        kept = sizes <= np.quantile(sizes, 0.97 if step else 1)
        steps.append(ridge(features[kept], targets[kept], 6e-4))
        moves = (features @ steps[-1][:, :-1].T + steps[-1][:, -1]).reshape(len(shapes), -1, 2)
        shapes = [moved(points + move, matrix) for (points, matrix), move in zip(frames, moves, strict=True)]
    assert len(steps) == len(CELL_PX)
    return {"mean_shape": mean_shape, "steps": np.array(steps)}
