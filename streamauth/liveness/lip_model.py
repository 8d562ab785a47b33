"""The canonical correlation of mouth motion with mouth shapes: of people in general, and of one person."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from streamauth.core.arrays import Array, Arrays
from streamauth.core.assets import model

_COMPONENTS, _MOUTH_RIDGE, _SHAPES_RIDGE = 16, 4.0, 0.4
_OWN_WORTH = 0.92
"""A person's own model also fits dubs of their mouth a little better, so its agreement counts for less."""


def moments(mouth: Array, shapes: Array) -> Arrays:
    """All that a model needs of some speech, with a row for each step."""
    return {"mouth": mouth.T @ mouth, "shapes": shapes.T @ shapes, "both": mouth.T @ shapes}


def pooled(weighted: Iterable[tuple[Arrays, float]]) -> Arrays:
    total: Arrays = {}
    for each, weight in weighted:
        total = {key: total.get(key, 0) + weight * value for key, value in each.items()}
    return {key: value / np.trace(total["shapes"]) * len(total["shapes"]) for key, value in total.items()}


def _whitening(moment: Array, ridge: float) -> Array:
    return np.linalg.inv(np.linalg.cholesky(moment + ridge * moment.diagonal().mean() * np.eye(len(moment)))).T


def fitted(found: Arrays, worth: float = 1.0) -> Arrays:
    """From `moments`: the pairs of directions along which mouths and shapes agree, and the weight of each."""
    a, b = _whitening(found["mouth"], _MOUTH_RIDGE), _whitening(found["shapes"], _SHAPES_RIDGE)
    left, strengths, right = np.linalg.svd(a.T @ found["both"] @ b, full_matrices=False)
    weights = strengths[:_COMPONENTS] ** 1.5
    parts = a @ left[:, :_COMPONENTS], b @ right[:_COMPONENTS].T, worth * weights / weights.sum()
    return {key: part.astype(np.float32) for key, part in zip(("mouth", "shapes", "weights"), parts, strict=True)}


@cache
def general_model() -> Arrays:
    return fitted(model("lips"))


def own_model(own: Arrays, general: Arrays) -> Arrays:
    """From one person's `moments` and everyone's, which count alike."""
    return fitted(pooled([(pooled([(own, 1)]), 1), (general, 1)]), _OWN_WORTH)
