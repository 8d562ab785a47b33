"""The stages of a kiosk's round that only wait: for a face, for typing, and for a result to be read."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass

from streamauth.core.chunks import Batch, Picture
from streamauth.kiosk.screens import Key, Screen
from streamauth.login.refusals import Start
from streamauth.vision.tracker import Tracker

_LOOK_EVERY_S, _LOST_S, _APPROACH_S, _GONE_S, _UPKEEP_EVERY_S, _TYPING_S = 0.2, 0.7, 1.2, 1.5, 5.0, 25.0
Pressed = Callable[[], tuple[Key | None, str]]


class Waiting:
    """Only looks for a face, a few times a second. Whoever stays after a result must ask for another try."""

    def __init__(self, pressed: Pressed, tracker: Tracker, upkeep: Callable[[], bool], is_fresh: bool) -> None:
        """`upkeep` is called every few seconds, and says whether to offer a PIN."""
        self._pressed, self._tracker, self._upkeep, self._is_fresh = pressed, tracker, upkeep, is_fresh
        self._looked_s = self._seen_s = self._arrived_s = self._kept_s = -math.inf
        self._began_s, self._offers_pin = math.inf, False
        self._picture: Picture | None = None

    def push(self, batch: Batch) -> Generator[Screen, None, Key | None]:
        now_s = batch.now_s
        self._began_s = min(self._began_s, now_s)
        if now_s - self._kept_s >= _UPKEEP_EVERY_S:
            self._kept_s, self._offers_pin = now_s, self._upkeep()
        if (key := self._pressed()[0]) == "start" or (key == "use-pin" and self._offers_pin):
            return key
        self._picture = batch.pictures[-1] if batch.pictures else self._picture
        is_due = now_s - self._looked_s >= _LOOK_EVERY_S
        if is_due and (batch.pictures or batch.fault):
            self._looked_s = now_s
            if batch.pictures and self._tracker(batch.pictures[-1].pixels, now_s):
                self._arrived_s, self._seen_s = now_s if now_s - self._seen_s > _LOST_S else self._arrived_s, now_s
        self._is_fresh |= now_s - max(self._seen_s, self._began_s) > _GONE_S
        picture, offers_pin = self._picture, self._offers_pin
        if batch.fault or now_s - self._seen_s > _LOST_S:
            if is_due:
                detail = batch.fault or "Look at the camera to log in."
                yield Screen("idle", "Out of order" if batch.fault else "Welcome", detail, offers_pin=offers_pin)
        elif not self._is_fresh:
            yield Screen("linger", "Log in again?", "Press Start when you are ready.", picture, offers_pin=offers_pin)
        elif now_s - self._arrived_s < _APPROACH_S:
            yield Screen(
                "approach", "Hello", "Face the camera, and get ready to speak.", picture, offers_pin=offers_pin
            )
        else:
            return "start"
        return None


class Typing:
    """Ends with what was entered, which is empty if the person cancelled or left."""

    def __init__(self, pressed: Pressed, screen: Screen) -> None:
        self._pressed, self._screen, self._start, self._touched_s = pressed, screen, Start(), math.inf

    def push(self, batch: Batch) -> Generator[Screen, None, str | None]:
        key, text = self._pressed()
        if self._start.is_before_suspend or batch.now_s - self._touched_s > _TYPING_S:
            return ""
        if key in ("enter", "cancel"):
            return text
        self._touched_s = batch.now_s if key else min(self._touched_s, batch.now_s)
        yield self._screen
        return None


@dataclass(frozen=True)
class Showing:
    """Keeps a screen up, and drops the keys that are pressed meanwhile."""

    pressed: Pressed
    screen: Screen

    def push(self, batch: Batch) -> Generator[Screen, None, None]:
        self.pressed()
        yield self.screen
