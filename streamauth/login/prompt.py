"""What the person at the devices is told during a login."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from streamauth.core.guidance import say_phrase
from streamauth.core.reasons import Reason

if TYPE_CHECKING:
    from streamauth.engine.frontend import Scene
    from streamauth.enrolment.collector import Progress

_EVERY_S = 0.5


@dataclass(frozen=True, slots=True)
class Prompt:
    """All that the person in front of the camera may be shown during an attempt. It holds no score."""

    phrase: str
    seconds_left: float
    scene: Scene

    @property
    def instruction(self) -> str:
        return say_phrase(self.phrase)

    @property
    def advice(self) -> str:
        trouble = self.scene.picture_trouble or self.scene.sound_trouble
        is_starting = trouble in (Reason.NO_PICTURE, Reason.NO_SOUND, Reason.SILENT) and not self.scene.picture
        return self.scene.fault or (trouble.value if trouble and not is_starting else "")


class Narrator:
    """For a terminal or a socket: says each thing once, and otherwise an empty line twice a second."""

    def __init__(self, say: Callable[[str], object]) -> None:
        self._say, self._said, self._said_s = say, set[str](), -1.0

    def _tell(self, time_s: float, text: str) -> None:
        if not self._said or abs(time_s - self._said_s) > _EVERY_S:
            self._say("" if text in self._said else text)
            self._said_s = time_s
            self._said.add(text)

    def login(self, prompt: Prompt) -> None:
        self._tell(prompt.scene.time_s, prompt.advice if self._said else prompt.instruction)

    def enrolment(self, progress: Progress) -> None:
        done = f"{int(10 * min(progress.face, progress.voice)) * 10}%"
        is_advising = progress.advice not in (None, Reason.NO_PICTURE)
        self._tell(progress.scene.time_s, progress.explanation if is_advising else done)
