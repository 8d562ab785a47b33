"""Follows one face from frame to frame. It detects seldom and tracks cheaply."""

import math
from functools import cache

import cv2
import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.assets import model
from streamauth.vision.aligner import Aligner, Fit
from streamauth.vision.detector import Detector, cascade
from streamauth.vision.geometry import centre_of, eye_distance_px, pose_of
from streamauth.vision.surroundings import Surroundings

# The presence needed to take up a face on a guess, and to take one up from the detector or keep it.
_GUESSED, _HELD = 0.8, 0.4
_BANDS = ((0.36, 1.0), (0.2, 0.44), (0.115, 0.25))  # Face widths as shares of the picture, cheapest to search first.
_TILTED_BAND, _TILT_DEGREES, _TILTED_PX = (0.25, 1.0), 25, 200
_SEARCH_EVERY_S, _RETRY_EVERY_S, _RIVALS_EVERY_S = 0.15, 0.12, 2.0
_GLANCE_EVERY_S, _SPARING_GLANCE_EVERY_S = 0.2, 1.0
_JUST_LOST_S = 1.5
_RIVAL_SIZE, _SMALLEST = 0.75, _BANDS[-1][0]
_WIDTH_IN_EYES = 2.7


@cache
def shipped_aligner() -> Aligner:
    return Aligner(model("aligner") | model("face-quality"))


def brightness(picture: Array, share: float = 0.05) -> float:
    """The level that this share of the picture reaches."""
    small = cv2.resize(picture, (32, 24), interpolation=cv2.INTER_NEAREST).ravel()
    place = round(len(small) * (1 - share))
    return float(np.partition(small, place)[place])


def fit_cropped(picture: Array) -> Fit:
    """The landmarks of a face that fills the picture."""
    rows, columns = picture.shape[:2]
    # The distance between the eyes and their height, as shares of the picture, from a whole head to brows and lips.
    framings = ((0.27, 0.43), (0.35, 0.43), (0.44, 0.43), (0.46, 0.32), (0.56, 0.26))
    poses = [np.column_stack([np.eye(2) * size * columns, (columns / 2, rows * row)]) for size, row in framings]
    fits = (shipped_aligner().find(picture, pose) for pose in poses)
    return max(fits, key=lambda fit: fit.presence + fit.quality)._replace(is_cropped=True)


