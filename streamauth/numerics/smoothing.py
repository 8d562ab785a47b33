"""Gaussian smoothing as a matrix, for many small pictures at once and for uneven times."""

import numpy as np

from streamauth.core.arrays import Array


def gaussian_weights(wanted: Array, given: Array, width: float) -> Array:
    """(wanted, given): times values at the `given` places, it makes their local means at the `wanted` ones."""
    distances = np.abs(wanted[:, None] - given) / width
    weights = np.exp(-(distances**2) / 2) * (distances < 6)  # Smaller ones could be denormal, which is slow.
    return (weights / weights.sum(1, keepdims=True)).astype(np.float32)
