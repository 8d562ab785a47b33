"""The paper's visual features: the cosine transform of the region around the mouth."""

import cv2
import numpy as np

from streamauth.core.arrays import Array

COEFFICIENTS = 24


def mouth_transform(mouth: Array) -> Array:
    """All the coefficients of a `Face.mouth`, flat. It is scaled to a fixed contrast, so exposure does not matter."""
    mean, spread = cv2.meanStdDev(mouth)
    return cv2.dct((mouth - np.float32(mean.item())) / np.float32(spread.item() + 1)).ravel()


def mouth_features(mouth: Array, background: dict[str, Array]) -> Array:
    """The coefficients with the most energy in the background faces, each scaled to unit variance there."""
    return mouth_transform(mouth)[background["chosen"]] / background["scales"]
