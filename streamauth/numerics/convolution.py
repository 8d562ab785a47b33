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
def _patches(values: Array, shape: Array, floor: float) -> Array:
    """(rows, columns, channels) to (new rows, new columns, what each output sees), which is no lower than `floor`.

    Outside is zero.
    """
    rows, columns, channels = values.shape
    tall, wide, down, across, top, left = shape
    line, run, lowest = (columns + 2 * left) * channels, np.uintp(wide * channels), np.float32(floor)
    padded, given = np.zeros((rows + 2 * top) * line, np.float32), values.ravel()
    for row in range(rows):  # Unsigned indices need no check for a negative one.
        source, target = np.uintp(row * columns * channels), np.uintp((row + top) * line + left * channels)
        for n in range(np.uintp(columns * channels)):
            padded[target + n] = lowest if given[source + n] < lowest else given[source + n]
    new_rows, new_columns = (rows + 2 * top - tall) // down + 1, (columns + 2 * left - wide) // across + 1
    out = np.empty((new_rows, new_columns, tall * wide * channels), np.float32)
    flat, target = out.ravel(), np.uintp(0)
    for row in range(new_rows):
        for column in range(new_columns):
            for i in range(tall):
                source = np.uintp((row * down + i) * line + column * across * channels)
                for n in range(run):
                    flat[target + n] = padded[source + n]
                target += run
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
        for n, (shape, weights) in enumerate(zip(self._shapes, self._kernels, strict=True)):
            patches = _patches(values, shape, 0.0 if n else -np.inf)
            rows, columns, size = patches.shape
            values = affine(patches.reshape(-1, size), weights).reshape(rows, columns, -1)
        return np.maximum(values, 0)
