"""How far a head is turned, from its landmarks."""

from streamauth.core.arrays import Array
from streamauth.vision.geometry import EYES, MOUTH_CORNERS, NOSE

_CHEEKS = [14, 15, 16, 17]


def yaw_of(landmarks: Array) -> float:
    """How far the nose lies from the middle of the cheeks, in eye distances. Positive towards the person's own left.

    It is measured along the eyes, in the frame that eyes and mouth span. No affine map of a picture changes that, so
    tilting a flat photo hardly does, while a turning head moves its nose against its cheeks.
    """
    (left, right), mouth = landmarks[EYES], landmarks[MOUTH_CORNERS].mean(0)
    across, down = right - left, mouth - (left + right) / 2
    offset = landmarks[NOSE] - landmarks[_CHEEKS].mean(0)
    area = across[0] * down[1] - across[1] * down[0]
    return float((offset[0] * down[1] - offset[1] * down[0]) / area) if area > 0 else 0.0
