"""Spoils sound and pictures on purpose, to show what the weights do about it. No login can import this."""

from collections import deque
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np

from streamauth.capture.recording import read_sound
from streamauth.core.arrays import RATE_HZ, Array
from streamauth.core.cast import clip_path
from streamauth.core.chunks import Batch, Picture, Sound

KINDS = ("noise", "talker", "blur", "darkness", "hand", "cover", "freeze")
_REFERENCE_PX = 480  # A blur is stated for a picture whose shorter side is this long.
_LEVEL_BLOCKS, _USUAL_SPEECH = 300, 0.03
_HAND_COLOUR, _CARD_COLOUR = (120, 150, 195), (34, 42, 62)


@dataclass(frozen=True)
class Spoils:
    kinds: frozenset[str] = frozenset()
    """Some of `KINDS`."""
    strength: float = 0.5
    """From 0 to 1. A cover and a frozen frame have none."""

    @property
    def loudness_db(self) -> float:
        """Of the noise and of the second talker, over the speech."""
        return 30 * self.strength - 15

    @property
    def blur_px(self) -> float:
        return 1 + 8 * self.strength

    @property
    def light(self) -> float:
        return 0.4 * 0.1**self.strength

    def __str__(self) -> str:
        words = {
            "noise": f"noise {self.loudness_db:.0f} dB",
            "talker": f"talker {self.loudness_db:.0f} dB",
            "blur": f"blur {self.blur_px:.0f} px",
            "darkness": f"{self.light:.0%} light",
            "cover": "covered",
            "freeze": "frozen",
        }
        return ", ".join(words.get(kind, kind) for kind in KINDS if kind in self.kinds)


@cache
def _second_talker() -> Array:
    """The simulated stranger, without the pauses, at unit power."""
    sound = read_sound(clip_path("stranger"))
    blocks = sound[: len(sound) // 800 * 800].reshape(-1, 800)
    speech = blocks[blocks.std(1) > 0.1 * sound.std()].ravel()
    return speech / speech.std()


class Spoiler:
    """Call it with every batch, spoiled or not, so that it knows how loud the speech is and which frame to hold."""

    def __init__(self) -> None:
        self._rng = np.random.default_rng(0)
        self._powers: deque[float] = deque(maxlen=_LEVEL_BLOCKS)
        self._held: Array | None = None
        self._grain = np.empty((0, 0, 3), np.int16)
        self._landmarks: Array | None = None

    def __call__(self, batch: Batch, spoils: Spoils, landmarks: Array | None) -> Batch:
        """`landmarks` are where the face was last tracked. A hand stays where they were when it came."""
        if landmarks is not None and (self._landmarks is None or "hand" not in spoils.kinds):
            self._landmarks = landmarks
        pictures = [self._picture(picture, spoils) for picture in batch.pictures]
        return replace(batch, pictures=pictures, sounds=[self._sound(sound, spoils) for sound in batch.sounds])

    def _speech_level(self) -> float:
        """The root mean square of the recent sound without its pauses. Until someone speaks, a usual level."""
        powers = np.array(self._powers)
        return float(np.sqrt(powers[powers >= powers.mean() / 10].mean())) if len(powers) else _USUAL_SPEECH

    def _sound(self, sound: Sound, spoils: Spoils) -> Sound:
        count = len(sound.samples)
        power = float(sound.samples @ sound.samples) / max(count, 1)
        if power > max(max(self._powers, default=0) / 1000, 1e-6):
            self._powers.append(power)
        if not spoils.kinds & {"noise", "talker"}:
            return sound
        added = np.zeros(count, np.float32)
        if "noise" in spoils.kinds:
            added += self._rng.standard_normal(count, np.float32)
        if "talker" in spoils.kinds:
            added += _second_talker().take(round(sound.start_s * RATE_HZ) + np.arange(count), mode="wrap")
        gain = self._speech_level() * 10 ** (spoils.loudness_db / 20)
        return Sound(sound.start_s, np.clip(sound.samples + gain * added, -1, 1))

    def _picture(self, picture: Picture, spoils: Spoils) -> Picture:
        if "freeze" in spoils.kinds and self._held is not None:
            return replace(picture, pixels=self._held)
        pixels = picture.pixels
        if "hand" in spoils.kinds and self._landmarks is not None:
            pixels = _with_hand(pixels, self._landmarks, spoils.strength)
        if "cover" in spoils.kinds:
            pixels = np.full_like(pixels, _CARD_COLOUR)
        if "blur" in spoils.kinds:
            pixels = _blurred(pixels, spoils.blur_px * min(pixels.shape[:2]) / _REFERENCE_PX)
        if "darkness" in spoils.kinds:
            pixels = self._darkened(pixels, spoils.light)
        self._held = pixels
        return replace(picture, pixels=pixels)

    def _darkened(self, pixels: Array, light: float) -> Array:
        """With a sensor's grain, without which the picture could simply be brightened again."""
        rows, columns = pixels.shape[:2]
        if self._grain.shape != (rows + 64, columns, 3):
            self._grain = np.rint(3 * self._rng.standard_normal((rows + 64, columns, 3), np.float32)).astype(np.int16)
        top = self._rng.integers(64)
        return cv2.addWeighted(pixels, light, self._grain[top : top + rows], 1, 0, dtype=cv2.CV_8U)


def _blurred(pixels: Array, deviation_px: float) -> Array:
    """A wide blur is made on a smaller copy, so that it keeps up with the camera."""
    step = max(int(deviation_px / 2.5), 1)
    small = cv2.resize(pixels, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(small, (0, 0), deviation_px / step), pixels.shape[1::-1])


def _with_hand(pixels: Array, landmarks: Array, strength: float) -> Array:
    """An oval over the chin and mouth, which at full strength reaches the eyes."""
    (left, top), (right, bottom) = landmarks.min(0), landmarks.max(0)
    height = (bottom - top) * (0.55 + 0.45 * strength)
    oval = (float(left + right) / 2, float(bottom - 0.3 * height)), (float(right - left) * 1.05, float(height)), 0
    return cv2.ellipse(pixels.copy(), oval, _HAND_COLOUR, cv2.FILLED, cv2.LINE_AA)
