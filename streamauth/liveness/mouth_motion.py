"""How the lips, jaw and cheeks move against the nose, so that moving a whole photo counts for nothing."""

from collections.abc import Iterable

import cv2
import numpy as np

from streamauth.core.arrays import Array
from streamauth.numerics.smoothing import gaussian_weights
from streamauth.vision.face import MOUTH
from streamauth.vision.geometry import MOUTH_CORNERS, UPPER_LIP, Framing, eye_distance_px, grey, inverse, moved, pose_of

LOWER_FACE = Framing(40, MOUTH.eye_distance_px, MOUTH.eye_row_px)
"""A `Face.mouth` with room for the chin to drop."""
ROWS = np.array([-4, -2, -0.5, 1, 2.5, 4, 6, 8.5, 11.5, 15])
COLUMNS = np.array([0, 3, 6, 9, 12.5])
"""Where motion is read, in pixels of that view below and to both sides of the mouth's middle."""
ACROSS, DOWN, DARKNESS = range(3)
LOWER_LIP, CHIN = np.s_[:, 4:7, :2, DOWN], np.s_[:, -1:, :3, DOWN]

_MIDDLE, _BASE_OF_NOSE = np.array([0, 1.13]), np.array([0, 0.5, 1])  # In face units.
_NOSE, _FEATURES = np.s_[..., :5, 10:30], np.s_[:, 3:28, 8:32]
_MIDDLE_FRAMES, _SIZE_FRAMES, _SYLLABLE_STEPS = 50, 10, 9
_PIXELS = np.arange(LOWER_FACE.size_px)
_LIGHT, _FLOW_DOWN, _FLOW_ACROSS = (gaussian_weights(_PIXELS, _PIXELS, width) for width in (5, 0.8, 2))
_X_PX, _Y_PX = LOWER_FACE.pose @ [*_MIDDLE, 1]
_READ_ROWS = gaussian_weights(_Y_PX + ROWS, _PIXELS, 0.8)
_READ_RIGHT, _READ_LEFT = (gaussian_weights(_X_PX + side * COLUMNS, _PIXELS, 1.4).T for side in (1, -1))


def smoothed(rows: Array, steps: float) -> Array:
    flat = rows.reshape(len(rows), -1)
    return cv2.GaussianBlur(flat, (1, 0), 0, sigmaY=steps, borderType=cv2.BORDER_REPLICATE).reshape(rows.shape)


def band_passed(rows: Array, finest_steps: float) -> Array:
    """Keeps the pace of syllables. Slower changes would match any speech that starts and ends at the same times."""
    return smoothed(rows, finest_steps) - smoothed(rows, _SYLLABLE_STEPS)


def log_tones(view: Array) -> Array:
    """In these, a shadow is an offset and leaves the contrast as it is."""
    return np.log(view.astype(np.float32) + 12)


class MouthTrack:
    """A frame costs one small view. The motion is worked out for many frames at once, when it is asked for."""

    def __init__(self) -> None:
        self.times_s: list[float] = []
        self._views: list[Array] = []
        self._sums = np.zeros((1, len(ROWS), len(COLUMNS), 3), np.float32)
        self._middle, self._size_px = np.zeros(2), 0.0

    @classmethod
    def of_mouths(cls, times_s: Iterable[float], mouths: Array) -> "MouthTrack":
        """From the `Face.mouth` of each time."""
        track, margin = cls(), LOWER_FACE.size_px - MOUTH.size_px
        track.times_s = list(times_s)
        track._views = list(np.pad(mouths, ((0, 0), (0, margin), (margin // 2, margin // 2)), "edge"))
        return track

    def add(self, time_s: float, picture: Array, landmarks: Array) -> None:
        self.times_s.append(time_s)
        pose, count = pose_of(landmarks), len(self.times_s)
        middle = moved(landmarks, inverse(pose))[[*MOUTH_CORNERS, UPPER_LIP]].mean(0)
        self._middle += (middle - self._middle) / min(count, _MIDDLE_FRAMES)
        # The landmarks stretch as the mouth opens. A view that followed them would make a rigid chin seem to move.
        self._size_px += (eye_distance_px(pose) - self._size_px) / min(count, _SIZE_FRAMES)
        axes = pose[:, :2] * (self._size_px / eye_distance_px(pose))
        origin = pose @ _BASE_OF_NOSE + axes @ (self._middle - _MIDDLE - _BASE_OF_NOSE[:2])
        self._views.append(grey(LOWER_FACE.cut_finely(picture, np.column_stack([axes, origin]))))

    def positions(self, times_s: Array) -> Array:
        """(times, rows, columns, 3): the running sums of the changes, at the pace of syllables."""
        if len(self._views) > 1:
            self._sums = np.concatenate([self._sums, self._sums[-1] + _changes(np.array(self._views)).cumsum(0)])
            del self._views[:-1]
        places = np.interp(times_s, self.times_s, np.arange(len(self.times_s)))
        earlier = places.astype(int)
        share, later = (places - earlier).astype(np.float32)[:, None, None, None], np.ceil(places).astype(int)
        return band_passed(self._sums[earlier] * (1 - share) + self._sums[later] * share, 0.5)


def _flow(products: Array, damping: float) -> tuple[Array, Array]:
    """Lucas and Kanade's, across and down, from the means of the products of the slopes and the change."""
    xx, yy, xy, xt, yt = products
    xx, yy = xx + damping, yy + damping
    size = xx * yy - xy * xy
    return (yy * xt - xy * yt) / size, (xx * yt - xy * xt) / size


def _changes(views: Array) -> Array:
    """From each view to the next, as the mean of the two sides: the flow, and the change in darkness."""
    tones = log_tones(views)
    tones -= _LIGHT @ tones @ _LIGHT.T
    contrast = tones[1:][_FEATURES].std((1, 2), keepdims=True) + 0.02
    before, after = tones[:-1] / contrast, tones[1:] / contrast
    y, x = np.gradient((before + after) / 2, axis=(1, 2))

    def products(part: tuple[object, ...]) -> Array:
        dx, dy, change = x[part], y[part], before[part] - after[part]
        return np.array([dx * dx, dy * dy, dx * dy, dx * change, dy * change])

    across, down = _flow(products(_NOSE).mean((2, 3), keepdims=True), 1e-4)
    of_head = (x * across + y * down) / 2
    before, after = before - of_head, after + of_head
    flow = _flow(_FLOW_DOWN @ products(np.s_[...,]) @ _FLOW_ACROSS.T, 0.002)
    rows = _READ_ROWS @ np.array([*flow, np.minimum(after, 0) ** 2 - np.minimum(before, 0) ** 2])
    right, left = rows @ _READ_RIGHT, rows @ _READ_LEFT
    left[ACROSS] *= -1
    return np.moveaxis(right + left, 0, -1) / 2
