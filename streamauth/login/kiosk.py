"""A kiosk's round: idle, someone approaching, the prompt, the result, and back with nothing left of them."""

import logging
import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import Literal

from streamauth.chunks import Batch, Picture
from streamauth.errors import DeviceError, StreamAuthError
from streamauth.features.detector import Detector
from streamauth.features.tracker import Tracker
from streamauth.login.login import Login
from streamauth.login.refusals import Start
from streamauth.reasons import Reason
from streamauth.results import Result

_LOOK_EVERY_S, _APPROACH_S, _GONE_S, _RESULT_S, _TYPING_S = 0.2, 1.2, 1.5, 3.0, 25.0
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


class Kiosk:
    def __init__(self, login: Login, grant: Callable[[Result], None]) -> None:
        """`grant` is called for each success, and raises `StreamAuthError` if it could not act on it."""
        self._login, self._grant = login, grant
        self._keys: SimpleQueue[tuple[Key, str]] = SimpleQueue()
        self._detector: Detector | None = None

    def press(self, key: Key, text: str = "") -> None:
        """From any thread."""
        self._keys.put((key, text))

    def _pressed(self) -> tuple[Key | None, str]:
        try:
            return self._keys.get_nowait()
        except Empty:
            return None, ""

    def screens(self) -> Generator[Screen, None, None]:
        yield Screen("idle", "Starting")
        self._login.warm_up()
        with closing(iter(self._login.source())) as batches:
            is_fresh = True
            while key := (yield from self._wait(batches, is_fresh)):
                try:
                    result = yield from (self._look(batches) if key == "start" else self._pin_alone(batches))
                    if result:
                        self._grant(result)
                    outcome = _outcome(result)
                except StreamAuthError as error:
                    logging.getLogger("streamauth").error("%s", error)
                    cause = str(error) if isinstance(error, DeviceError) else "Please ask an administrator."
                    outcome = Screen("refused", "Out of order", cause)
                is_fresh = False
                if outcome:
                    yield outcome
                    yield from self._pause(batches, outcome)

    def _offers_pin(self) -> bool:
        try:
            held = self._login.site.store.credentials.everyone().values()
        except StreamAuthError:
            return False
        return not self._login.site.settings.require_pin and any(credential.pin_hash for credential in held)

    def _wait(self, batches: Iterator[Batch], is_fresh: bool) -> Generator[Screen, None, Key | None]:
        """Only looks for a face, a few times a second. Whoever stays after a result must ask for another try."""
        with suppress(StreamAuthError):
            self._detector = self._login.site.rig.detector
        tracker, offers_pin = Tracker(self._detector), self._offers_pin()
        looked_s = seen_s = arrived_s = -math.inf
        began_s, picture = None, None
        for batch in batches:
            began_s = batch.now_s if began_s is None else began_s
            if (key := self._pressed()[0]) == "start" or (key == "use-pin" and offers_pin):
                return key
            picture = batch.pictures[-1] if batch.pictures else picture
            is_due = batch.now_s - looked_s >= _LOOK_EVERY_S
            if is_due and (batch.pictures or batch.fault):
                if batch.now_s // 5 != looked_s // 5:
                    with suppress(StreamAuthError):  # The next attempt meets it again, and shows it.
                        self._login.keep_warm()
                    offers_pin = self._offers_pin()
                looked_s = batch.now_s
                if batch.pictures and tracker(batch.pictures[-1].pixels, batch.now_s):
                    arrived_s, seen_s = batch.now_s if batch.now_s - seen_s > 0.7 else arrived_s, batch.now_s
            is_fresh = is_fresh or batch.now_s - max(seen_s, began_s) > _GONE_S
            if batch.fault or batch.now_s - seen_s > 0.7:
                if is_due:
                    detail = batch.fault or "Look at the camera to log in."
                    yield Screen("idle", "Out of order" if batch.fault else "Welcome", detail, offers_pin=offers_pin)
            elif not is_fresh:
                yield Screen(
                    "linger", "Log in again?", "Press Start when you are ready.", picture, offers_pin=offers_pin
                )
            elif batch.now_s - arrived_s < _APPROACH_S:
                yield Screen(
                    "approach", "Hello", "Face the camera, and get ready to speak.", picture, offers_pin=offers_pin
                )
            else:
                return "start"
        return None

    def _look(self, batches: Iterator[Batch]) -> Generator[Screen, None, Result | None]:
        offers_pin, length_s = self._offers_pin(), self._login.site.settings.attempt_s
        with closing(self._login.steps(batches, None)) as steps:
            while (key := self._pressed()[0]) not in ("cancel", "use-pin"):
                try:
                    prompt = next(steps)
                except StopIteration as stop:
                    result: Result = stop.value
                    break
                detail, left = prompt.advice or "Say this aloud.", prompt.seconds_left / length_s
                yield Screen("prompt", prompt.phrase, detail, prompt.scene.picture, left, offers_pin)
        if key in ("cancel", "use-pin"):
            return (yield from self._pin_alone(batches)) if key == "use-pin" and offers_pin else None
        if result.reason is not Reason.NEEDS_PIN:
            return result
        return self._login.second_factor(result, (yield from self._typed(batches, Screen("pin", "Enter your PIN"))))

    def _pin_alone(self, batches: Iterator[Batch]) -> Generator[Screen, None, Result | None]:
        typed = yield from self._typed(batches, Screen("name", "Enter your name", "Leave out any accents."))
        pin = typed and (yield from self._typed(batches, Screen("pin", "Enter your PIN")))
        if not typed or not pin:
            return None
        return self._login.with_pin(typed, pin, at_keypad=True)

    def _typed(self, batches: Iterator[Batch], screen: Screen) -> Generator[Screen, None, str | None]:
        start, touched_s = Start(), None
        for batch in batches:
            key, text = self._pressed()
            touched_s = batch.now_s if touched_s is None else touched_s
            if start.is_before_suspend or batch.now_s - touched_s > _TYPING_S:
                return None
            if key in ("enter", "cancel"):
                return text or None
            touched_s = batch.now_s if key else touched_s
            yield screen
        return None

    def _pause(self, batches: Iterator[Batch], screen: Screen) -> Iterator[Screen]:
        shown_s = None
        for batch in batches:
            shown_s = batch.now_s if shown_s is None else shown_s
            self._pressed()
            if batch.now_s - shown_s > _RESULT_S:
                return
            yield screen


def _outcome(result: Result | None) -> Screen | None:
    if result is None:
        return None
    if result:
        return Screen("granted", f"Welcome, {result.person}")
    return Screen("refused", "Not logged in", result.for_login()["reason"])
