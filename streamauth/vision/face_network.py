"""A small network's view of a face, which bears a turned head or a grimace better than fixed textures do."""

import cv2
import numpy as np

from streamauth.core.arrays import Array, Arrays
from streamauth.numerics.convolution import Convolution, ConvolutionalNetwork
from streamauth.numerics.linear import Network
from streamauth.vision.faceprint import projected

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


class FaceNetwork:
    def __init__(self, model: Arrays) -> None:
        self._model, self._network = model, ConvolutionalNetwork(Network(model, "layer"), LAYERS)

    def features(self, crop: Array) -> Array:
        """The mean of the face's and its mirror image's."""
        picture = network_input(crop)
        return self._network(picture, picture[:, ::-1].copy())[0]

    def joined(self, crop: Array, faceprint: Array) -> Array:
        """A unit vector: the `faceprint` of this crop, and then the network's embedding."""
        own = projected({"network": self.features(crop)}, self._model, {"network": _SHARE})
        return np.concatenate((faceprint * np.float32((1 - _SHARE) ** 0.5), own))
