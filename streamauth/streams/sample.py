"""An enrolment sample as streams see it."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from streamauth.audio.spectrum import HOP, HOP_S
from streamauth.audio.speech import SoundFrames, SpeechAnalyser
from streamauth.core.arrays import Array
from streamauth.vision.face import Face
from streamauth.vision.geometry import PORTRAIT
from streamauth.vision.tracker import fit_cropped, shipped_aligner

MOST_PORTRAITS, MOST_MOUTHS, MOST_SOUND_S = 24, 900, 40.0
_CROPPED_WIDTH_PX = 128
_PIECE_S, _PIECE_PORTRAITS = 4.0, 8


class Part(NamedTuple):
    """What one file gave to a sample."""

    name: str
    portraits: slice
    frames: slice
    """Of 10 ms of its speech."""


def portrait_of(face: Face) -> Array:
    """A cropped face stays as it came, since aligning it twice would only lose the alignment that it has."""
    if not face.is_cropped:
        return face.view(PORTRAIT)
    rows = min(max(round(_CROPPED_WIDTH_PX * len(face.picture) / face.picture.shape[1]), 1), 3 * _CROPPED_WIDTH_PX)
    return cv2.resize(face.picture, (_CROPPED_WIDTH_PX, rows), interpolation=cv2.INTER_AREA)


def _face_in(portrait: Array) -> Face:
    is_cropped = portrait.shape[1] == _CROPPED_WIDTH_PX
    return Face(portrait, fit_cropped(portrait) if is_cropped else shipped_aligner().find(portrait, PORTRAIT.pose))


class Sample:
    """All that is kept of an enrolment. Every template is made from this alone, so any can be made again."""

    def __init__(
        self, portraits: list[Array], speech: Array, mouths: Array, mouth_places: Array, parts: Sequence[Part] = ()
    ) -> None:
        self.portraits = portraits
        """Upright colour pictures of the head, in the `PORTRAIT` framing and in order of time.

        One of another size is a face that came already cropped.
        """
        self.speech = speech
        """Mono float32 at 16 kHz, with long pauses cut out."""
        self.mouths = mouths
        """(n, 32, 32): the `Face.mouth` of successive video frames."""
        self.mouth_places = mouth_places
        """(n,): how many 10 ms frames of `speech` came before each mouth."""
        self.parts = parts or [Part("", slice(0, len(portraits)), slice(0, len(speech) // HOP))]
        """These are not stored."""

    def without_speech(self) -> "Sample":
        parts = [part._replace(frames=slice(0, 0)) for part in self.parts]
        return Sample(self.portraits, self.speech[:0], self.mouths, self.mouth_places * 0, parts)

    def pieces(self) -> list["Sample"]:
        """Stretches of a few seconds, like visits, each from one file. They have no mouths."""
        pieces = []
        for name, portraits, frames in self.parts:
            seen, heard = np.arange(len(self.portraits))[portraits], np.arange(len(self.sound.quality))[frames]
            count = max(round(len(heard) * HOP_S / _PIECE_S), len(seen) // _PIECE_PORTRAITS, 1)
            for views, span in zip(np.array_split(seen, count), np.array_split(heard, count), strict=True):
                if len(views) or len(span):
                    pieces.append(self._cut(name, views, slice(span[0], span[-1] + 1) if len(span) else slice(0, 0)))
        return pieces

    def _cut(self, name: str, views: Array, frames: slice) -> "Sample":
        portraits, speech = [self.portraits[n] for n in views], self.speech[frames.start * HOP : frames.stop * HOP]
        part = Part(name, slice(0, len(views)), slice(0, len(speech) // HOP))
        piece = Sample(portraits, speech, self.mouths[:0], self.mouth_places[:0], [part])
        piece.faces, piece.sound = [self.faces[n] for n in views], self.sound[frames]
        return piece

    @cached_property
    def faces(self) -> list[Face]:
        return [_face_in(portrait) for portrait in self.portraits]

    @cached_property
    def sound(self) -> SoundFrames:
        return SpeechAnalyser()(np.asarray(self.speech, np.float32))
