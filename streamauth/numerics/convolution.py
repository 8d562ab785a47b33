"""Small convolutional networks, on pictures and on spectrograms."""

from typing import NamedTuple

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.jit import kernel
from streamauth.numerics.linear import Network, scaled


class Convolution(NamedTuple):
    """A rectified layer. Each pair is rows and then columns."""

    channels: int
    span: tuple[int, int]
    step: tuple[int, int]
    padding: tuple[int, int]


@kernel
def _patches(values: Array, shape: Array) -> Array:
    """(rows, columns, channels) to (new rows, new columns, what each output sees). Outside is zero."""
    rows, columns, channels = values.shape
    tall, wide, down, across, top, left = shape
    new_rows, new_columns = (rows + 2 * top - tall) // down + 1, (columns + 2 * left - wide) // across + 1
    out = np.zeros((new_rows, new_columns, tall * wide * channels), np.float32)
    for row in range(new_rows):
        for i in range(max(top - row * down, 0), min(tall, rows + top - row * down)):
            line = values[row * down - top + i].reshape(-1)
            for column in range(new_columns):
                first = column * across - left
                source = line[max(first, 0) * channels : min(first + wide, columns) * channels]
                target = out[row, column, (i * wide + max(-first, 0)) * channels :]
                for n in range(len(source)):
                    target[n] = source[n]
    return out


@kernel
def _convolved(values: Array, shapes: Array, weights: tuple[Array, ...], scales: tuple[Array, ...]) -> Array:
    for n in range(len(shapes)):
        patches = _patches(values, shapes[n])
        rows, columns, size = patches.shape
        values = scaled(patches.reshape(-1, size), weights[n], scales[n], 0.0).reshape(rows, columns, -1)
    return scaled(values.reshape(-1, weights[-1].shape[1] - 1), weights[-1], scales[-1], -np.inf)


class ConvolutionalNetwork:
    """The `layers`, and then a linear map of each remaining row or of all at once."""

    def __init__(self, network: Network, layers: tuple[Convolution, ...]) -> None:
        self._network = network
        self._shapes = np.array([(*layer.span, *layer.step, *layer.padding) for layer in layers])
        self.size = len(network.weights[-1])

    def __call__(self, values: Array) -> Array:
        """Contiguous float32 (rows, columns, channels) to (remaining rows or 1, `size`)."""
        return _convolved(values, self._shapes, self._network.weights, self._network.scales)
