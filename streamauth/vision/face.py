"""One face in one picture, and the views of it that streams ask for."""

from functools import cached_property

import cv2

from streamauth.core.arrays import Array
from streamauth.core.assets import model
from streamauth.vision.aligner import Fit
from streamauth.vision.faceprint import faceprint
from streamauth.vision.geometry import (
    CROP,
    EYES,
    MIRRORED,
    MOUTH_CORNERS,
    NOSE,
    Framing,
    inverse,
    moved,
    pose_of,
)
from streamauth.vision.sampling import planes, sampled

MOUTH = Framing(32, 20.0, -7.75)


class Face:
    """Each view is worked out when first asked for, and shared by every stream."""

    def __init__(self, picture: Array, fit: Fit) -> None:
        self.picture = picture
        self.fit = fit
        self.landmarks = fit.shape
        """(25, 2) x and y in the picture."""
        self.quality = fit.quality
        """How much of the face's identity survives the light, blur, noise and cover, from 0 to 1."""
        self.is_cropped = fit.is_cropped
        """Whether `picture` is this face alone, as someone else has cut and aligned it."""

    @cached_property
    def pose(self) -> Array:
        return pose_of(self.landmarks)

    def view(self, framing: Framing) -> Array:
        """The face upright, in the picture's own colours."""
        return framing.cut_finely(self.picture, self.pose)

    @cached_property
    def crop(self) -> Array:
        """128x128 grey, from brow to chin, with the eyes 40 pixels apart on row 44."""
        return CROP.cut_grey(self.picture, self.pose)

    @cached_property
    def crop_landmarks(self) -> Array:
        return moved(self.landmarks, inverse(CROP.to_picture(self.pose)))

    @cached_property
    def mouth(self) -> Array:
        """32x32 grey, from the nostrils to the chin."""
        return sampled(planes(self.picture), MOUTH.to_picture(self.pose), MOUTH.size_px)

    @property
    def five_points(self) -> Array:
        """The eyes, the tip of the nose and the corners of the mouth, from left to right in the picture."""
        points = self.landmarks[[*EYES, NOSE, *MOUTH_CORNERS]]
        points[2] = 0.8 * points[2] + 0.2 * points[:2].mean(0)  # The landmark is at the base of the nose.
        return points

    @cached_property
    def print(self) -> Array:
        """A unit vector that tells this face from others, and is the same for its mirror image."""
        return faceprint(self.crop, self.crop_landmarks, model("face"))

    def mirrored(self) -> "Face":
        shape = self.landmarks[MIRRORED] * [-1, 1] + [self.picture.shape[1] - 1, 0]
        return Face(cv2.flip(self.picture, 1), self.fit._replace(shape=shape))
