"""An enrolment sample as bytes, and two samples as one."""

import zlib

import cv2
import numpy as np

from streamauth.audio.spectrum import HOP, HOP_S
from streamauth.core.arrays import Array, pack, spread, unpack
from streamauth.streams.sample import MOST_MOUTHS, MOST_PORTRAITS, MOST_SOUND_S, Sample

_FULL_SCALE = 32767


def _jpeg(picture: Array) -> Array:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 93])[1]


def _picture(jpeg: Array) -> Array:
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_UNCHANGED))


def sample_to_bytes(sample: Sample) -> bytes:
    """A deflated ``.npz``. docs/security.md describes its members."""
    members = {f"portrait{n}": _jpeg(portrait) for n, portrait in enumerate(sample.portraits)}
    if len(sample.mouths):
        members["mouths"] = _jpeg(sample.mouths.reshape(-1, 32))
    speech = np.round(sample.speech.clip(-1, 1) * _FULL_SCALE).astype("<i2")
    return zlib.compress(pack(members | {"speech": speech, "mouth_places": sample.mouth_places.astype("<i4")}), 1)


def sample_from_bytes(stored: bytes) -> Sample:
    members = unpack(zlib.decompress(stored))
    portraits = [_picture(jpeg) for name, jpeg in members.items() if name.startswith("portrait")]
    mouths = _picture(members["mouths"]) if "mouths" in members else np.empty(0, np.uint8)
    speech = members["speech"].astype(np.float32) / _FULL_SCALE
    return Sample(portraits, speech, mouths.reshape(-1, 32, 32), members["mouth_places"])


def merged(old: Sample, new: Sample) -> Sample:
    """Both, within twice the size of one enrolment. Past that, the oldest sound and some older portraits give way."""
    portraits = [old.portraits[n] for n in spread(len(old.portraits), 2 * MOST_PORTRAITS - len(new.portraits))]
    speech = np.concatenate([old.speech, new.speech])
    places = np.concatenate([old.mouth_places, new.mouth_places + len(old.speech) // HOP])
    dropped = max(len(speech) // HOP - int(2 * MOST_SOUND_S / HOP_S), 0)
    kept = np.flatnonzero(places >= dropped)[-2 * MOST_MOUTHS :]
    mouths = np.concatenate([old.mouths, new.mouths])[kept]
    return Sample(portraits + new.portraits, speech[dropped * HOP :], mouths, places[kept] - dropped)
