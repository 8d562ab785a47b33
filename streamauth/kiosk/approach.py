"""Tells someone who has stopped and faces the kiosk from someone who walks past it."""

import math

import numpy as np

from streamauth.core.arrays import Array
from streamauth.liveness.head_pose import yaw_of
from streamauth.vision.geometry import eye_distance_px, pose_of

_LOST_S, _STOPPED_S, _SLOWED_S = 0.7, 1.2, 0.3
_MOST_DRIFT, _MOST_GROWTH = 0.6, 0.12  # In eye distances, and as a share of the face's size.
_MOST_YAW, _LEAST_EYE_DISTANCE_PX = 0.25, 18


class Approach:
    def __init__(self) -> None:
        self.seen_s, self._stopped_s = -math.inf, math.inf
        self._place, self._size_px = np.zeros(2), 1.0

    def see(self, landmarks: Array, time_s: float) -> None:
        pose = pose_of(landmarks)
        place, size_px = pose[:, 2], eye_distance_px(pose)
        has_moved = np.linalg.norm(place - self._place) > _MOST_DRIFT * size_px
        is_facing = abs(yaw_of(landmarks)) < _MOST_YAW and size_px >= _LEAST_EYE_DISTANCE_PX
        if not is_facing:
            self._stopped_s = math.inf
        elif has_moved or abs(size_px / self._size_px - 1) > _MOST_GROWTH or not self.is_there(time_s):
            self._place, self._size_px, self._stopped_s = place, size_px, time_s
        else:
            self._stopped_s = min(self._stopped_s, time_s)
        self.seen_s = time_s

    def hold_off(self, time_s: float) -> None:
        self._stopped_s = max(self._stopped_s, time_s)

    def is_there(self, time_s: float) -> bool:
        return time_s - self.seen_s <= _LOST_S

    @property
    def has_slowed(self) -> bool:
        return self.seen_s - self._stopped_s >= _SLOWED_S

    @property
    def has_stopped(self) -> bool:
        return self.seen_s - self._stopped_s >= _STOPPED_S - 0.05
