"""The sound and the face of one attempt, held only until it is decided."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from streamauth.audio.spectrum import HOP_S
from streamauth.core.arrays import Array
from streamauth.core.reasons import Reason
from streamauth.engine.frontend import Scene
from streamauth.liveness.acoustics import STRIDE
from streamauth.liveness.lips import Speech, lips_moving
from streamauth.liveness.mouth_motion import MouthTrack
from streamauth.liveness.whole_face import EyeTrack
from streamauth.liveness.words import WordChecker
from streamauth.streams.moment import Moment
from streamauth.vision.geometry import pose_of

_RECENT = slice(-2500, None)
"""The frames that are listened to. The speech detector misses too much of a faint voice to choose among them."""
_SHORTEST_FRAME_S = 0.025
_OTHERS_FRAMES, _MUFFLED = 30, 1e-4


class Heard(NamedTuple):
    speech: Speech
    until_s: float
    """When the person last spoke, in the breath in which they said it."""


class Utterance:
    def __init__(self) -> None:
        self.mouth, self.eyes = MouthTrack(), EyeTrack()
        self.speech_s, self.last_speech_s = 0.0, -np.inf
        self._spectra: list[Array] = []
        self._times_s: list[float] = []
        self._spoken: list[int] = []
        self._seen_s: list[float] = []
        self._two_faces_s: list[float] = []

    def add(self, moment: Moment, scene: Scene) -> None:
        if (sound := moment.sound) is not None:
            self._spoken += (len(self._spectra) + np.flatnonzero(sound.is_speech)).tolist()
            self._spectra.extend(sound.spectra)
            self._times_s += (moment.sound_end_s - HOP_S * np.arange(len(sound.spectra), 0, -1)).tolist()
            self.speech_s = len(self._spoken) * HOP_S
            self.last_speech_s = self._times_s[self._spoken[-1]] if self._spoken else -np.inf
        if scene.picture_trouble is Reason.TWO_FACES:
            self._two_faces_s.append(moment.time_s)
        if scene.picture is None or scene.landmarks is None:
            return
        # A face that keeps still in a pause is in view. Whether it moved with the words is the lips' to say.
        if scene.picture_trouble in (None, Reason.FROZEN):
            self._seen_s.append(moment.time_s)
        if moment.time_s - max(self.mouth.times_s[-1:], default=-np.inf) >= _SHORTEST_FRAME_S:
            self.mouth.add(moment.time_s, scene.picture.pixels, scene.landmarks)
            self.eyes.add(moment.time_s, scene.picture.pixels, pose_of(scene.landmarks))

    def _is_own(self, delay_s: float) -> Array:
        """For every frame so far, whether the lips moved."""
        if not self.mouth.times_s:
            return np.zeros(len(self._times_s), bool)
        return lips_moving(self.mouth, np.array(self._times_s[::STRIDE]) + delay_s).repeat(STRIDE)[: len(self._times_s)]

    def own_speech_s(self, delay_s: float) -> float:
        """How much of the speech came while the lips moved."""
        return HOP_S * int(self._is_own(delay_s)[self._spoken].sum())

    def _versions(self, delay_s: float) -> Iterator[Array]:
        """The spectra as they are. Then, if others spoke while the lips were at rest, without that."""
        yield (spectra := np.array(self._spectra[_RECENT]))
        is_own = self._is_own(delay_s)
        if min(is_own[self._spoken].sum(), (~is_own[self._spoken]).sum()) >= _OTHERS_FRAMES:
            yield spectra * np.where(is_own[_RECENT, None], 1, _MUFFLED).astype(np.float32)

    def heard(self, checker: WordChecker, words: Sequence[str], delay_s: float) -> Heard | None:
        """None unless these words were said."""
        for spectra in self._versions(delay_s) if len(self._spoken) > STRIDE else ():
            if (hearing := checker.hear(checker.scores(spectra), words)) and hearing.is_right:
                times_s = np.array(self._times_s[_RECENT][::STRIDE])
                return Heard(Speech(times_s, hearing.phones, spectra), float(times_s[hearing.last_step]))
        return None

    def had_second_face(self, start_s: float, end_s: float) -> bool:
        return any(start_s <= time_s <= end_s for time_s in self._two_faces_s)

    def longest_unseen_s(self, start_s: float, end_s: float) -> float:
        """The longest stretch of this time without a clear view of the face alone."""
        return float(np.diff([start_s, *(t for t in self._seen_s if start_s < t < end_s), end_s]).max())
