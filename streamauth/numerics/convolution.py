"""Small convolutional networks, on pictures and on spectrograms."""

from typing import NamedTuple

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.jit import kernel
from streamauth.numerics.linear import Network, affine, scaled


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


class ConvolutionalNetwork:
    """The `layers`, and then a linear map of each remaining row or of all at once."""

    def __init__(self, network: Network, layers: tuple[Convolution, ...]) -> None:
        self._shapes = [np.array((*layer.span, *layer.step, *layer.padding)) for layer in layers]
        # These are small and used many times over, so unpacking them each time would cost more than it saves.
        self._kernels = [w * s[:, None] for w, s in zip(network.weights[:-1], network.scales, strict=False)]
        self._weights: Array = network.weights[-1]
        self._scales = network.scales[-1]
        self.size = len(network.weights[-1])

    def __call__(self, *inputs: Array) -> Array:
        """Contiguous float32 (rows, columns, channels) to (remaining rows or 1, `size`). Of several, the mean."""
        hidden = sum(map(self._convolved, inputs)) / np.float32(len(inputs))
        return scaled(np.reshape(hidden, (-1, len(self._weights[0]) - 1)), self._weights, self._scales, -np.inf)

    def _convolved(self, values: Array) -> Array:
        for shape, weights in zip(self._shapes, self._kernels, strict=True):
            patches = _patches(values, shape)
            rows, columns, size = patches.shape
            values = affine(patches.reshape(-1, size), weights).reshape(rows, columns, -1)
            np.maximum(values, 0, out=values)
        return values
