"""The sound and the lips of one attempt, held only until it is decided."""

import numpy as np

from streamauth.audio.spectrum import HOP_S
from streamauth.core.arrays import Array
from streamauth.core.reasons import Reason
from streamauth.engine.frontend import Scene
from streamauth.liveness.lips import LipTrack
from streamauth.liveness.words import Phone
from streamauth.streams.moment import Moment

_CONTEXT_FRAMES = 35


class Utterance:
    def __init__(self) -> None:
        self.lips = LipTrack()
        self.speech_s, self.last_speech_s = 0.0, -np.inf
        self._samples: list[Array] = []
        self._times_s: list[float] = []
        self._spoken: list[int] = []
        self._seen_s: list[float] = []
        self._two_faces_s: list[float] = []

    def add(self, moment: Moment, scene: Scene) -> None:
        if (sound := moment.sound) is not None:
            self._spoken += (len(self._samples) + np.flatnonzero(sound.is_speech)).tolist()
            self._samples.extend(sound.samples)
            self._times_s += (moment.sound_end_s - HOP_S * np.arange(len(sound.samples), 0, -1)).tolist()
            self.speech_s = len(self._spoken) * HOP_S
            self.last_speech_s = self._times_s[self._spoken[-1]] if self._spoken else -np.inf
        if scene.landmarks is not None and scene.picture_trouble is None:
            self._seen_s.append(moment.time_s)
        if scene.picture_trouble is Reason.TWO_FACES:
            self._two_faces_s.append(moment.time_s)
        if moment.face:
            self.lips.add(moment.time_s, moment.face)

    def _first_frame(self) -> int:
        return max(self._spoken[0] - _CONTEXT_FRAMES, 0)

    def sound(self) -> Array:
        """From a little before the first speech to a little after the last."""
        return np.concatenate(self._samples[self._first_frame() : self._spoken[-1] + _CONTEXT_FRAMES])

    def on_clock(self, phones: list[Phone]) -> list[Phone]:
        """From times within the `sound` to the source's."""
        times_s = np.array(self._times_s[self._first_frame() :])
        places = np.arange(len(times_s)) * HOP_S
        return [Phone(name, *np.interp(span, places, times_s).tolist()) for name, *span in phones]

    def had_second_face(self, start_s: float, end_s: float) -> bool:
        return any(start_s <= time_s <= end_s for time_s in self._two_faces_s)

    def longest_unseen_s(self, start_s: float, end_s: float) -> float:
        """The longest stretch of this time without a clear view of the face alone."""
        return float(np.diff([start_s, *(t for t in self._seen_s if start_s < t < end_s), end_s]).max())
