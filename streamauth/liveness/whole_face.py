"""Is the face around the mouth alive too? A photo with a hole in it has a rigid jaw, or rigid eyes."""

import cv2
import numpy as np

from streamauth.core.arrays import Array
from streamauth.liveness.mouth_motion import CHIN, LOWER_LIP, log_tones
from streamauth.vision.geometry import Framing, eye_distance_px

LEAST_JAW_SHARE = 0.25
LEAST_EYE_MOTION_PX, _SHARP_EYES_PX = 0.028, 45
"""The first holds where the eyes are so far apart in the picture. A smaller face must show more."""
LEAST_OVER_NOISE = 2.2
_UPPER_FACE, _ROWS, _INNER = Framing(80, 40.0, 26.0), 42, np.s_[..., 4:28, 8:-8]
_LEAST_VIEWS, _MOST_VIEWS, _SMOOTHING_S, _SIDE_CELLS = 6, 150, 0.06, 8


def jaw_follows(positions: Array) -> bool:
    """Whether the chin moves with the lower lip, over these of a `MouthTrack`."""
    lip, chin = positions[LOWER_LIP].mean((1, 2)), positions[CHIN].mean((1, 2))
    return bool(chin @ lip > LEAST_JAW_SHARE * (lip @ lip))


class EyeTrack:
    """Lids, pupils and brows never keep quite still, and both sides move together. A picture's noise does not."""

    def __init__(self) -> None:
        self._times_s: list[float] = []
        self._views: list[Array] = []
        self._sizes_px: list[float] = []

    def add(self, time_s: float, picture: Array, pose: Array) -> None:
        tones = log_tones(_UPPER_FACE.cut_finely(picture, pose)[:_ROWS])
        self._views.append(cv2.GaussianBlur(tones, (0, 0), 0.9) - cv2.GaussianBlur(tones, (0, 0), 3))
        self._times_s.append(time_s)
        self._sizes_px.append(eye_distance_px(pose))

    def are_alive(self, start_s: float, end_s: float) -> bool:
        times_s = np.array(self._times_s)
        chosen = np.flatnonzero((start_s <= times_s) & (times_s <= end_s))
        if len(chosen) < _LEAST_VIEWS:
            return False
        chosen = chosen[:: len(chosen) // _MOST_VIEWS + 1]
        shared_px, noise_px = shared_motion(np.array(self._views)[chosen], times_s[chosen])
        coarseness = max(_SHARP_EYES_PX / float(np.median(np.array(self._sizes_px)[chosen])), 1)
        return shared_px >= max(LEAST_EYE_MOTION_PX * coarseness**2, LEAST_OVER_NOISE * min(coarseness, 1.5) * noise_px)


def shared_motion(views: Array, times_s: Array) -> tuple[float, float]:
    """The largest motion that any place shares with its mirror image, and the usual motion that places do not."""
    rest, slopes = _unexplained(views)

    def local(values: Array) -> Array:
        return cv2.GaussianBlur(values, (0, 0), 3, sigmaY=2)[1::3, 1::3]

    texture = 0.3 * np.square(slopes).sum(0).mean() + 1e-9
    moves = np.array([[local(each * slope) for each in rest] / (local(slope**2) + texture) for slope in slopes])
    nearness = np.exp(-np.square((times_s[:, None] - times_s) / _SMOOTHING_S) / 2)
    moves = np.einsum("st,atyx->asyx", nearness / nearness.sum(1, keepdims=True), moves, optimize=True)
    left, right = moves[..., :_SIDE_CELLS], moves[..., ::-1][..., :_SIDE_CELLS]
    shared = (left * right).mean(1)
    shared[0] = np.abs(shared[0])  # Pupils go the same way, and brows that frown go opposite ways.
    unshared = (left**2 + right**2).mean(1) / 2 - shared
    return float(np.sqrt(shared.max())), float(np.sqrt(max(np.percentile(unshared, 30), 0)))


def _unexplained(views: Array) -> tuple[Array, Array]:
    """What no one picture explains, however it is held, bent, lit or focused. And that picture's slopes in x and y."""
    rows, columns = np.indices(views.shape[1:], np.float32)
    x, y = 2 * columns / columns.max() - 1, 2 * rows / rows.max() - 1
    bends = np.array([np.ones_like(x), x, y, x * x, x * y])
    warps = np.zeros((len(views), 2, len(bends)), np.float32)
    for _ in range(3):
        aligned = np.array(
            [
                cv2.remap(view, columns - dx, rows - dy, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
                for view, (dx, dy) in zip(views, np.tensordot(warps, bends, 1), strict=True)
            ]
        )
        mean = aligned.mean(0)
        down, across = np.gradient(mean)
        blurs = [*np.gradient(across), np.gradient(down)[0]]
        basis = np.concatenate([across * bends, down * bends, mean * bends[:3], blurs, bends[:1]])[_INNER]
        rest = (aligned - mean)[_INNER]
        fitted = np.tensordot(rest, np.linalg.pinv(basis.reshape(len(basis), -1)).reshape(*rest.shape[1:], -1), 2)
        warps += fitted[:, : 2 * len(bends)].reshape(warps.shape)
    return rest - np.tensordot(fitted, basis, 1), np.array([across, down])[_INNER]
