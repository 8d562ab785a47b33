"""An enrolment sample as streams see it."""

from functools import cached_property

import numpy as np

from streamauth.arrays import Array
from streamauth.features.face import Face
from streamauth.features.geometry import PORTRAIT
from streamauth.features.speech import SoundFrames, SpeechAnalyser
from streamauth.features.tracker import shipped_aligner


class Sample:
    """All that is kept of an enrolment. Every template is made from this alone, so any can be made again."""

    def __init__(self, portraits: list[Array], speech: Array, mouths: Array, mouth_places: Array) -> None:
        self.portraits = portraits
        """Upright colour pictures of the head, in the `PORTRAIT` framing and in order of time."""
        self.speech = speech
        """Mono float32 at 16 kHz, with long pauses cut out."""
        self.mouths = mouths
        """(n, 32, 32): the `Face.mouth` of successive video frames."""
        self.mouth_places = mouth_places
        """(n,): how many 10 ms frames of `speech` came before each mouth."""

    def without_speech(self) -> "Sample":
        return Sample(self.portraits, self.speech[:0], self.mouths, self.mouth_places * 0)

    @cached_property
    def faces(self) -> list[Face]:
        return [Face(portrait, shipped_aligner().find(portrait, PORTRAIT.pose)) for portrait in self.portraits]

    @cached_property
    def sound(self) -> SoundFrames:
        return SpeechAnalyser()(np.asarray(self.speech, np.float32))
