"""What the person at the devices is told during head turns."""

from dataclasses import dataclass

from streamauth.core.guidance import TURN_CUES
from streamauth.login.prompt import Prompt


@dataclass(frozen=True, slots=True)
class TurnPrompt(Prompt):
    """Its `phrase` is the cue: ``left``, ``right`` or ``ahead``."""

    @property
    def instruction(self) -> str:
        return TURN_CUES[self.phrase]

    @property
    def advice(self) -> str:
        """None about the sound, and none about a face that is turned because it was asked to be."""
        trouble = (
            self.scene.picture_trouble if self.scene.picture and self.phrase == "ahead" else None
        ) or self.condition
        return self.scene.fault or (trouble.value if trouble else "")
