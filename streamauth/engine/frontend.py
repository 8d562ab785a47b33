"""Turns batches into moments: one per video frame, and one every tenth of a second when frames do not come."""

from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass

import numpy as np

from streamauth.audio.speech import SILENCE_DB, SpeechAnalyser
from streamauth.core.arrays import RATE_HZ, Array
from streamauth.core.chunks import Batch, Picture
from streamauth.core.reasons import Reason
from streamauth.streams.moment import Moment
from streamauth.vision.detector import Detector
from streamauth.vision.monitor import KEY_EVERY_S, FaceMonitor, Observation

_IDLE_S = _BLOCK_S = 0.11
_LONG_GAP_S = 60.0


@dataclass(frozen=True, slots=True)
class Scene:
    """What is in front of the devices at one moment, whoever it may be."""

    time_s: float
    picture: Picture | None
    landmarks: Array | None
    level_db: float
    is_speaking: bool
    picture_trouble: Reason | None
    sound_trouble: Reason | None
    """Only a lack of sound. A pause in speech is no trouble."""
    fault: str
    has_moved: bool
    is_afresh: bool
    """Whether the face was just replaced, or has now been gone for too long."""


class Frontend:
    """Moments depend on the stamps in the data alone, and never on how it was cut into batches."""

    def __init__(
        self,
        cover_s: float,
        detector: Detector | None = None,
        in_blocks: bool = False,
        key_every_s: float = KEY_EVERY_S,
    ) -> None:
        self._cover_s = cover_s
        self.in_blocks = in_blocks
        """Whether a steady face is tracked in only some frames, for which the sound waits."""
        self._faces, self._analyse = FaceMonitor(detector, key_every_s, cover_s), SpeechAnalyser()
        self._waiting: deque[tuple[int, Array]] = deque()
        self._time_s = self._taken_s = 0.0
        self._started = self._has_face = False
        self._sound_s = self._audible_s = self._speech_s = -np.inf
        self._level_db = -120.0

    def push(self, batch: Batch) -> Generator[tuple[Moment, Scene], None, None]:
        self._waiting.extend((round(sound.start_s * RATE_HZ), sound.samples) for sound in batch.sounds)
        if not self._started:
            firsts = [*(p.time_s for p in batch.pictures[:1]), *(s.start_s for s in batch.sounds[:1]), batch.now_s]
            self._started, self._time_s = True, min(firsts)
        for picture in batch.pictures:
            yield from self._idle_until(picture.time_s, batch.fault)
            yield self._moment(max(picture.time_s, self._time_s), picture, batch.fault)
        yield from self._idle_until(batch.now_s, batch.fault)

    def _idle_until(self, time_s: float, fault: str) -> Iterator[tuple[Moment, Scene]]:
        while self._time_s + _IDLE_S < time_s:
            next_s = min(time_s, self._waiting[0][0] / RATE_HZ) if self._waiting else time_s
            skip = next_s - self._time_s > _LONG_GAP_S  # A resume from suspend.
            yield self._moment(next_s - _IDLE_S if skip else self._time_s + _IDLE_S, None, fault)

    def _samples_until(self, time_s: float) -> list[Array]:
        end, pieces = round(time_s * RATE_HZ), []
        while self._waiting and self._waiting[0][0] < end:
            start, samples = self._waiting.popleft()
            pieces.append(samples[: end - start])
            self._taken_s = (start + len(pieces[-1])) / RATE_HZ
            if len(samples) > end - start:
                self._waiting.appendleft((end, samples[end - start :]))
        return pieces

    def _moment(self, time_s: float, picture: Picture | None, fault: str) -> tuple[Moment, Scene]:
        self._time_s, sound = time_s, None
        is_gone = self._has_face and time_s - self._faces.confirmed_s > self._cover_s
        if is_gone:
            self._has_face = False
            self._faces.forget()
        observed = self._faces.see(picture, time_s, self.in_blocks) if picture else Observation()
        self._has_face |= self._faces.confirmed_s == time_s
        can_wait = (
            self.in_blocks
            and observed.landmarks is not None
            and (observed.is_skipped or time_s - self._sound_s < _BLOCK_S)
        )
        if not can_wait and (pieces := self._samples_until(time_s)):
            sound, self._sound_s = self._analyse(np.concatenate(pieces, dtype=np.float32)), time_s
            self._level_db = max(sound.level_db.tolist(), default=self._level_db)
            self._audible_s = time_s if self._level_db > SILENCE_DB - 14 else self._audible_s
            self._speech_s = time_s if any(sound.is_speech.tolist()) else self._speech_s
        no_sound, silent = time_s - self._sound_s > 1, time_s - self._audible_s > 1.5
        scene = Scene(
            time_s,
            picture,
            observed.landmarks,
            level_db=-120.0 if no_sound else self._level_db,
            is_speaking=time_s - self._speech_s < 0.2,
            picture_trouble=self._faces.trouble(time_s),
            sound_trouble=Reason.NO_SOUND if no_sound else Reason.SILENT if silent else None,
            fault=fault,
            has_moved=self._faces.has_moved,
            is_afresh=is_gone or observed.is_other,
        )
        sound_end_s = self._taken_s - self._analyse.lag_s
        return Moment(time_s, sound, observed.face, observed.is_key, sound_end_s, observed.is_steady), scene
