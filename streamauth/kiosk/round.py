"""A kiosk's round: idle, someone approaching, the prompt, the result, and back with nothing left of them."""

import logging
import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from queue import SimpleQueue

from streamauth.core import clock
from streamauth.core.chunks import Batch
from streamauth.core.errors import DeviceError, StoreError, StreamAuthError
from streamauth.core.reasons import Reason
from streamauth.core.results import Result
from streamauth.core.settings import DIGITS
from streamauth.engine.loop import Limits, run
from streamauth.kiosk.screens import Key, Press, Screen
from streamauth.kiosk.stages import Showing, Typing, Waiting
from streamauth.kiosk.text import Text
from streamauth.login.claims import Claim, by_number, without_speech
from streamauth.login.cues import TurnPrompt
from streamauth.login.login import Login
from streamauth.login.prompt import Prompt
from streamauth.login.refusals import Terms
from streamauth.login.upkeep import EVERY_S, Upkeep
from streamauth.vision.detector import Detector
from streamauth.vision.tracker import Tracker

_RESULT_S, _PATIENCE_S = 3.0, 2.5
_ARROWS = {"left": "◀ ◀ ◀", "right": "▶ ▶ ▶", "ahead": "●"}
Steps = Generator[Screen, None, Result | Press | None]
"""They end in a result, in another way in that was chosen meanwhile, or in nothing."""


