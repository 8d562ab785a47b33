"""A login: a fresh challenge, a deadline, lockout, an optional PIN, an entry in the audit log, and an event."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from typing import TYPE_CHECKING

from streamauth.core import clock
from streamauth.core.causes import cause_of
from streamauth.core.errors import DeviceError, StoreError
from streamauth.core.reasons import Reason
from streamauth.core.results import Result
from streamauth.login.claims import Claim, by_name
from streamauth.login.events import Events
from streamauth.login.pin_attempt import try_pin
from streamauth.login.prompt import Prompt
from streamauth.login.refusals import USUAL, Ended, Start, Terms, refusal
from streamauth.site.site import Site
from streamauth.store.database import OutageError, Transaction

if TYPE_CHECKING:
    from streamauth.core.chunks import Batch
    from streamauth.engine.loop import Source
    from streamauth.liveness.turns import Turn
    from streamauth.liveness.words import WordChecker
    from streamauth.loading.catalog import Pipeline
    from streamauth.login.look import Attempt

_PIN_S = 120.0
COPY_EVERY_S = 15.0


class Login:
    def __init__(
        self,
        site: Site | None = None,
        phrases: Callable[[], str] | None = None,
        devices: Callable[[], Source] | None = None,
        turns: Callable[[], list[Turn]] | None = None,
    ) -> None:
        """`phrases`, `devices` and `turns` are for tests and simulations. No flag, setting or variable reaches them."""
        self.site = site or Site()
        self.site.allow_offline()
        self.events = Events(self.site)
        self.has_upkeep = False
        """Whether another thread sees to the offline copy."""
        self._given_phrases, self._devices, self._given_turns = phrases, devices, turns
        self._phrases: tuple[WordChecker, Callable[[], str]] | None = None
        self._warm_pipeline: Pipeline | None = None
        self._awaiting_pin: tuple[Result, Attempt, float] | None = None
        self._copied_s = -math.inf

    def _phrase_source(self) -> Callable[[], str]:
        from streamauth.login.phrases import RandomPhrases

        checker = self.site.word_checker  # A new one comes with new settings.
        if self._phrases is None or self._phrases[0] is not checker:
            self._phrases = checker, self._given_phrases or RandomPhrases(self.site.settings.phrase_slots, checker)
        return self._phrases[1]

    def warm_up(self, name: str | None = None) -> None:
        """Load everything, and find any mistake in the settings, before somebody is waiting."""
        from streamauth.loading.warmup import warm_up

        engine = self.site.engine(name)
        self._phrase_source()
        warm_up(engine)
        self._warm_pipeline = self.site.pipeline

    def keep_warm(self) -> None:
        """Do so again if the models or the settings have changed since."""
        self.site.refresh()
        if self._warm_pipeline is not None and self._warm_pipeline is not self.site.pipeline:
            self.warm_up()

    def update_copy(self) -> None:
        """Bring the offline copy up to date, if there is one and that is due."""
        if clock.now_s() - self._copied_s >= COPY_EVERY_S:
            self._copied_s = clock.now_s()
            self.site.store.update_copy()

    def _see_to_copy(self) -> None:
        if self.has_upkeep:
            return
        try:
            self.update_copy()
        except OutageError:
            pass
        except StoreError as error:
            logging.getLogger("streamauth").warning("The offline copy is not up to date. %s", error)

    def source(self, checked: bool = True) -> Source:
        """Unless `checked`, a missing device is a fault in the batches, and not an error."""
        from streamauth.capture.live import checked_source, unchecked_source

        if self._devices:
            return self._devices()
        return (checked_source if checked else unchecked_source)(self.site.settings)

    def batches(self, checked: bool = True) -> Generator[Batch, None, None]:
        """The devices, opened only once the first batch is wanted."""
        yield from self.source(checked)

    def run(
        self, name: str | None, show: Callable[[Prompt], None], ask_pin: Callable[[], str | None] = lambda: None
    ) -> Result:
        """Log `name`, or whoever it is, in at the devices. `ask_pin` is called only if their login takes a PIN."""
        result = self.look(name, show)
        if result.reason is Reason.PIN_ONLY and name is not None and (pin := ask_pin()):
            return self.with_pin(name, pin)
        return self.second_factor(result, ask_pin()) if result.reason is Reason.NEEDS_PIN else result

    def look(self, name: str | None, show: Callable[[Prompt], None], terms: Terms = USUAL) -> Result:
        """`steps`, at devices that are opened for it alone."""
        from streamauth.engine.loop import finish

        with closing(self.batches()) as batches:
            return finish(self.steps(batches, name, terms), show)

    def steps(self, source: Source, who: str | Claim | None, terms: Terms = USUAL) -> Generator[Prompt, None, Result]:
        """A result of `NEEDS_PIN` names the person but accepts nobody, and goes on to `second_factor`."""
        from streamauth.liveness.turns import random_turns
        from streamauth.login.look import Attempt

        start, self._awaiting_pin = Start(), None
        self._see_to_copy()
        self.keep_warm()
        claim = who if isinstance(who, Claim) else by_name(self.site.store, who)
        if claim.method == "pin":
            return refusal(Reason.PIN_ONLY)
        attempt = Attempt(self.site, claim, terms, start)
        try:
            ended = yield from attempt.steps(source, self._phrase_source(), self._given_turns or random_turns)
        except DeviceError as error:
            self.events.trouble("device", str(error))
            raise
        if ended.result.seconds:
            self.events.trouble("device", "")
        if ended.result.reason is Reason.NEEDS_PIN:
            self._awaiting_pin = ended.result, attempt, clock.now_s()
            return ended.result
        return self._announced(ended)

    def second_factor(self, first: Result, pin: str | None) -> Result:
        """One try, soon after the attempt that gave `first`."""
        awaiting, self._awaiting_pin = self._awaiting_pin, None
        if awaiting is None or awaiting[0] is not first or first.person is None:
            return first.vetoed(first.reason if not first else Reason.NEEDS_PIN, first.wait_s)
        (_, attempt, looked_s), person = awaiting, first.person
        if not pin:
            return self._announced(Ended(first.vetoed(Reason.NEEDS_PIN), person))

        def objection(transaction: Transaction) -> Reason | None:
            is_late = clock.now_s() - looked_s > _PIN_S
            return Reason.INTERRUPTED if is_late else attempt.look.objection(transaction, person)

        ended = try_pin(self.site.store, person, pin, objection, is_second=True)
        result = attempt.match.vetoed(None if ended.result else ended.result.reason, ended.result.wait_s)
        return self._announced(ended._replace(result=result), looked_s - first.seconds)

    def with_pin(self, name: str, pin: str, at_keypad: bool = False, began_s: float | None = None) -> Result:
        """For someone who does not use their face. It has its own count of failures.

        `at_keypad` takes any of a person's spellings, or their staff number, for their name. `began_s` is when the
        typing began, by `clock.now_s`.
        """
        start = Start()
        self._see_to_copy()
        self.site.refresh()
        store = self.site.store
        if self.site.settings.require_pin:
            ended = Ended(refusal(Reason.NEEDS_LOOK), name if store.credentials.of(name) else None)
            with store.database.transaction(write=True, at_door=True) as transaction:
                code = Reason.NEEDS_LOOK.code
                store.audit.add(transaction, "PIN", ended.claimed, code, cause=cause_of(code))
        else:
            ended = try_pin(
                store, name, pin, lambda _: Reason.INTERRUPTED if start.is_before_suspend else None, at_keypad
            )
        timed = self._announced(ended, start.at_s if began_s is None else began_s)
        return timed or ended.result  # Whoever guesses is not handed a stopwatch.

    def _announced(self, ended: Ended, began_s: float | None = None) -> Result:
        if began_s is not None:
            ended = ended._replace(result=replace(ended.result, seconds=clock.now_s() - began_s))
        self.events.attempt(ended)
        if not ended.result and ended.is_counted and not self.site.store.is_offline:
            self._copied_s = -math.inf  # Or an outage would give this failure back.
            self._see_to_copy()
        return ended.result
