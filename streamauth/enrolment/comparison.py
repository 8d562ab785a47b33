"""Scores an enrolment sample against a gallery, as if it stood before the devices."""

import math
from itertools import pairwise, zip_longest

import numpy as np

from streamauth.core.arrays import Array
from streamauth.engine.decision import Policy
from streamauth.engine.fusion import Fusion
from streamauth.engine.gallery import Gallery
from streamauth.scoring.weights import RULES, FusionRule
from streamauth.streams.moment import Moment
from streamauth.streams.sample import Sample

_APART_S, _SOUND_FRAMES = 0.5, 20  # Far enough for every stream to take each face, and short enough for each to hear.
_EVENLY = Policy(rule=FusionRule(RULES["fixed"].weigh, graded=True))  # A sample's frames are not in real time.


def fused(piece: Sample, gallery: Gallery, parted: bool = True) -> Fusion:
    """After a few seconds of a sample. They are in its `whole` evidence."""
    fusion = Fusion(gallery, _EVENLY, parted)
    count = len(piece.sound.quality)
    # The last block takes the rest too, since a stream would hold a short one back for more.
    edges = [*range(0, max(count - _SOUND_FRAMES + 1, min(count, 1)), _SOUND_FRAMES), count]
    blocks = [piece.sound[start:end] for start, end in pairwise(edges)]
    for n, (sound, face) in enumerate(zip_longest(blocks, piece.faces)):
        fusion.add(Moment(n * _APART_S, sound, face))
    return fusion


def evidence_of(piece: Sample, gallery: Gallery) -> Array:
    """(2, people): that of the face and that of the voice, or NaN for one that the piece lacks."""
    # All of a sample is enrolled, so a second person in it must not be set aside.
    found = fused(piece, gallery, parted=False).evidence(whole=True)[1]
    return np.where([[found.face_s > 0], [found.speech_s > 0]], found.modalities, math.nan)
