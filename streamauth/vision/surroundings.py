"""Tells cheaply whether something as large as a face has appeared beside the tracked one."""

import numpy as np

from streamauth.core.arrays import Array
from streamauth.core.jit import kernel
from streamauth.vision.geometry import centre_of
from streamauth.vision.sampling import planes

_POINTS = 48
"""Along each side of the picture."""
_CHANGED_SHARE, _LEAST_CHANGE = 0.12, 8.0
_OF_A_FACE = 0.3


class Surroundings:
    def __init__(self) -> None:
        self._accepted, self._latest = np.zeros((2, _POINTS, _POINTS), np.float32)
        self._has_view = False

    def have_changed(self, picture: Array, shape: Array, width_px: float, smallest_px: float) -> bool:
        """Since the view that was last accepted, away from the face at `shape`, by a face `smallest_px` wide."""
        share = _changed_share(planes(picture), shape, width_px, smallest_px, self._accepted, self._latest)
        return self._has_view and share > _OF_A_FACE

    def accept(self) -> None:
        self._accepted, self._latest, self._has_view = self._latest, self._accepted, True


@kernel
def _changed_share(
    picture: Array, shape: Array, width_px: float, smallest_px: float, accepted: Array, latest: Array
) -> float:
    """The largest share of changed points in any square of that width. It fills `latest`."""
    down_px, across_px = picture.shape[0] / _POINTS, picture.shape[1] / _POINTS
    centre_x, centre_y = centre_of(shape)
    sums = np.zeros((_POINTS + 1, _POINTS + 1), np.int32)
    for r in range(_POINTS):
        y = int((r + 0.5) * down_px)
        for c in range(_POINTS):
            x = int((c + 0.5) * across_px)
            level = 0.0
            for channel in range(picture.shape[2]):
                level += picture[y, x, channel] / picture.shape[2]
            latest[r, c] = level
            is_own = abs(x - centre_x) < 0.55 * width_px and abs(y - centre_y) < 0.7 * width_px
            limit = max(_CHANGED_SHARE * max(level, accepted[r, c]), _LEAST_CHANGE)
            is_changed = not is_own and abs(level - accepted[r, c]) > limit
            sums[r + 1, c + 1] = sums[r, c + 1] + sums[r + 1, c] - sums[r, c] + is_changed
    rows = min(max(round(smallest_px / down_px), 1), _POINTS)
    columns = min(max(round(smallest_px / across_px), 1), _POINTS)
    most = 0
    for r in range(_POINTS + 1 - rows):
        for c in range(_POINTS + 1 - columns):
            most = max(most, sums[r + rows, c + columns] - sums[r, c + columns] - sums[r + rows, c] + sums[r, c])
    return most / (rows * columns)
