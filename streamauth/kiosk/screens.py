"""What a kiosk shows, and the keys that it is sent."""

from dataclasses import dataclass
from typing import Literal

from streamauth.core.chunks import Picture

Stage = Literal["idle", "approach", "linger", "prompt", "name", "pin", "granted", "refused"]
Key = Literal["start", "use-pin", "cancel", "typing", "enter"]


@dataclass(frozen=True, slots=True)
class Screen:
    """All that the kiosk shows. There is no score in it."""

    stage: Stage
    headline: str
    detail: str = ""
    picture: Picture | None = None
    time_left: float = 0.0
    """Of the prompt, from 1 to 0."""
    offers_pin: bool = False
