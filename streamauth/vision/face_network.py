"""A small network's view of a face, which bears a turned head or a grimace better than fixed textures do."""

from functools import cached_property

import cv2
import numpy as np

from streamauth.core.arrays import Array, Arrays
from streamauth.numerics.convolution import Convolution, ConvolutionalNetwork
from streamauth.numerics.linear import Network

LAYERS = (
    Convolution(16, (5, 5), (2, 2), (2, 2)),
    Convolution(32, (3, 3), (2, 2), (1, 1)),
    Convolution(32, (3, 3), (1, 1), (1, 1)),
    Convolution(64, (3, 3), (2, 2), (1, 1)),
    Convolution(64, (3, 3), (1, 1), (1, 1)),
)
_SHARE = 0.45


def network_input(crop: Array) -> Array:
    """A grey `CROP` as (72, 60, 1): its detail, whatever the exposure and contrast."""
    small = cv2.resize(crop[4:124, 14:114], (60, 72), interpolation=cv2.INTER_AREA).astype(np.float32)
    tones = cv2.log(small + (cv2.mean(small[15:60, 12:48])[0] / 4 + 1))
    detail = tones - cv2.blur(tones, (15, 15))
    return (detail / (cv2.meanStdDev(detail[10:65, 10:50])[1].item() + 0.02))[..., None]


def _of_both_sides(network: ConvolutionalNetwork, crop: Array) -> Array:
    picture = network_input(crop)
    return network(picture, picture[:, ::-1].copy())[0]


class FaceNetwork:
    def __init__(self, model: Arrays) -> None:
        self._model = model

    @cached_property
    def _plain(self) -> ConvolutionalNetwork:
        return ConvolutionalNetwork(Network(self._model, "layer"), LAYERS)

    @cached_property
    def _projecting(self) -> ConvolutionalNetwork:
        """With the projection folded into the last layer, which then takes half as long to read."""
        axes, last = self._model["network_axes"] * self._model["network_scales"][:, None], f"layer{len(LAYERS)}"
        folded = axes[:, :-1] @ self._model[last]
        folded[:, -1] += axes[:, -1] - axes[:, :-1] @ self._model["network_mean"]
        return ConvolutionalNetwork(Network(self._model | {last: folded}, "layer"), LAYERS)

    def features(self, crop: Array) -> Array:
        """The mean of the face's and its mirror image's, from which the projection is fitted."""
        return _of_both_sides(self._plain, crop)

    def joined(self, crop: Array, faceprint: Array) -> Array:
        """A unit vector: the `faceprint` of this crop, and then the network's embedding."""
        own = _of_both_sides(self._projecting, crop)
        size = max(float(own @ own), 1e-24)
        return np.concatenate((faceprint * np.float32((1 - _SHARE) ** 0.5), own * np.float32((_SHARE / size) ** 0.5)))
