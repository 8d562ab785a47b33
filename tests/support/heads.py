"""A photo of a face, moved as a head or as a flat picture would move. All of it is simulated."""

import math

import cv2
import numpy as np

from streamauth.core.chunks import Batch, Picture, Sound
from streamauth.vision.augmentation import head_depth
from streamauth.vision.geometry import inverse, moved, pose_of
from streamauth.vision.tracker import Tracker
from support import RATE


class Photo:
    def __init__(self, pixels):
        shape = Tracker()(pixels, 0).shape
        self.pixels, self.pose = pixels, pose_of(shape)
        self._grid = np.stack(np.meshgrid(*(np.arange(n, dtype="f4") for n in pixels.shape[1::-1])), -1)
        self._shape, self._turned = moved(shape, inverse(self.pose)), {}

    def turned(self, degrees):
        """As a dome with a nose, towards the person's own left."""
        if (degrees := 2 * round(degrees / 2)) not in self._turned:
            sine, cosine = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
            small = cv2.resize(self._grid, None, fx=0.25, fy=0.25)
            x, y = cv2.transform(small, inverse(self.pose)).transpose(2, 0, 1)
            near, shift = np.exp(-((np.hypot(x / 2.4, (y - 0.3) / 2.8)) ** 6)), 0
            for _ in range(5):  # Where did each pixel come from?
                depth = head_depth(x - shift, y, self._shape) + 0.8
                shift = 0.4 * shift + 0.6 * near * (depth * sine + (x - shift) * (cosine - 1))
            field = cv2.resize(shift.astype("f4"), self.pixels.shape[1::-1])[..., None] * self.pose[:, 0].astype("f4")
            self._turned[degrees] = cv2.remap(self.pixels, self._grid - field, None, 1, None, cv2.BORDER_REPLICATE)
        return self._turned[degrees]

    def tilted(self, degrees):
        """As a flat print, held eight eye distances (half a metre) from the lens."""
        angle, corners = math.radians(degrees), np.array([[-1, -1], [1, -1], [1, 1], [-1, 1.0]])
        seen = corners * [math.cos(angle), 1] / (1 + corners[:, :1] * math.sin(angle) / 8)
        matrix = cv2.getPerspectiveTransform(*(moved(each, self.pose).astype("f4") for each in (corners, seen)))
        return cv2.warpPerspective(self.pixels, matrix, self.pixels.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)


def swayed(pixels, time_s, amount=1.0):
    rows, columns = pixels.shape[:2]
    turn, zoom, dx, dy = amount * np.sin(np.array([1.9, 1.3, 2.3, 2.9]) * time_s + [0, 1, 2, 3])
    move = cv2.getRotationMatrix2D((columns / 2, rows), 1.5 * turn, 1 + 0.015 * zoom)
    move[:, 2] += 0.012 * columns * dx, 0.008 * rows * dy
    return cv2.warpAffine(pixels, move, (columns, rows), borderMode=cv2.BORDER_REPLICATE)


class Follower:
    """Someone who does as the cue says, after a moment. Whoever runs the attempt keeps `cue` up to date."""

    def __init__(self, view, degrees=26, reaction_s=0.4, turning_s=0.4, sway=1.0, rate_hz=15):
        self._view, self._degrees, self._reaction_s, self._sway, self._rate_hz = (
            view,
            degrees,
            reaction_s,
            sway,
            rate_hz,
        )
        self._step, self.cue, self.angles = degrees / turning_s / rate_hz, "ahead", []

    def __iter__(self):
        cues, angle = ["ahead"] * round(self._reaction_s * self._rate_hz), 0.0
        for n in range(30 * self._rate_hz):
            cues.append(self.cue)
            wanted = {"left": self._degrees, "right": -self._degrees}.get(cues[n], 0)
            angle, time_s = angle + np.clip(wanted - angle, -self._step, self._step), n / self._rate_hz
            self.angles.append(angle)
            picture = Picture(time_s, swayed(self._view(angle), time_s, self._sway))
            yield Batch(time_s, [picture], [Sound(time_s, np.zeros(RATE // self._rate_hz, "f4"))])
