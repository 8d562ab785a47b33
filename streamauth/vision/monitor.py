"""Pictures to faces: is there one, is it alive to the camera, and is it still the same one?"""

import math
from dataclasses import dataclass, replace

import numpy as np

from streamauth.core.arrays import Array, unit
from streamauth.core.chunks import Picture
from streamauth.core.jit import kernel
from streamauth.core.reasons import Reason
from streamauth.vision.detector import Detector
from streamauth.vision.face import Face
from streamauth.vision.geometry import EYES, centre_of
from streamauth.vision.sampling import planes, sampled
from streamauth.vision.stillness import Movement, Stillness, box_around
from streamauth.vision.tracker import Tracker, brightness, fit_cropped

KEY_EVERY_S, SLOWEST_KEYS_S = 0.125, 0.25
"""The costly descriptions of a face are made at most this often, and at least this often unless it is steady."""
_TRACKED_EVERY_S, _STEADY_TRACKED_EVERY_S, _STEADY_EYES = 0.125, 0.165, 0.08
"""Between skipped frames, a face is found again this often, or before it moves so much of its eyes' distance."""
_STEADY_LIKENESS, _STEADY_QUALITY = 0.9, 0.15
"""While key frames are so alike, and the quality stays within this share, every other one would add next to nothing."""
_GRACE_S = 0.25  # Outlasts an infrared camera's unlit frames, and the time between tracked ones.
_FROZEN_AFTER_S = 0.8
LEAST_QUALITY, _TELLING_QUALITY = 0.15, 0.35
_DARK = 24
_GLANCE_PX = 10


@dataclass(frozen=True, slots=True)
class Observation:
    landmarks: Array | None = None
    face: Face | None = None
    """The face, if this frame is new evidence."""
    is_key: bool = False
    is_other: bool = False
    """Whether the face is not the one seen so far."""
    is_steady: bool = False
    """Whether this key frame stands for the next one too."""
    is_skipped: bool = False
    """Whether this frame was not looked at, so that the landmarks are those of the last one."""


