"""Checks that a face model which we could not measure at least tells the simulated cast apart."""

from contextlib import closing
from functools import cache
from itertools import combinations

from streamauth.capture.recording import Recording
from streamauth.features.face import Face
from streamauth.features.tracker import Tracker
from streamauth.simulation.script import clip_path
from streamauth.streams.base import FaceStream

_MARGIN = 0.2  # MobileFaceNet leads by 0.4 with its own preprocessing, and by 0.1 on raw pixels.


@cache
def _face(clip: str) -> Face:
    tracker = Tracker()
    with closing(Recording(clip_path(clip)).pictures()) as pictures:
        return next(Face(p.pixels, fit) for p in pictures if (fit := tracker(p.pixels, p.time_s)))


def tells_cast_apart(stream: FaceStream, threshold: float) -> bool:
    """Wrong preprocessing tends to make all faces alike, or one face unlike itself."""
    prints = {clip: stream.describe(_face(clip)) for clip in ("a", "b", "stranger")}
    same = float(prints["a"] @ stream.describe(_face("visit").mirrored()))
    return same > threshold and all(
        float(one @ other) < same - _MARGIN for one, other in combinations(prints.values(), 2)
    )
