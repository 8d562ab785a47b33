"""A login: a fresh phrase, a deadline, liveness, lockout, an optional PIN, and an entry in the audit log."""

from __future__ import annotations

import math
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

from streamauth.api import Authenticator
from streamauth.errors import DeviceError
from streamauth.login.pins import is_right_pin
from streamauth.names import canonical
from streamauth.reasons import Reason
from streamauth.results import Result
from streamauth.store.counters import Outcome, Subject, Ticket
from streamauth.store.credentials import Credential

if TYPE_CHECKING:
    from streamauth.chunks import Batch
    from streamauth.engine.senses import Scene
    from streamauth.liveness.challenge import Challenge
    from streamauth.runtime.loop import Source

_DEVICES_START_S, _FAULT_S = 4.0, 0.5


@dataclass(frozen=True, slots=True)
class Prompt:
    """All that the person in front of the camera may be shown during an attempt. It holds no score."""

    phrase: str
    seconds_left: float
    scene: Scene

    @property
    def instruction(self) -> str:
        return f"Look at the camera and say: {self.phrase}"

    @property
    def advice(self) -> str:
        trouble = self.scene.sight_trouble or self.scene.sound_trouble
        is_starting = trouble in (Reason.NO_PICTURE, Reason.NO_SOUND, Reason.SILENT) and not self.scene.picture
        return self.scene.fault or (trouble.value if trouble and not is_starting else "")


def _refusal(reason: Reason) -> Result:
    return Result(False, None, 0.0, 0.0, 0.0, reason)


def _turned_away(ticket: Ticket) -> Result:
    return (
        _refusal(Reason.LOCKED) if math.isinf(ticket.wait_s) else replace(_refusal(Reason.WAIT), wait_s=ticket.wait_s)
    )


