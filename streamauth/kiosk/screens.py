"""What a kiosk shows, and the keys that it is sent."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from streamauth.core.chunks import Picture

Stage = Literal["idle", "approach", "linger", "prompt", "turn", "name", "pin", "granted", "refused"]
Key = Literal["start", "use-pin", "use-number", "use-turns", "number", "cancel", "typing", "enter"]


class Press(NamedTuple):
    key: Key
    text: str = ""
    """What was entered, or the staff number that came with no keypad on the screen."""


@dataclass(frozen=True, slots=True)
class Screen:
    """All that the kiosk shows. There is no score in it."""

    stage: Stage
    headline: str
    detail: str = ""
    picture: Picture | None = None
    time_left: float = 0.0
    """Of the prompt, from 1 to 0."""
    keys: frozenset[Key] = frozenset()
    """The other ways in that can be chosen now."""
    note: str = ""
    """Small print."""