class Tracker:
    def __init__(self, detector: Detector | None = None) -> None:
        self._aligner, self._detect = shipped_aligner(), detector or cascade()
        self._shape: Array | None = None
        self._seen_s = self._retried_s = self._searched_s = -np.inf
        self._surroundings, self._rivals_due_s, self._glanced_s = Surroundings(), 0.0, -np.inf
        self._searches = 0
        self.has_rival = False
        """Whether the last look around found a second face about as large as the tracked one."""

    def __call__(self, picture: Array, time_s: float, sparing: bool = False) -> Fit | None:
        """Unless `sparing`, it notices a second face that stays for half a second."""
        fit = self._follow(picture, time_s)
        if fit is None and time_s - self._searched_s >= _SEARCH_EVERY_S and brightness(picture, _SMALLEST**2 / 2) >= 8:
            fit = self._search(picture, time_s, sparing)
        if fit is not None:
            self._shape, self._seen_s = fit.shape, time_s
            every_s = (_SPARING_GLANCE_EVERY_S if sparing and not self.has_rival else _GLANCE_EVERY_S) - 0.006
            if time_s >= self._rivals_due_s or time_s - self._glanced_s >= every_s:
                self._look_around(picture, fit.shape, time_s, every_s)
        return fit

    def _look_around(self, picture: Array, shape: Array, time_s: float, every_s: float) -> None:
        """Searching for a second face is costly, so between regular searches it takes a change that could be one."""
        self._glanced_s = time_s
        smallest_px = max(_RIVAL_SIZE * self._width_px, _SMALLEST * _side_px(picture))
        has_changed = self._surroundings.have_changed(picture, shape, self._width_px, smallest_px)
        if has_changed or self.has_rival or time_s >= self._rivals_due_s:
            self.has_rival = self._finds_rival(picture, shape, smallest_px)
            # A face that has just come may be blurred or turned, so it gets a second search.
            self._rivals_due_s = time_s + (every_s if has_changed else _RIVALS_EVERY_S)
            self._surroundings.accept()

    @property
    def _width_px(self) -> float:
        return 0.0 if self._shape is None else _WIDTH_IN_EYES * eye_distance_px(pose_of(self._shape))

    def _is_where_it_was(self, shape: Array) -> bool:
        return self._shape is not None and math.dist(centre_of(shape), centre_of(self._shape)) < self._width_px / 3

    def _follow(self, picture: Array, time_s: float) -> Fit | None:
        if self._shape is None or time_s - self._seen_s > 2:
            return None
        recent = time_s - self._seen_s < 0.25
        if recent:
            fit = self._aligner.follow(picture, self._shape)
            if fit.presence > _HELD and _lies_within(fit.shape, picture):
                return fit
        if time_s - self._retried_s >= _RETRY_EVERY_S:
            self._retried_s = time_s
            return self._take_up(picture, [pose_of(self._shape)])
        return None

    def _take_up(self, picture: Array, poses: list[Array], least: float = _GUESSED) -> Fit | None:
        fits = [self._aligner.find(picture, pose) for pose in poses[:3]]
        fits = [fit for fit in fits if fit.presence > least and _lies_within(fit.shape, picture)]
        return max(fits, key=lambda fit: fit.quality * eye_distance_px(pose_of(fit.shape)), default=None)

    def _search(self, picture: Array, time_s: float, sparing: bool) -> Fit | None:
        """The first search tries everything, for it may be of a lone photo. Later ones take turns, and slow down."""
        first, side = self._searches == 0, _side_px(picture)
        idle = self._searches > 12 and time_s - self._seen_s > 3
        is_just_lost = time_s - self._seen_s < _JUST_LOST_S  # So it is about as large, and is tried where it was.
        self._searched_s = time_s + _SEARCH_EVERY_S * (idle or (is_just_lost and sparing))
        turn = _BANDS[(0, 1, 0, 1, 2)[self._searches % 5] if idle else self._searches % 3]
        if is_just_lost:
            turn = (max(self._width_px / side / 1.4, _SMALLEST), self._width_px / side * 1.6)
        self._searches += 1
        looks = [(*band, 0) for band in (_BANDS if first else [turn])]
        if not first and not is_just_lost and (not idle or self._searches % 5 == 1):
            looks.append((*_TILTED_BAND, _TILT_DEGREES * (-1) ** self._searches))
        for smallest, largest, degrees in looks:
            if fit := self._take_up(picture, self._poses(picture, smallest * side, largest * side, degrees), _HELD):
                if not (is_just_lost and self._is_where_it_was(fit.shape)):
                    self._rivals_due_s = min(self._rivals_due_s, time_s)
                return fit
        # A turned face escapes the cascade, but people mostly sit in the middle.
        guesses = [0.12, 0.2, 0.28] if first else [(0.12, 0.2, 0.28)[self._searches // 3 % 3]]
        centre = picture.shape[1] / 2, picture.shape[0] * 0.45
        return self._take_up(picture, [np.column_stack([np.eye(2) * size * side, centre]) for size in guesses])

    def _poses(self, picture: Array, smallest_px: float, largest_px: float, degrees: float) -> list[Array]:
        """Of the faces that are upright once the picture is rotated by this much."""
        if not degrees:
            return self._detect(picture, smallest_px, largest_px)
        rows, columns = picture.shape[:2]
        scale = min(_TILTED_PX / _side_px(picture), 1)
        size = (max(round(columns * scale), 1), max(round(rows * scale), 1))
        rotation = cv2.getRotationMatrix2D((columns / 2, rows / 2), degrees, scale)
        rotation[:, 2] -= (1 - scale) * columns / 2, (1 - scale) * rows / 2
        poses = self._detect(cv2.warpAffine(picture, rotation, size), smallest_px * scale, largest_px * scale)
        return [cv2.invertAffineTransform(rotation) @ np.vstack([pose, (0, 0, 1)]) for pose in poses]

    def _finds_rival(self, picture: Array, shape: Array, smallest_px: float) -> bool:
        size = eye_distance_px(pose_of(shape))
        poses = self._detect(picture, smallest_px, max(picture.shape), hidden=shape)
        rival = self._take_up(
            picture, [pose for pose in poses if np.linalg.norm(pose[:, 2] - shape[:2].mean(0)) > size]
        )
        if rival is None or np.linalg.norm(rival.shape.mean(0) - shape.mean(0)) < size:
            return False
        rival_size = eye_distance_px(pose_of(rival.shape))
        if _RIVAL_SIZE * rival_size > size:
            self._shape = rival.shape
        return rival_size > _RIVAL_SIZE * size


def _side_px(picture: Array) -> float:
    """The shorter side, except of a long strip, where that would make a search very slow."""
    return max(min(picture.shape[:2]), max(picture.shape[:2]) / 4)


def _lies_within(shape: Array, picture: Array) -> bool:
    (left, top), (right, _) = shape[:2].tolist()
    return 0 < left < right - 8 < picture.shape[1] and 0 < top < picture.shape[0]
