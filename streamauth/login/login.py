"""A login: a fresh phrase, a deadline, liveness, lockout, an optional PIN, and an entry in the audit log."""

from __future__ import annotations

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from streamauth.core import clock
from streamauth.core.errors import DeviceError
from streamauth.core.names import canonical
from streamauth.core.reasons import Reason
from streamauth.core.results import Result
from streamauth.login.pin_attempt import try_pin
from streamauth.login.prompt import Prompt
from streamauth.login.refusals import Start, refusal, turned_away
from streamauth.site.site import Site
from streamauth.store.counters import Outcome, Subject, Ticket, clear_pin_counts, reserve, settle
from streamauth.store.credentials import read_credential
from streamauth.store.database import Transaction
from streamauth.store.people import enrolment_id

if TYPE_CHECKING:
    from streamauth.core.chunks import Batch
    from streamauth.engine.loop import Source
    from streamauth.liveness.challenge import Challenge
    from streamauth.liveness.words import WordChecker
    from streamauth.loading.catalog import Pipeline

_PIN_S = 120.0


@dataclass(frozen=True)
class _Look:
    """What a match rests on, all of which must still hold at the moment of granting."""

    start: Start
    ids: dict[str, str]

    def objection(self, transaction: Transaction, person: str) -> Reason | None:
        if self.start.is_before_suspend:
            return Reason.INTERRUPTED
        return None if person in self.ids and enrolment_id(transaction, person) == self.ids[person] else Reason.UNKNOWN


class Login:
    def __init__(
        self,
        site: Site | None = None,
        phrases: Callable[[], str] | None = None,
        devices: Callable[[], Source] | None = None,
    ) -> None:
        """`phrases` and `devices` are for tests and simulations. No flag, setting or variable reaches them."""
        self.site = site or Site()
        self._given_phrases, self._devices = phrases, devices
        self._phrases: tuple[WordChecker, Callable[[], str]] | None = None
        self._warm_pipeline: Pipeline | None = None
        self._awaiting_pin: tuple[Result, Result, _Look, float] | None = None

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

    def source(self) -> Source:
        from streamauth.capture.live import checked_source

        return self._devices() if self._devices else checked_source(self.site.settings)

    def run(
        self, name: str | None, show: Callable[[Prompt], None], ask_pin: Callable[[], str | None] = lambda: None
    ) -> Result:
        """Log `name`, or whoever it is, in at the devices. `ask_pin` is called only if the site wants both factors."""
        from streamauth.engine.loop import finish

        with closing(self.batches()) as batches:
            result = finish(self.steps(batches, name), show)
        return self.second_factor(result, ask_pin()) if result.reason is Reason.NEEDS_PIN else result

    def batches(self) -> Generator[Batch, None, None]:
        """The devices, opened only once the first batch is wanted."""
        yield from self.source()

    def steps(self, source: Source, name: str | None) -> Generator[Prompt, None, Result]:
        """A result of `NEEDS_PIN` names the person but accepts nobody, and goes on to `second_factor`."""
        from streamauth.liveness.challenge import Challenge
        from streamauth.login.listening import Listener

        name, start, self._awaiting_pin = None if name is None else canonical(name), Start(), None
        self.keep_warm()
        engine = self.site.engine(name)
        store, checker, phrase = self.site.store, self.site.word_checker, self._phrase_source()()
        challenge = Challenge(engine, checker, checker.words(phrase), self.site.settings.camera_delay_s)
        self.site.note_files_in_use()
        subject = Subject("kiosk", store.audit.kiosk) if name is None else Subject("look", name)
        if (ticket := store.counters.reserve(subject)).wait_s:
            return self._noted("login", name, turned_away(ticket))
        try:
            result = yield from Listener(challenge, phrase, self.site.settings.attempt_s, start).listen(source)
        except DeviceError:
            store.counters.settle(ticket, _cut_short(challenge), "login", name, Reason.DEVICE.code)
            raise
        except BaseException:
            store.counters.settle(ticket, "failure", "login", name, "abandoned")
            raise
        look, person = _Look(start, engine.gallery.ids), result.person or name
        with store.database.transaction(write=True) as transaction:
            match = self._vetted(transaction, result, look, ticket)
            # Half a login clears nothing, or it would buy guesses at the other half.
            is_half = match.accepted and self.site.settings.require_pin
            result = replace(match.vetoed(Reason.NEEDS_PIN), person=match.person) if is_half else match
            if result.accepted and result.person:
                clear_pin_counts(transaction, result.person, read_credential(transaction, result.person).account)
            outcome = _cut_short(challenge) if result.reason is Reason.INTERRUPTED else "failure"
            settle(transaction, ticket, "success" if result.person else outcome)
            store.audit.add(transaction, "login", person, result.reason.code)
        if result.reason is Reason.NEEDS_PIN:
            self._awaiting_pin = result, match, look, clock.now_s() + _PIN_S
        return result

    def _vetted(self, transaction: Transaction, result: Result, look: _Look, ticket: Ticket) -> Result:
        """A match still fails after a suspend, if its enrolment has changed, or if the person is locked out."""
        if result.person is None:
            return result
        if reason := look.objection(transaction, result.person):
            return result.vetoed(reason)
        if ticket.subject.kind == "kiosk":
            if (own := reserve(transaction, Subject("look", result.person))).wait_s:
                return turned_away(own, result)
            settle(transaction, own, "success")
        return result

    def second_factor(self, first: Result, pin: str | None) -> Result:
        """One try, soon after the attempt that gave `first`."""
        awaiting, self._awaiting_pin = self._awaiting_pin, None
        if awaiting is None or awaiting[0] is not first or first.person is None or not pin:
            return first.vetoed(first.reason if not first else Reason.NEEDS_PIN, first.wait_s)
        (_, match, look, deadline_s), person = awaiting, first.person

        def objection(transaction: Transaction) -> Reason | None:
            return Reason.INTERRUPTED if clock.now_s() > deadline_s else look.objection(transaction, person)

        checked = try_pin(self.site.store, person, pin, False, objection)
        return match.vetoed(None if checked else checked.reason, checked.wait_s)

    def with_pin(self, name: str, pin: str, at_keypad: bool = False) -> Result:
        """The fallback for someone who does not use face or voice. It has its own count of failures.

        `at_keypad` takes any of a person's `keypad_spellings` for their name.
        """
        start = Start()
        self.site.refresh()
        if self.site.settings.require_pin:
            return self._noted(
                "PIN", name if self.site.store.credentials.of(name) else None, refusal(Reason.NEEDS_LOOK)
            )
        return try_pin(
            self.site.store, name, pin, at_keypad, lambda _: Reason.INTERRUPTED if start.is_before_suspend else None
        )

    def _noted(self, action: str, person: str | None, result: Result) -> Result:
        self.site.store.audit.note(action, person, result.reason.code)
        return result


def _cut_short(challenge: Challenge) -> Outcome:
    """Once the words have been judged, pulling the plug must not take the attempt back."""
    return "failure" if challenge.hearings else "void"
