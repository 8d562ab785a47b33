"""What the person at the devices is told during a login."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from streamauth.core.guidance import say_phrase
from streamauth.core.reasons import Reason

if TYPE_CHECKING:
    from streamauth.engine.frontend import Scene


@dataclass(frozen=True, slots=True)
class Prompt:
    """All that the person in front of the camera may be shown during an attempt. It holds no score."""

    phrase: str
    seconds_left: float
    scene: Scene
    condition: Reason | None = None
    """The light, distance or noise that is spoiling the attempt."""

    @property
    def instruction(self) -> str:
        return say_phrase(self.phrase)

    @property
    def advice(self) -> str:
        trouble = self.scene.picture_trouble or self.scene.sound_trouble or self.condition
        is_starting = trouble in (Reason.NO_PICTURE, Reason.NO_SOUND, Reason.SILENT) and not self.scene.picture
        return self.scene.fault or (trouble.value if trouble and not is_starting else "")
