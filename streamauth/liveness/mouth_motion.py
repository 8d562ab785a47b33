"""How the lips, jaw and cheeks move against the nose, so that moving a whole photo counts for nothing."""

import cv2
import numpy as np

from streamauth.core.arrays import Array
from streamauth.vision.geometry import Framing

LOWER_FACE = Framing(88, 40.0, -12.0)
ROWS = np.array([-8, -4, -1, 2, 5, 8, 12, 17, 23, 30])
COLUMNS = np.array([0, 6, 12, 18, 25])
"""Where motion is read, in pixels of that view below and to both sides of the mouth's middle."""
ACROSS, DOWN, TONE, DARKNESS = range(4)
LOWER_LIP, CHIN = np.s_[:, 4:7, :2, DOWN], np.s_[:, -1:, :3, DOWN]

_NOSE, _MIRRORED = np.s_[:16, 28:60], np.array([-1, 1, 1, 1], np.float32)
_SYLLABLE_STEPS = 9


def smoothed(rows: Array, steps: float) -> Array:
    flat = rows.reshape(len(rows), -1)
    return cv2.GaussianBlur(flat, (1, 0), 0, sigmaY=steps, borderType=cv2.BORDER_REPLICATE).reshape(rows.shape)


def band_passed(rows: Array) -> Array:
    """Keeps the pace of syllables. Slower changes would match any speech that starts and ends at the same times."""
    return smoothed(rows, 0.85) - smoothed(rows, _SYLLABLE_STEPS)


def log_tones(view: Array) -> Array:
    """In these, a shadow is an offset and leaves the contrast as it is."""
    return np.log(view.astype(np.float32) + 12)


class MouthTrack:
    def __init__(self) -> None:
        self.times_s: list[float] = []
        self._sums = [np.zeros((len(ROWS), len(COLUMNS), 4), np.float32)]
        self._previous: Array | None = None
        self._middle = np.zeros(2)

    def add(self, time_s: float, picture: Array, pose: Array, middle: Array) -> None:
        """`picture` is grey, and `middle` is where the mouth is, in face units."""
        self.times_s.append(time_s)
        self._middle += (middle - self._middle) / min(len(self.times_s), 50)
        if self._previous is not None:
            # Both frames are cut at one pose, so the tracker's own jitter does not show as motion.
            before, after = (_levelled(LOWER_FACE.cut_finely(each, pose)[:80]) for each in (self._previous, picture))
            self._sums.append(self._sums[-1] + _read(_changes(before, after), LOWER_FACE.pose @ [*self._middle, 1]))
        self._previous = picture

    def positions(self, times_s: Array) -> Array:
        """(times, rows, columns, 4): the running sums of the changes, at the pace of syllables."""
        places = np.interp(times_s, self.times_s, np.arange(len(self.times_s)))
        sums, earlier = np.array([*self._sums, self._sums[-1]]), places.astype(int)
        share = (places - earlier).astype(np.float32)[:, None, None, None]
        return band_passed(sums[earlier] * (1 - share) + sums[earlier + 1] * share)


def _levelled(view: Array) -> Array:
    tones = log_tones(view)
    return tones - cv2.resize(cv2.GaussianBlur(tones[::4, ::4], (0, 0), 2.5), tones.shape[::-1])


def _changes(before: Array, after: Array) -> Array:
    """At each pixel: the optical flow, and the changes in tone and in darkness."""
    contrast = after[10:60, 20:68].std() + 0.02
    before, after = before / contrast, after / contrast
    flow = cv2.calcOpticalFlowFarneback(40 * before + 128, 40 * after + 128, np.empty(0), 0.5, 1, 7, 2, 5, 1.1, 0)
    flow = flow - np.median(flow[_NOSE], axis=(0, 1))
    return np.dstack([flow, after - before, np.minimum(after, 0) ** 2 - np.minimum(before, 0) ** 2])


def _read(changes: Array, middle_px: Array) -> Array:
    """The mean of the two sides."""
    halved = cv2.GaussianBlur(
        cv2.resize(changes, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), (0, 0), 1.4, None, 0.8
    )
    places = np.meshgrid(np.r_[COLUMNS, -COLUMNS] + middle_px[0], ROWS + middle_px[1])
    x, y = (((each - 0.5) / 2).astype(np.float32) for each in places)
    right, left = np.split(cv2.remap(halved, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE), 2, axis=1)
    return (right + left * _MIRRORED) / 2
