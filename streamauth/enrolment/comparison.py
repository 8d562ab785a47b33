"""Scores an enrolment sample against a gallery, as if it stood before the devices."""

import math
from itertools import zip_longest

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


def fused(piece: Sample, gallery: Gallery) -> Fusion:
    """After a few seconds of a sample. They are in its `whole` evidence."""
    fusion = Fusion(gallery, _EVENLY)
    blocks = [piece.sound[start : start + _SOUND_FRAMES] for start in range(0, len(piece.sound.quality), _SOUND_FRAMES)]
    for n, (sound, face) in enumerate(zip_longest(blocks, piece.faces)):
        fusion.add(Moment(n * _APART_S, sound, face))
    return fusion


def evidence_of(piece: Sample, gallery: Gallery) -> Array:
    """(2, people): that of the face and that of the voice, or NaN for one that the piece lacks."""
    found = fused(piece, gallery).evidence(whole=True)[1]
    return np.where([[found.face_s > 0], [found.speech_s > 0]], found.modalities, math.nan)
