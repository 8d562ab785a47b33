"""Small matrix products for the per-frame path, where BLAS would wake its threads for nothing."""

import numpy as np

from streamauth.arrays import Array, Arrays
from streamauth.jit import kernel


@kernel
def affine(inputs: Array, weights: Array) -> Array:
    """``inputs @ weights[:, :-1].T + weights[:, -1]`` for float32 inputs (n, d) and weights (m, d + 1) of any type."""
    count, size = inputs.shape
    out = np.empty((count, len(weights)), np.float32)
    for m in range(len(weights)):
        row = weights[m]
        for n in range(count):
            vector = inputs[n]
            total = np.float32(0)
            for d in range(size):
                total += np.float32(row[d]) * vector[d]
            out[n, m] = total + row[size]
    return out


def with_bias(weights: Array, bias: Array | float = 0.0) -> Array:
    """Weights (m, d) and a bias (m,) in the layout that `affine` takes."""
    return np.ascontiguousarray(np.column_stack([weights, np.broadcast_to(bias, len(weights))]), np.float32)


class Network:
    """A perceptron with rectified hidden layers, stored in a model as ``NAME0``, ``NAME1`` and so on."""

    def __init__(self, model: Arrays, name: str) -> None:
        self.layers = [model[f"{name}{n}"] for n in range(len(model)) if f"{name}{n}" in model]

    def __call__(self, inputs: Array) -> Array:
        for layer in self.layers[:-1]:
            inputs = affine(inputs, layer)
            np.maximum(inputs, 0, out=inputs)
        return affine(inputs, self.layers[-1])
