"""Small matrix products for the per-frame path, where BLAS would wake its threads for nothing."""

import numpy as np

from streamauth.core.arrays import Array, Arrays
from streamauth.core.jit import kernel


@kernel
def affine(inputs: Array, weights: Array) -> Array:
    """``inputs @ weights[:, :-1].T + weights[:, -1]`` for float32 inputs (n, d) and weights (m, d + 1).

    The weights may be signed integers. Both must be contiguous.
    """
    (count, size), last = inputs.shape, len(weights) - 1
    if weights.shape[1] != size + 1:
        raise ValueError("The features and the weights differ in size.")
    out = np.empty((count, len(weights)), np.float32)
    for a in range(0, len(weights), 4):  # Four rows of weights by two inputs share their loads.
        b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
        wa, wb, wc, wd = weights[a], weights[b], weights[c], weights[d]
        biases = np.float32(wa[size]), np.float32(wb[size]), np.float32(wc[size]), np.float32(wd[size])
        for n in range(0, count - 1, 2):
            p, q = inputs[n], inputs[n + 1]
            pa, pb, pc, pd = qa, qb, qc, qd = biases
            for i in range(size):
                va, vb, vc, vd = np.float32(wa[i]), np.float32(wb[i]), np.float32(wc[i]), np.float32(wd[i])
                pa, pb, pc, pd = pa + p[i] * va, pb + p[i] * vb, pc + p[i] * vc, pd + p[i] * vd
                qa, qb, qc, qd = qa + q[i] * va, qb + q[i] * vb, qc + q[i] * vc, qd + q[i] * vd
            out[n, a], out[n, b], out[n, c], out[n, d] = pa, pb, pc, pd
            out[n + 1, a], out[n + 1, b], out[n + 1, c], out[n + 1, d] = qa, qb, qc, qd
        if count % 2:
            p, n = inputs[count - 1], count - 1
            pa, pb, pc, pd = biases
            for i in range(size):
                va, vb, vc, vd = np.float32(wa[i]), np.float32(wb[i]), np.float32(wc[i]), np.float32(wd[i])
                pa, pb, pc, pd = pa + p[i] * va, pb + p[i] * vb, pc + p[i] * vc, pd + p[i] * vd
            out[n, a], out[n, b], out[n, c], out[n, d] = pa, pb, pc, pd
    return out


@kernel
def scaled(inputs: Array, weights: Array, scales: Array, floor: float) -> Array:
    """`affine` times `scales` (m,), and no lower than `floor`."""
    out = affine(inputs, weights)
    for n in range(len(out)):
        for m in range(len(scales)):
            value = out[n, m] * scales[m]
            out[n, m] = floor if value < floor else value
    return out


@kernel
def moments(values: Array) -> tuple[float, float]:
    """The mean and the variance of a vector."""
    total = squares = 0.0
    for n in range(len(values)):
        total += values[n]
    for n in range(len(values)):
        squares += (values[n] - total / len(values)) ** 2
    return total / len(values), squares / len(values)


def with_bias(weights: Array, bias: Array | float = 0.0) -> Array:
    """Weights (m, d) and a bias (m,) in the layout that `affine` takes."""
    out = np.empty((len(weights), weights.shape[1] + 1), np.float32)
    out[:, :-1], out[:, -1] = weights, bias
    return out


class Layer:
    """`affine` with the weights held as integers, since reading them takes longer than multiplying by them."""

    def __init__(self, weights: Array, kind: type[np.signedinteger] = np.int16) -> None:
        self.scales = (np.maximum(weights.max(1), -weights.min(1)) / np.iinfo(kind).max + 1e-30).astype(np.float32)
        self.weights = np.empty(weights.shape, kind)
        for start in range(0, len(weights), 1024):  # A large gallery's floats are not held twice.
            rows = slice(start, start + 1024)
            self.weights[rows] = np.rint(weights[rows] / self.scales[rows, None])

    def __call__(self, inputs: Array) -> Array:
        return scaled(inputs, self.weights, self.scales, -np.inf)


@kernel
def forward(inputs: Array, weights: tuple[Array, ...], scales: tuple[Array, ...]) -> Array:
    for n in range(len(weights)):
        inputs = scaled(inputs, weights[n], scales[n], 0.0 if n + 1 < len(weights) else -np.inf)
    return inputs


class Network:
    """A perceptron with rectified hidden layers, stored in a model as ``NAME0``, ``NAME1`` and so on."""

    def __init__(self, model: Arrays, name: str) -> None:
        layers = [Layer(model[f"{name}{n}"]) for n in range(len(model)) if f"{name}{n}" in model]
        self.weights, self.scales = tuple(each.weights for each in layers), tuple(each.scales for each in layers)

    def __call__(self, inputs: Array) -> Array:
        return forward(inputs, self.weights, self.scales)
