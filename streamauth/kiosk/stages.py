"""The stages of a kiosk's round that only wait: for a face, for typing, and for a result to be read."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import Protocol

from streamauth.core.chunks import Batch, Picture
from streamauth.kiosk.approach import Approach
from streamauth.kiosk.screens import Key, Press, Screen
from streamauth.kiosk.text import Text
from streamauth.login.refusals import Start
from streamauth.vision.tracker import Tracker

_LOOK_EVERY_S, _GONE_S, _MISSING_S, _LASTING_FAULT_S, _TYPING_S = 0.2, 1.5, 1.0, 2.0, 25.0
Pressed = Callable[[], Press | None]


class Host(Protocol):
    """What the wait needs of its kiosk."""

    text: Text

    def pressed(self) -> Press | None: ...

    def keys(self, has_devices: bool) -> frozenset[Key]: ...

    def is_in_order(self, now_s: float) -> bool: ...

    def note_fault(self, fault: str) -> None: ...


class Waiting:
    """Only looks for a face, a few times a second. Whoever stays after a result must ask for another try."""

    def __init__(self, host: Host, tracker: Tracker, is_fresh: bool) -> None:
        self._host, self._tracker, self._is_fresh, self._approach = host, tracker, is_fresh, Approach()
        self._looked_s = self._heard_s = self._shown_s = -math.inf
        self._began_s = self._working_s = math.inf
        self._picture: Picture | None = None
        self._is_greeted = False

    def push(self, batch: Batch) -> Generator[Screen, None, Press | None]:
        _, now_s, approach = self._host.text, batch.now_s, self._approach
        self._watch(batch)
        is_in_order = self._host.is_in_order(now_s)
        keys = self._host.keys(has_devices=not batch.fault)
        if press := self._host.pressed():
            if press.key in keys or (press.key == "start" and not batch.fault):
                return press
            approach.hold_off(now_s + 2)  # They are typing their number.
        self._is_greeted = approach.is_there(now_s) and (self._is_greeted or approach.has_slowed)
        if batch.fault or not is_in_order or not self._is_greeted:
            if now_s - self._shown_s >= _LOOK_EVERY_S:
                self._shown_s = now_s
                yield self._idle(batch, is_in_order, keys)
        elif not self._is_fresh:
            yield Screen("linger", _("Log in again?"), _("Press Start when you are ready."), self._picture, keys=keys)
        elif not approach.has_stopped:
            detail = _("Stand still, face the camera, and get ready to speak.")
            yield Screen("approach", _("Hello"), detail, self._picture, keys=keys)
        else:
            return Press("start")
        return None

    def _watch(self, batch: Batch) -> None:
        now_s = batch.now_s
        self._began_s = min(self._began_s, now_s)
        self._working_s = min(self._working_s, now_s) if batch.fault else now_s
        self._heard_s = now_s if batch.sounds else self._heard_s
        if now_s - self._working_s > _LASTING_FAULT_S or (not batch.fault and batch.pictures):
            self._host.note_fault(batch.fault)
        if batch.pictures:
            self._picture = batch.pictures[-1]
            if now_s - self._looked_s >= _LOOK_EVERY_S - 0.006:
                self._looked_s = now_s
                if fit := self._tracker(self._picture.pixels, now_s):
                    self._approach.see(fit.shape, now_s)
        self._is_fresh |= now_s - max(self._approach.seen_s, self._began_s) > _GONE_S

    def _idle(self, batch: Batch, is_in_order: bool, keys: frozenset[Key]) -> Screen:
        _ = self._host.text
        if not is_in_order:
            return Screen("idle", _("Out of order"), _("Please ask an administrator."), keys=keys)
        if not batch.fault:
            return Screen("idle", _("Welcome"), _("Look at the camera to log in."), keys=keys)
        is_deaf = batch.now_s - self._heard_s > _MISSING_S
        is_blind = self._picture is None or batch.now_s - self._picture.time_s > _MISSING_S
        if is_deaf and is_blind:
            detail = _("The camera and the microphone are missing or not working.")
        elif is_deaf:
            detail = _("The microphone is missing or not working.")
        else:
            detail = _("The camera is missing or not working.") if is_blind else ""
        headline = _("Please use your PIN") if "use-pin" in keys else _("Out of order")
        return Screen("idle", headline, detail, keys=keys, note=batch.fault)


class Typing:
    """Ends with what was entered, which is empty if the person cancelled or left."""

    def __init__(self, pressed: Pressed, screen: Screen) -> None:
        self._pressed, self._screen, self._start, self._touched_s = pressed, screen, Start(), math.inf

    def push(self, batch: Batch) -> Generator[Screen, None, str | None]:
        press = self._pressed()
        if self._start.is_before_suspend or batch.now_s - self._touched_s > _TYPING_S:
            return ""
        if press and press.key in ("enter", "cancel"):
            return press.text
        self._touched_s = batch.now_s if press else min(self._touched_s, batch.now_s)
        yield self._screen
        return None


@dataclass(frozen=True)
class Showing:
    """Keeps a screen up. The next person's badge ends it, and other keys are dropped."""

    pressed: Pressed
    screen: Screen

    def push(self, batch: Batch) -> Generator[Screen, None, Press | None]:
        if (press := self.pressed()) and press.key == "number" and press.key in self.screen.keys:
            return press
        yield self.screen
        return None