class Kiosk:
    def __init__(self, login: Login, grant: Callable[[Result], None]) -> None:
        """`grant` is called for each success, and raises `StreamAuthError` if it could not act on it."""
        self._login, self._site, self._grant = login, login.site, grant
        self.text = Text(self._site.home, self._site.settings.kiosk_language)
        self._upkeep, self._presses = Upkeep(login, is_kiosk=True), SimpleQueue[Press]()
        self._detector: Detector | None = None
        self._is_warm, self._checked_s = False, -math.inf

    def press(self, key: Key, text: str = "") -> None:
        """From any thread."""
        self._presses.put(Press(key, text))

    def pressed(self) -> Press | None:
        return None if self._presses.empty() else self._presses.get()

    def keys(self, has_devices: bool = True) -> frozenset[Key]:
        offers = self._upkeep.offers
        has_pin = offers.pin and not self._site.settings.require_pin
        has_number = offers.number and (has_devices or has_pin)
        offered: dict[Key, bool] = {"use-pin": has_pin, "use-turns": offers.turns and has_devices}
        offered |= {"number": has_number, "use-number": has_number}
        return frozenset(key for key in offered if offered[key])

    def note_fault(self, fault: str) -> None:
        self._login.events.trouble("device", fault)

    def is_in_order(self, now_s: float) -> bool:
        """Every few seconds, it takes up changed settings and models."""
        if now_s - self._checked_s >= EVERY_S and not self._upkeep.is_out_of_order:
            self._checked_s = now_s
            if not self._is_warm or self._site.has_changed():
                self._warm_up(StreamAuthError)
        return self._is_warm and not self._upkeep.is_out_of_order

    def _warm_up(self, borne: type[StreamAuthError]) -> None:
        try:
            self._login.warm_up()
        except borne as error:
            self._is_warm = False
            self._login.events.trouble("set-up", str(error))
        else:
            self._is_warm = True
            self._login.events.trouble("set-up", "")

    def screens(self) -> Generator[Screen, None, None]:
        """Neither a missing device nor a store that cannot be reached keeps it from starting."""
        _ = self.text
        yield Screen("idle", _("Starting"))
        self._warm_up(StoreError)
        with self._upkeep, closing(self._login.batches(checked=False)) as batches:
            press = yield from self._wait(batches, is_fresh=True)
            while press:
                outcome = yield from self._serve(batches, press)
                if isinstance(outcome, Screen):
                    yield (shown := replace(outcome, keys=self.keys() & {"number"}))
                    outcome = yield from run(batches, Showing(self.pressed, shown), Limits(_RESULT_S))
                press = outcome or (yield from self._wait(batches, is_fresh=False))

    def _wait(self, batches: Iterator[Batch], is_fresh: bool) -> Generator[Screen, None, Press | None]:
        with suppress(StreamAuthError):
            self._detector = self._site.pipeline.detector
        return run(batches, Waiting(self, Tracker(self._detector), is_fresh))

    def _serve(self, batches: Iterator[Batch], press: Press) -> Generator[Screen, None, Screen | Press | None]:
        _ = self.text
        try:
            result = yield from self._attempt(batches, press)
            if not isinstance(result, Result):
                return result
            if not result:
                return Screen("refused", _("Not logged in"), _.refusal(result))
            self._open(result)
        except StreamAuthError as error:
            logging.getLogger("streamauth").error("%s", error)
            note = str(error) if isinstance(error, DeviceError) else ""
            return Screen("refused", _("Out of order"), _("Please ask an administrator."), note=note)
        return Screen("granted", _("Welcome, %(name)s", name=result.person))

    def _open(self, result: Result) -> None:
        try:
            self._grant(result)
        except StreamAuthError as error:
            self._login.events.trouble("command", str(error))
            raise
        self._login.events.trouble("command", "")

    def _attempt(self, batches: Iterator[Batch], press: Press) -> Steps:
        _, store, began_s = self.text, self._site.store, clock.now_s()
        if press.key == "start":
            return (yield from self._look(batches, Claim()))
        typed: str | None = press.text
        if press.key == "use-number":
            typed = yield from self._typed(batches, Screen("name", _("Enter your staff number")))
        elif not typed:
            headline = _("Enter your name or staff number") if self._upkeep.offers.number else _("Enter your name")
            typed = yield from self._typed(batches, Screen("name", headline, _("Leave out any accents.")))
        if not typed:
            return None
        if press.key == "use-turns":
            return (yield from self._look(batches, without_speech(store, typed)))
        has_devices = not self._login.events.troubles.get("device")
        if press.key != "use-pin" and has_devices and (claim := by_number(store, typed)).method != "pin":
            return (yield from self._look(batches, claim))
        pin = yield from self._typed(batches, Screen("pin", _("Enter your PIN")))
        return self._login.with_pin(typed, pin, True, began_s) if pin else None

    def _look(self, batches: Iterator[Batch], claim: Claim) -> Steps:
        _, keys, length_s = self.text, self.keys() - {"use-number"}, 0.0
        keys -= {"use-turns", "use-pin"} if claim.method == "face-turns" else set()
        with closing(self._login.steps(batches, claim, Terms(_PATIENCE_S))) as steps:
            while True:
                if (press := self.pressed()) and (press.key == "cancel" or press.key in keys):
                    return None if press.key == "cancel" else Press(press.key, press.text or claim.typed or "")
                try:
                    prompt = next(steps)
                except StopIteration as stop:
                    result: Result = stop.value
                    break
                length_s = max(length_s, prompt.seconds_left, 1e-9)
                yield self._prompt(prompt, prompt.seconds_left / length_s, keys)
        if result.reason is Reason.NEEDS_PIN:
            pin = yield from self._typed(batches, Screen("pin", _("Enter your PIN")))
            return self._login.second_factor(result, pin)
        has_left = result.reason is Reason.NO_FACE and not result.liveness_checked
        return None if has_left and claim.typed is None else result

    def _prompt(self, prompt: Prompt, time_left: float, keys: frozenset[Key]) -> Screen:
        _, picture = self.text, prompt.scene.picture
        if isinstance(prompt, TurnPrompt):
            return Screen(
                "turn", _ARROWS[prompt.phrase], _(prompt.instruction), picture, time_left, keys, _(prompt.advice)
            )
        # Elsewhere, digits would be read out in the reader's own language.
        words = [DIGITS[int(word)] if word in set("0123456789") else word for word in prompt.phrase.split()]
        note = "" if _.is_english else "   ".join(words)
        return Screen("prompt", prompt.phrase, _(prompt.advice) or _("Say this aloud."), picture, time_left, keys, note)

    def _typed(self, batches: Iterator[Batch], screen: Screen) -> Generator[Screen, None, str | None]:
        return run(batches, Typing(self.pressed, screen))