class Login:
    def __init__(
        self,
        site: Authenticator | None = None,
        phrases: Callable[[], str] | None = None,
        devices: Callable[[], Source] | None = None,
    ) -> None:
        """`phrases` and `devices` are for tests and simulations. No flag, setting or variable reaches them."""
        self.site = site or Authenticator()
        self._store, self._given_phrases, self._devices = self.site.store, phrases, devices

    @cached_property
    def _phrases(self) -> Callable[[], str]:
        from streamauth.login.phrases import RandomPhrases

        return self._given_phrases or RandomPhrases(self.site.settings.phrase_slots, self.site.word_checker)

    def warm_up(self, name: str | None = None) -> None:
        """Load everything, and find any mistake in the settings, before somebody is waiting."""
        from streamauth.runtime.warmup import warm_up

        _ = self._phrases, self.site.word_checker
        warm_up(self.site.engine(name))

    def source(self) -> Source:
        from streamauth.capture.live import checked_source

        return self._devices() if self._devices else checked_source(self.site.settings)

    def run(
        self, name: str | None, show: Callable[[Prompt], None], ask_pin: Callable[[], str | None] = lambda: None
    ) -> Result:
        """Log `name`, or whoever it is, in at the devices. `ask_pin` is called only if the site wants both factors."""
        with closing(self._batches()) as batches, closing(self.steps(batches, name)) as steps:
            try:
                while True:
                    show(next(steps))
            except StopIteration as stop:
                result: Result = stop.value
        return self.second_factor(result, ask_pin()) if result.reason is Reason.NEEDS_PIN else result

    def _batches(self) -> Generator[Batch, None, None]:
        yield from self.source()

    def steps(self, batches: Iterator[Batch], name: str | None) -> Generator[Prompt, None, Result]:
        """A result of `NEEDS_PIN` names the person but accepts nobody, and goes on to `second_factor`."""
        from streamauth.liveness.challenge import Challenge

        name, phrase = None if name is None else canonical(name), self._phrases()
        checker, engine = self.site.word_checker, self.site.engine(name)
        challenge = Challenge(engine, checker, checker.words(phrase), self.site.settings.camera_delay_s)
        subject = Subject("kiosk", self._store.audit.kiosk) if name is None else Subject("look", name)
        if (ticket := self._store.counters.reserve(subject)).wait_s:
            return self._noted("login", name, _turned_away(ticket))
        outcome: Outcome = "failure"
        person, detail = name, "abandoned"
        try:
            result = yield from self._listen(batches, challenge, phrase)
            person = result.person or name
            result = self._vetted(result, is_walk_up=name is None)
            outcome, detail = "success" if result.person else "failure", result.reason.code
            return result
        except DeviceError:
            # Once the words have been judged, pulling the plug must not take the attempt back.
            outcome, detail = "failure" if challenge.hearings else "fault", Reason.DEVICE.code
            raise
        finally:
            self._store.counters.settle(ticket, outcome, "login", person, detail)

    def _listen(self, batches: Iterator[Batch], challenge: Challenge, phrase: str) -> Generator[Prompt, None, Result]:
        """The phrase is shown, and its time starts, only once both devices deliver."""
        first_s = working_s = deadline_s = math.nan
        has_picture = has_sound = False
        for batch in batches:
            first_s = batch.now_s if math.isnan(first_s) else first_s
            has_picture, has_sound = has_picture or bool(batch.pictures), has_sound or bool(batch.sounds)
            if not (has_picture and has_sound):
                if batch.now_s - first_s > _DEVICES_START_S:
                    raise DeviceError(batch.fault or Reason.DEVICE.value)
                continue
            if math.isnan(deadline_s):
                working_s, deadline_s = batch.now_s, batch.now_s + self.site.settings.attempt_s
            working_s = working_s if batch.fault else batch.now_s
            if batch.now_s - working_s > _FAULT_S:
                raise DeviceError(batch.fault)
            if batch.now_s > deadline_s + 1:  # A suspend. Whatever was said since then is too late.
                break
            for reading in challenge.push(batch):
                yield Prompt(phrase, max(deadline_s - reading.time_s, 0), reading.scene)
            if challenge.result is not None or batch.now_s >= deadline_s:
                break
        return challenge.conclude()

    def _vetted(self, result: Result, is_walk_up: bool) -> Result:
        """A match still fails if the person is locked out or was removed meanwhile."""
        if result.person is None:
            return result
        if not self._store.people.records(result.person):
            return _refusal(Reason.UNKNOWN)
        if is_walk_up:
            if (ticket := self._store.counters.reserve(Subject("look", result.person))).wait_s:
                return _turned_away(ticket)
            self._store.counters.settle(ticket, "success")
        return replace(result, accepted=False, reason=Reason.NEEDS_PIN) if self.site.settings.require_pin else result

    def second_factor(self, look: Result, pin: str | None) -> Result:
        if look.reason is not Reason.NEEDS_PIN or look.person is None or not pin:
            return replace(look, accepted=False, person=None)
        checked = self._check_pin(look.person, pin)
        return replace(look, accepted=True, reason=Reason.MATCH) if checked else checked

    def with_pin(self, name: str, pin: str) -> Result:
        """The fallback for someone who does not use face or voice. It has its own count of failures."""
        if self.site.settings.require_pin:
            return self._noted("PIN", name[:200], _refusal(Reason.NEEDS_LOOK))
        return self._check_pin(canonical(name), pin)

    def _check_pin(self, name: str, pin: str) -> Result:
        pin_hash = (self._store.credentials.of(name) or Credential()).pin_hash
        # Guesses at names that have no PIN share one count, and what was typed stays out of the log.
        subject, person = (
            (Subject("pin", name), name) if pin_hash else (Subject("kiosk-pin", self._store.audit.kiosk), None)
        )
        if (ticket := self._store.counters.reserve(subject)).wait_s:
            return self._noted("PIN", person, _turned_away(ticket))
        result = Result(True, name, 0, 0, 0, Reason.PIN) if is_right_pin(pin_hash, pin) else _refusal(Reason.WRONG_PIN)
        self._store.counters.settle(ticket, "success" if result else "failure", "PIN", person, result.reason.code)
        return result

    def _noted(self, action: str, person: str | None, result: Result) -> Result:
        self._store.audit.note(action, person, result.reason.code)
        return result
