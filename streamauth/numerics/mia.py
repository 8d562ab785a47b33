"""Mutual Interdependence Analysis (Claussen, Rosca and Damper)."""

import numpy as np
from numpy.typing import ArrayLike

from streamauth.core.arrays import Array, unit


def mia(inputs: ArrayLike, ridge: float = 0.0) -> Array:
    """The unit vector in the span of the `inputs` that has the same inner product with each of them.

    `inputs` is (n, d), one input per row, real or complex; a stack (..., n, d) gives (..., d). With the inputs as
    the columns of X, this is the direction of ``X (X'X + lambda I)^-1 1``. Lambda is `ridge` times the inputs' mean
    squared length, so 0 is the paper's form, and a large ridge tends to the plain mean.

    Dependent inputs are allowed. Repeating one changes nothing at a ridge of 0, and where no vector has equal
    products the result is the least-squares one. If the inputs have nothing in common, such as x and -x, it is zero.
    """
    rows = np.asarray(inputs)
    if rows.ndim < 2 or 0 in rows.shape[-2:] or not np.issubdtype(rows.dtype, np.number):
        raise ValueError(f"MIA takes numbers in the shape (inputs, dimensions), not {rows.dtype} in {rows.shape}.")
    if not np.isfinite(rows).all():
        raise ValueError("MIA's inputs hold NaN or infinity.")
    if not 0 <= ridge < np.inf:
        raise ValueError(f"The ridge must be zero or a positive number, not {ridge}.")
    precision = np.finfo(rows.dtype if np.issubdtype(rows.dtype, np.inexact) else float).eps
    rows = rows.astype(np.result_type(rows, float))
    rows = rows / np.maximum(np.abs(rows).max(axis=(-2, -1), keepdims=True), np.finfo(float).tiny)
    left, sizes, right = np.linalg.svd(rows, full_matrices=False)
    # Directions that only rounding put into the span would otherwise be magnified the most.
    kept = sizes > sizes[..., :1] * precision * 4 * np.sqrt(max(rows.shape[-2:]))
    penalty = ridge * (sizes**2).sum(-1, keepdims=True) / rows.shape[-2]
    pulls = left.sum(-2) * kept
    pulls *= np.linalg.norm(pulls, axis=-1, keepdims=True) > 1e-9
    weights = pulls * sizes / np.where(kept, sizes**2 + penalty, 1) * (1 + penalty)
    return unit((weights[..., None, :] @ right)[..., 0, :])
