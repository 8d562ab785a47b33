"""Prompts and progress as lines of text, for a terminal or a socket."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from streamauth.core.reasons import Reason

if TYPE_CHECKING:
    from streamauth.enrolment.collector import Progress
    from streamauth.login.prompt import Prompt

_EVERY_S = 0.5


class Narrator:
    """Says each thing once, and otherwise an empty line twice a second."""

    def __init__(self, say: Callable[[str], object]) -> None:
        self._say, self._said, self._said_s, self._instruction = say, set[str](), -1.0, ""

    def _tell(self, time_s: float, text: str) -> None:
        if not self._said or abs(time_s - self._said_s) > _EVERY_S:
            self._say("" if text in self._said else text)
            self._said_s = time_s
            self._said.add(text)

    def login(self, prompt: Prompt) -> None:
        """Every line begins with the instruction, since greeters and lock screens show only the latest."""
        if prompt.instruction != self._instruction:
            self._instruction, self._said = prompt.instruction, set()
        advice = f" ({prompt.advice})" if prompt.advice and self._said else ""
        self._tell(prompt.scene.time_s, prompt.instruction + advice)

    def enrolment(self, progress: Progress) -> None:
        done = f"{int(10 * min(progress.face, progress.voice)) * 10}%"
        is_advising = progress.advice not in (None, Reason.NO_PICTURE)
        self._tell(progress.scene.time_s, progress.explanation if is_advising else done)
