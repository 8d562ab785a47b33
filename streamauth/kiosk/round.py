"""A kiosk's round: idle, someone approaching, the prompt, the result, and back with nothing left of them."""

import logging
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from queue import Empty, SimpleQueue

from streamauth.core.chunks import Batch
from streamauth.core.errors import DeviceError, StreamAuthError
from streamauth.core.reasons import Reason
from streamauth.core.results import Result
from streamauth.engine.loop import Limits, run
from streamauth.kiosk.screens import Key, Screen
from streamauth.kiosk.stages import Showing, Typing, Waiting
from streamauth.login.login import Login
from streamauth.vision.detector import Detector
from streamauth.vision.tracker import Tracker

_RESULT_S = 3.0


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
        with closing(self._login.batches()) as batches:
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
                    yield from run(batches, Showing(self._pressed, outcome), Limits(_RESULT_S))

    def _offers_pin(self) -> bool:
        try:
            held = self._login.site.store.credentials.everyone().values()
        except StreamAuthError:
            return False
        return not self._login.site.settings.require_pin and any(credential.pin_hash for credential in held)

    def _wait(self, batches: Iterator[Batch], is_fresh: bool) -> Generator[Screen, None, Key | None]:
        with suppress(StreamAuthError):
            self._detector = self._login.site.pipeline.detector
        return run(batches, Waiting(self._pressed, Tracker(self._detector), self._upkeep, is_fresh))

    def _upkeep(self) -> bool:
        with suppress(StreamAuthError):  # The next attempt meets it again, and shows it.
            self._login.keep_warm()
        return self._offers_pin()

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
        return run(batches, Typing(self._pressed, screen))


def _outcome(result: Result | None) -> Screen | None:
    if result is None:
        return None
    if result:
        return Screen("granted", f"Welcome, {result.person}")
    return Screen("refused", "Not logged in", result.for_login()["reason"])
