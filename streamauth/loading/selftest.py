"""Checks that a face model which we could not measure at least tells the simulated cast apart."""

from itertools import combinations

from streamauth.loading.cast_faces import PEOPLE, cast_face
from streamauth.streams.base import FaceStream

_LEAD, _LEAST_APART = 1.7, 0.3
"""How far apart two people must lie, against one person's two views and against the threshold."""


def tells_cast_apart(stream: FaceStream, threshold: float) -> bool:
    """Wrong preprocessing tends to make all faces alike, or one face unlike itself."""
    prints = {clip: stream.describe(cast_face(clip)) for clip in PEOPLE}
    same = float(prints["a"] @ stream.describe(cast_face("visit").mirrored()))
    closest = max(float(one @ other) for one, other in combinations(prints.values(), 2))
    # The faces are averages, and so more alike than real ones. They need not fall under the threshold.
    return same > threshold and 1 - closest > max(_LEAD * (1 - same), _LEAST_APART * (1 - threshold))
