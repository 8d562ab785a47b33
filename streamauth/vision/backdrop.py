"""The look of a place: the colours to both sides of the head."""

import numpy as np

from streamauth.core.arrays import Array
from streamauth.vision.face import Face
from streamauth.vision.geometry import Framing

SIZE = 12
_VIEW = Framing(32, 8.0, 12.7)  # As much as an enrolment's portrait shows.
_ALIKE_LEVELS, _UNLIKE_LEVELS = 9, 15
_UNIT = 2550
"""So small that, among a stream's features, it has no part in telling one kind of frame from another."""


def backdrop(face: Face) -> Array:
    view = np.broadcast_to(np.atleast_3d(_VIEW.cut(face.picture, face.pose)), (32, 32, 3))
    sides = view[:20, [0, 1, 2, -3, -2, -1]].reshape(2, 10, 2, 3, 3)
    return sides.mean((1, 3), np.float32).ravel() / _UNIT


def likeness(seen: Array, known: Array) -> Array:
    """Of backdrops (n, SIZE) to the nearest of each person's (people, k, SIZE): (n, people), from 0 to 1."""
    apart = seen[:, None, None] - known
    levels = _UNIT * np.sqrt(np.einsum("npkd,npkd->npk", apart, apart).min(2) / SIZE)
    return ((_UNLIKE_LEVELS - levels) / (_UNLIKE_LEVELS - _ALIKE_LEVELS)).clip(0, 1)
