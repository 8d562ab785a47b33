"""Scores an enrolment sample against a gallery, as if it stood before the devices."""

import math
from itertools import zip_longest

import numpy as np

from streamauth.arrays import Array
from streamauth.engine.gallery import Gallery
from streamauth.engine.pooling import Pool
from streamauth.engine.track import Track, tracks_for
from streamauth.features.moment import Moment
from streamauth.features.sample import Sample

_APART_S, _SOUND_FRAMES = 0.5, 20  # Far enough for every stream to take each face, and short enough for each to hear.


def scored_tracks(piece: Sample, gallery: Gallery) -> list[Track]:
    """Each stream's track after a few seconds of a sample. Its `whole` sums hold them."""
    tracks, unused = tracks_for(gallery), np.zeros(len(gallery.names))
    blocks = [piece.sound[start : start + _SOUND_FRAMES] for start in range(0, len(piece.sound.quality), _SOUND_FRAMES)]
    for n, (sound, face) in enumerate(zip_longest(blocks, piece.faces)):
        for track in tracks:
            track.observe(Moment(n * _APART_S, sound, face), unused, unused)
            track.weigh(1, graded=True, keep=0)
    return tracks


def evidence_of(piece: Sample, gallery: Gallery) -> Array:
    """(2, people): that of the face and that of the voice, or NaN for one that the piece lacks."""
    tracks, pool = scored_tracks(piece, gallery), Pool(gallery.streams)
    has_data = tuple(track.whole.seconds > 0 for track in tracks)
    found = pool(np.array([track.evidence(track.whole) for track in tracks]), has_data)
    found[[not any(has_data[s] for s in members) for members in pool.members]] = math.nan
    return found
