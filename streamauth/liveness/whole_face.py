"""Is the face around the mouth alive too? A photo with a hole in it has a rigid jaw, or rigid eyes."""

import cv2
import numpy as np

from streamauth.core.arrays import Array
from streamauth.liveness.mouth_motion import CHIN, LOWER_LIP, log_tones
from streamauth.numerics.smoothing import gaussian_weights
from streamauth.vision.geometry import Framing, grey

LEAST_JAW_SHARE = 0.3
LEAST_EYE_EVIDENCE = 2.6
"""In standard deviations of what two sides that move independently would show."""
_LEAST_VIEWS, _MOST_VIEWS, _FINEST_S, _SLOWEST_S, _NEGLIGIBLE_PX = 6, 150, 0.05, 0.6, 0.02

_EYE = Framing(36, 40.0, 24.0)
_TO_EYES = np.array([[[side, 0, -side / 2], [0, 1, 0], [0, 0, 1]] for side in (1, -1)])  # One is mirrored.
_ROWS, _COLUMNS = np.indices((30, _EYE.size_px), np.float32)
_X, _Y = _COLUMNS - _COLUMNS.mean(), _ROWS - _EYE.eye_row_px
_INSIDE = (np.abs(_X) < 16) & (_Y > -21) & (_Y < 4)  # It ends above the cheek, which a large hole lays bare.
_BLURS = [[gaussian_weights(at, at, width) for at in (_ROWS[:, 0], _COLUMNS[0])] for width in (1.2, 4)]
_RIGID = np.array([(1 + 0 * _X, 0 * _X), (0 * _X, 1 + 0 * _X), (_X / 16, _Y / 16), (-_Y / 16, _X / 16)])


def _around(x: float, y: float, width: float, height: float) -> Array:
    return np.exp(-(((_X - x) / width) ** 2 + ((_Y - y) / height) ** 2) / 2)[_INSIDE]


# The lid, the pupil and the brow: where each is, and along which axis it moves.
_PLACES, _AXES = np.array([_around(0, -2.5, 4, 1.8), _around(0, 0, 4, 2.2), _around(2, -12, 7, 3)]), [1, 0, 1]
_IN_MIRROR, _WORTHS = np.array([1, -1, 1]), np.array([1, 0.7, 1.3])


def jaw_follows(positions: Array) -> bool:
    """Whether the chin moves with the lower lip, over these of a `MouthTrack`."""
    lip, chin = positions[LOWER_LIP].mean((1, 2)), positions[CHIN].mean((1, 2))
    return bool(chin @ lip > LEAST_JAW_SHARE * (lip @ lip))


class EyeTrack:
    """Lids, pupils and brows never keep quite still, and both sides move together.

    Noise, a codec's blocks and a shadow's edge also seem to move a picture, but each side in its own way.
    """

    def __init__(self) -> None:
        self._times_s: list[float] = []
        self._views: list[list[Array]] = []

    def add(self, time_s: float, picture: Array, pose: Array) -> None:
        self._times_s.append(time_s)
        self._views.append([grey(_EYE.cut_finely(picture, each))[: len(_ROWS)] for each in pose @ _TO_EYES])

    def evidence(self, start_s: float, end_s: float) -> float:
        """That the two sides moved together in this time."""
        times_s = np.array(self._times_s)
        chosen = np.flatnonzero((start_s <= times_s) & (times_s <= end_s))
        if len(chosen) < _LEAST_VIEWS:
            return 0.0
        chosen = chosen[:: len(chosen) // _MOST_VIEWS + 1]
        times_s, views = times_s[chosen], np.array([self._views[n] for n in chosen])
        band = gaussian_weights(times_s, times_s, _FINEST_S) - gaussian_weights(times_s, times_s, _SLOWEST_S)
        left, right = (band @ _motions(views[:, side]) for side in range(2))
        return float(np.linalg.norm(_WORTHS * _significance(left, right * _IN_MIRROR).clip(0)))


def _significance(left: Array, right: Array) -> Array:
    """Of each column's correlation. Slow motion has few independent values, so it often agrees by chance."""
    sizes = np.sqrt(np.prod([np.square(each).mean(0) + _NEGLIGIBLE_PX**2 for each in (left, right)], axis=0))
    a, b = (np.abs(np.fft.fft(each, axis=0)) ** 2 + 1e-30 for each in (left, right))
    return np.arctanh(0.999 * (left * right).mean(0) / sizes) * np.sqrt(a.sum(0) * b.sum(0) / (a * b).sum(0))


def _motions(views: Array) -> Array:
    """(views, 3) in pixels: what no one picture of this eye explains, however it is held, lit or focused."""
    fine, coarse = (down @ log_tones(views) @ across.T for down, across in _BLURS)
    aligned = details = fine - coarse
    warps = np.zeros((len(views), len(_RIGID)), np.float32)
    for is_last in (False, False, True):
        mean = aligned.mean(0)
        slopes = np.array(np.gradient(mean)[::-1])
        lights, blurs = [mean, mean * _X / 16, mean * _Y / 16, 1 + 0 * mean], [*np.gradient(slopes[0])]
        basis = np.array([*(_RIGID * slopes).sum(1), *lights, *blurs, np.gradient(slopes[1])[0]])[:, _INSIDE]
        rest = (aligned - mean)[:, _INSIDE]
        fitted = rest @ np.linalg.pinv(basis)
        if not is_last:
            warps += fitted[:, : len(_RIGID)]
            aligned = np.array(
                [
                    cv2.remap(view, _COLUMNS - dx, _ROWS - dy, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
                    for view, (dx, dy) in zip(details, np.tensordot(warps, _RIGID, 1), strict=True)
                ]
            )
    along = slopes[_AXES][:, _INSIDE]
    return (rest - fitted @ basis) @ (_PLACES * along).T / ((_PLACES * along**2).sum(1) + 1e-5)
