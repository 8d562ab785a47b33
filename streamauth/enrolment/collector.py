"""Gathers an enrolment sample from batches, with progress and advice, in bounded memory."""

from collections import Counter, deque
from collections.abc import Generator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from streamauth.audio.spectrum import HOP_S
from streamauth.audio.speech import SoundFrames
from streamauth.core.arrays import Array, spread
from streamauth.core.chunks import Batch
from streamauth.core.reasons import Reason
from streamauth.engine.frontend import Frontend, Scene
from streamauth.streams.moment import Moment
from streamauth.streams.sample import MOST_MOUTHS, MOST_PORTRAITS, MOST_SOUND_S, Part, Sample, portrait_of
from streamauth.vision.detector import Detector
from streamauth.vision.face import Face
from streamauth.vision.geometry import eye_distance_px
from streamauth.vision.monitor import LEAST_QUALITY

_GUIDED_SPEECH_S, _GUIDED_FACE_S = 14.0, 12.0  # Reading aloud gives this in about 20 seconds.
_PAUSE_FRAMES = 25  # Kept on each side of speech, so that the detector hears the room too.
_PORTRAIT_EVERY_S = 0.24
_LEAST_EYE_DISTANCE_PX = 18


@dataclass(frozen=True, slots=True)
class Progress:
    scene: Scene
    face: float
    """The share, from 0 to 1, of the face that a guided enrolment wants. So is the next."""
    voice: float
    advice: Reason | None

    @property
    def is_complete(self) -> bool:
        return min(self.face, self.voice) >= 1

    @property
    def explanation(self) -> str:
        return self.scene.fault or (self.advice.value if self.advice else "")


class _Portrait(NamedTuple):
    quality: float
    pixels: Array
    source: int


class Collector:
    def __init__(self, detector: Detector | None = None, guided: bool = False, wants_speech: bool = True) -> None:
        """A `guided` enrolment starts again when another face appears, and takes no sound while the face is unseen."""
        self._detector, self._guided, self._wants_speech = detector, guided, wants_speech
        self._sources: list[tuple[str, int]] = []  # Each one's name, and where its sound starts.
        self._clear()
        self.next_source()

    def _clear(self) -> None:
        self._portraits: list[_Portrait] = []
        self._sound: list[Array] = []
        self._mouths: list[tuple[int, Array]] = []
        self._every_s = _PORTRAIT_EVERY_S
        self._speech_s = self._face_s = 0.0

    def next_source(self, name: str = "") -> None:
        """Call before the batches of another file."""
        self._sources.append((name, len(self._sound)))
        self.source_has_face = self.source_has_speech = False
        self._troubles: Counter[Reason] = Counter()
        self._frontend = Frontend(np.inf, self._detector)
        self._lead_in: deque[Array] = deque(maxlen=_PAUSE_FRAMES)
        self._levels: deque[tuple[float, float, bool]] = deque(maxlen=100)
        self._quiet_frames, self._portrait_s = _PAUSE_FRAMES, -np.inf

    def push(self, batch: Batch) -> Generator[Progress, None, Sample | None]:
        """A guided enrolment ends, with its sample, once there is enough."""
        for moment, scene in self._frontend.push(batch):
            if self._guided and scene.is_afresh:
                self._clear()
            advice = scene.picture_trouble or self._take_face(moment)
            if moment.sound is not None and not (self._guided and scene.picture_trouble):
                self._take_sound(moment.sound)
            if self._wants_speech:
                advice = advice or scene.sound_trouble or self._sound_advice()
            advice = Reason.DEVICE if scene.fault else advice
            if advice:
                self._troubles[advice] += 1
            face, voice = min(self._face_s / _GUIDED_FACE_S, 1), min(self._speech_s / _GUIDED_SPEECH_S, 1)
            yield (progress := Progress(scene, face, voice if self._wants_speech else 1, advice))
            if self._guided and progress.is_complete:
                return self.sample()
        return None

    def _take_face(self, moment: Moment) -> Reason | None:
        face = moment.face
        if face is None:
            return None
        if flaw := _flaw(face):
            return flaw
        # Lips at rest teach little, so past a first second only those of speech are kept.
        if len(self._mouths) < (MOST_MOUTHS if self._quiet_frames < _PAUSE_FRAMES else 30):
            self._mouths.append((len(self._sound), face.mouth))
        if moment.is_key and moment.time_s - self._portrait_s >= self._every_s:
            self._portrait_s, self._face_s = moment.time_s, self._face_s + self._every_s
            self.source_has_face = True
            self._portraits.append(_Portrait(face.quality, portrait_of(face), len(self._sources) - 1))
            if len(self._portraits) >= 8 * MOST_PORTRAITS:
                self._portraits, self._every_s = _best(self._portraits, 4 * MOST_PORTRAITS), 2 * self._every_s
        return None

    def _take_sound(self, sound: SoundFrames) -> None:
        for samples, is_speech, level_db, quality in zip(
            sound.samples.copy(), sound.is_speech.tolist(), sound.level_db.tolist(), sound.quality.tolist(), strict=True
        ):
            self._quiet_frames = 0 if is_speech else self._quiet_frames + 1
            self._lead_in.append(samples)
            if is_speech:
                self.source_has_speech = True
                self._levels.append((level_db, quality, bool(np.abs(samples).max() > 0.985)))
            if self._quiet_frames < _PAUSE_FRAMES and len(self._sound) * HOP_S < MOST_SOUND_S:
                self._sound.extend(self._lead_in)
                self._lead_in.clear()
            self._speech_s += HOP_S * is_speech

    def _sound_advice(self) -> Reason | None:
        if self._quiet_frames > 200:
            return Reason.NO_SPEECH
        if len(self._levels) < 50:
            return None
        levels_db, qualities, clipped = zip(*self._levels, strict=True)
        if sum(clipped) > 0.15 * len(clipped):
            return Reason.CLIPPING
        if max(levels_db) < -45:
            return Reason.TOO_QUIET
        return Reason.TOO_NOISY if max(qualities) < 0.6 else None

    def main_trouble(self, among: set[Reason]) -> Reason | None:
        """The advice most often given on this source."""
        return next((reason for reason, _ in self._troubles.most_common() if reason in among), None)

    def sample(self) -> Sample:
        speech = np.concatenate([np.empty(0, np.float32), *self._sound])
        best = _best(self._portraits, MOST_PORTRAITS)
        firsts = np.searchsorted([portrait.source for portrait in best], np.arange(len(self._sources) + 1)).tolist()
        names, starts = zip(*self._sources, ("", len(self._sound)), strict=True)
        parts = [Part(name, slice(*firsts[n : n + 2]), slice(*starts[n : n + 2])) for n, name in enumerate(names[:-1])]
        mouths = np.array([mouth for _, mouth in self._mouths], np.uint8).reshape(-1, 32, 32)
        places = np.array([place for place, _ in self._mouths], int)
        return Sample([portrait.pixels for portrait in best], speech, mouths, places, parts)


def _flaw(face: Face) -> Reason | None:
    if face.fit.brightness < 30:
        return Reason.TOO_DARK
    if eye_distance_px(face.pose) < _LEAST_EYE_DISTANCE_PX:
        return Reason.TOO_FAR
    return Reason.UNCLEAR if face.quality < LEAST_QUALITY else None


def _best(portraits: list[_Portrait], limit: int) -> list[_Portrait]:
    """The best of each of `limit` stretches of time."""
    edges = spread(len(portraits) + 1, limit + 1)
    return [max(portraits[a:b], key=lambda p: p.quality) for a, b in pairwise(edges)]