class FaceMonitor:
    def __init__(self, detector: Detector | None, key_every_s: float = KEY_EVERY_S, cover_s: float = math.inf) -> None:
        """A face is confirmed again well within `cover_s`, however steady it is."""
        self._may_slow = key_every_s == SLOWEST_KEYS_S and cover_s >= 3 * SLOWEST_KEYS_S
        self._key_every_s, self._due_s = key_every_s, -np.inf
        self._shape: Array | None = None
        self._box, self._glanced = np.empty((2, 3)), np.empty((0, 0), np.uint8)
        self._tracker, self._stillness = Tracker(detector), Stillness(0.15, 2.5)
        self._movement = Movement()
        self._last: Picture | None = None
        self._found_s = self._changed_s = self._key_s = -np.inf
        self._look = np.empty(0)
        self._print: Array | None = None
        self._key: Face | None = None
        self._steady_quality = 0.0
        self._doubts = 0
        self._is_confirmed = False
        self._brightness = self._best_quality = 0.0
        self.confirmed_s = -np.inf
        """When the face was last seen clearly enough to say that it is still the same."""

    @property
    def has_moved(self) -> bool:
        return bool(self._movement)

    def forget(self) -> None:
        self._print, self._doubts, self._is_confirmed, self._movement = None, 0, False, Movement()
        self._key, self._steady_quality = None, 0.0

    def see(self, picture: Picture, time_s: float, may_skip: bool = False) -> Observation:
        self._last = picture
        can_wait = may_skip and time_s < self._due_s and self._is_confirmed
        if can_wait and not _differs(self._glance(picture), self._glanced):
            return Observation(self._shape, is_skipped=True)
        fit = fit_cropped(picture.pixels) if picture.is_cropped else self._tracker(picture.pixels, time_s, may_skip)
        if fit is None:
            return Observation()
        gap_s, before, self._shape = time_s - self._found_s, self._shape, fit.shape
        if before is not None and gap_s < _GRACE_S:
            longest_s = _STEADY_TRACKED_EVERY_S if self._steady_quality else _TRACKED_EVERY_S
            longest_s = longest_s if self.has_moved else _TRACKED_EVERY_S / 2
            self._due_s = time_s + min(_STEADY_EYES * gap_s / _moved_eyes(fit.shape, before), longest_s) - 0.006
        if may_skip:
            self._box = box_around(fit.shape, _GLANCE_PX)
            self._glanced = self._glance(picture)
        # After a gap or a cut this may be someone else, so look closely at once.
        jumped = gap_s > _GRACE_S or _differs(fit.pixels, self._look)
        self._found_s, self._brightness, self._look = time_s, fit.brightness, fit.pixels
        self._movement.add(picture.pixels, fit, time_s)
        if not self._stillness.changed(picture.pixels, fit):
            return Observation(fit.shape)
        self._changed_s, face = time_s, Face(picture.pixels, fit)
        is_steady = abs(face.quality - self._steady_quality) < _STEADY_QUALITY * self._steady_quality
        every_s = self._key_every_s * (1 + is_steady) if self._is_confirmed else KEY_EVERY_S
        if time_s - self._key_s < every_s - 0.022 and not jumped:
            return Observation(fit.shape, None if self._doubts else face)
        observed, last, self._key, self._key_s = self._compare(face, time_s), self._key, face, time_s
        is_like = last is not None and not jumped and float(face.print @ last.print) > _STEADY_LIKENESS
        is_steady = may_skip and self._may_slow and is_like and self._is_confirmed
        self._steady_quality = face.quality * is_steady
        return replace(observed, is_steady=is_steady)

    def _glance(self, picture: Picture) -> Array:
        """Just enough of where the face was to notice a cut or a sudden move."""
        return sampled(planes(picture.pixels), self._box, _GLANCE_PX)

    def _compare(self, face: Face, time_s: float) -> Observation:
        """One unlike frame is doubted, and is no evidence. Two in a row are another person."""
        self._is_confirmed = is_other = False
        likeness = 1.0 if self._print is None else float(face.print @ unit(self._print))
        # A poor frame cannot show another person. It can still show the same one: a full beard always looks poor.
        if face.quality < _TELLING_QUALITY and (face.quality < LEAST_QUALITY or likeness < 0.45):
            return Observation(face.landmarks, None if self._doubts else face, not self._doubts)
        if likeness < 0.62 * min(face.quality, self._best_quality):
            self._doubts += 1
            if self._doubts < 2:
                return Observation(face.landmarks)
            self.forget()
            is_other = True
        self._best_quality = face.quality if self._print is None else max(self._best_quality, face.quality)
        weighted = face.print * face.quality**2
        self._print = weighted if self._print is None else 0.9 * self._print + weighted
        self._doubts, self._is_confirmed, self.confirmed_s = 0, True, time_s
        return Observation(face.landmarks, face, True, is_other)

    def trouble(self, time_s: float) -> Reason | None:
        """What keeps the camera from vouching for anyone now."""
        if self._last is None or time_s - self._last.time_s > 0.5:
            return Reason.NO_PICTURE
        if time_s - self._found_s > _GRACE_S:
            return Reason.TOO_DARK if brightness(self._last.pixels) < _DARK else Reason.NO_FACE
        if time_s - self._changed_s > _FROZEN_AFTER_S:
            return Reason.FROZEN
        if self._tracker.has_rival:
            return Reason.TWO_FACES
        if not self._is_confirmed:
            return Reason.TOO_DARK if self._brightness < _DARK else Reason.UNCLEAR
        return None


def _moved_eyes(shape: Array, before: Array) -> float:
    """How far the landmarks' centre has moved, in distances between the eyes."""
    return math.dist(centre_of(shape), centre_of(before)) / math.dist(*shape[EYES].tolist()) + 1e-9


@kernel
def _differs(look: Array, before: Array) -> bool:
    """Whether two thumbnails correlate less than successive views of one face do."""
    a = b = aa = bb = ab = 0.0
    for row in range(look.shape[0]):
        for column in range(look.shape[1]):
            x, y = float(look[row, column]), float(before[row, column])
            a, b, aa, bb, ab = a + x, b + y, aa + x * x, bb + y * y, ab + x * y
    count = look.size
    return count * ab - a * b < 0.9 * math.sqrt(max((count * aa - a * a) * (count * bb - b * b), 0.0))
