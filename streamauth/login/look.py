"""One attempt at the devices, from counting it to its entry in the audit log."""

from collections.abc import Callable, Generator
from contextlib import closing, suppress
from dataclasses import replace

from streamauth.core import clock
from streamauth.core.causes import cause_of
from streamauth.core.errors import DeviceError, StoreError
from streamauth.core.reasons import Reason
from streamauth.core.results import Result
from streamauth.engine.engine import Engine
from streamauth.engine.loop import Source
from streamauth.liveness.challenge import Challenge
from streamauth.liveness.turns import LENGTH_S, Turn, TurnChallenge
from streamauth.login import diagnosis
from streamauth.login.claims import Claim
from streamauth.login.conditions import Conditions
from streamauth.login.cues import TurnPrompt
from streamauth.login.granting import Look, admit, grant, settle_all
from streamauth.login.listening import Listener
from streamauth.login.prompt import Prompt
from streamauth.login.refusals import Ended, Start, Terms, refusal
from streamauth.site.delays import Delays
from streamauth.site.mixed import MixedEngine
from streamauth.site.site import Site
from streamauth.store.counters import Ticket
from streamauth.store.database import Transaction
from streamauth.store.phrases import put_back, take_phrase


class Attempt:
    def __init__(self, site: Site, claim: Claim, terms: Terms, start: Start) -> None:
        self._site, self._claim, self._terms = site, claim, terms
        self._engine = site.empty_engine() if claim.is_decoy else site.engine(claim.person)
        self._store, self._conditions, self._phrase = site.store, Conditions(), ""
        by_turns, ids = claim.method == "face-turns", self._engine.gallery.ids
        self.look = Look(
            start, ids, by_turns, _without_voice(self._engine) if site.settings.match_voice else frozenset()
        )
        self.match = refusal(Reason.UNKNOWN)
        """What a second factor would complete."""

    def steps(
        self, source: Source, phrases: Callable[[], str], turns: Callable[[], list[Turn]]
    ) -> Generator[Prompt, None, Ended]:
        site, kiosk = self._site, self._store.audit.kiosk
        site.note_files_in_use()
        delays = Delays(site, of_devices=True)
        delay = delays.expected()
        with self._store.database.transaction(write=True, at_door=True) as transaction:
            tickets = admit(transaction, self._claim.subjects(transaction, kiosk))
            if isinstance(tickets, Result):
                self._note(transaction, self._claim.person, tickets.reason.code)
                return Ended(tickets, self._claim.person)
            if self.look.by_turns:
                challenge: Challenge | TurnChallenge = TurnChallenge(self._engine, turns())
            else:
                self._phrase = take_phrase(transaction, kiosk, phrases())
                challenge = site.challenge(self._engine, self._phrase, delay)
        try:
            found = yield from self._listen(source, challenge)
        except BaseException as error:
            outcome = Reason.DEVICE.code if isinstance(error, DeviceError) else "abandoned"
            # If the store is gone too, the attempt stays counted.
            with suppress(StoreError), self._store.database.transaction(write=True, at_door=True) as transaction:
                self._give_up(transaction, tickets, is_tried=challenge.hearings > 0)
                self._note(transaction, self._claim.person, outcome)
            raise
        with self._store.database.transaction(write=True, at_door=True) as transaction:
            if challenge.hearings:
                ended = self._judge(transaction, tickets, replace(found, seconds=self._conditions.seconds))
                if ended.result.person and not isinstance(challenge, TurnChallenge) and challenge.signs:
                    delays.follow(transaction, challenge.signs.delay_s)
                return ended
            return self._untried(transaction, tickets, found.reason)

    def _listen(self, source: Source, challenge: Challenge | TurnChallenge) -> Generator[Prompt, None, Result]:
        length_s = max(self._site.settings.attempt_s, LENGTH_S * self.look.by_turns)
        patience_s, waited_s = self._terms.patience_s, None
        listener = Listener(challenge, self._phrase, length_s, self.look.start)
        with closing(listener.listen(source)) as prompts:
            while True:
                try:
                    prompt = next(prompts)
                except StopIteration as stop:
                    found: Result = stop.value
                    return found.vetoed(Reason.UNSURE if self.look.by_turns and _is_of_sound(found.reason) else None)
                if isinstance(challenge, TurnChallenge):
                    condition = None if _is_of_sound(prompt.condition) else prompt.condition
                    prompt = TurnPrompt(challenge.check.cue, prompt.seconds_left, prompt.scene, condition)
                self._conditions.add(prompt, hears=not self.look.by_turns)
                waited_s = clock.now_s() - self.look.start.at_s if waited_s is None else waited_s
                if patience_s and not challenge.hearings and self._conditions.is_deserted(patience_s, waited_s):
                    return refusal(Reason.NO_FACE)
                yield prompt

    def _give_up(self, transaction: Transaction, tickets: list[Ticket], is_tried: bool) -> None:
        """Once the words have been judged, walking off or pulling the plug must not take the attempt back."""
        settle_all(transaction, tickets, "failure" if is_tried else "void")
        if self._phrase and not is_tried:
            put_back(transaction, self._store.audit.kiosk, self._phrase)

    def _untried(self, transaction: Transaction, tickets: list[Ticket], ending: Reason) -> Ended:
        """It is free, so neither its result nor its entry may depend on whom the face or the voice matched."""
        self._give_up(transaction, tickets, is_tried=False)
        if ending is not Reason.INTERRUPTED:
            usual = Reason.NO_TURNS if self.look.by_turns else Reason.NO_SPEECH
            is_gone = self._terms.patience_s and self._conditions.is_deserted(self._terms.patience_s, 0)
            ending = self._conditions.trouble or (Reason.NO_FACE if is_gone else usual)
        self._note(transaction, self._claim.person, ending.code)
        return Ended(replace(refusal(ending), seconds=self._conditions.seconds), self._claim.person, is_counted=False)

    def _judge(self, transaction: Transaction, tickets: list[Ticket], found: Result) -> Ended:
        needs_pin = self._site.settings.require_pin or self._terms.needs_pin
        self.match, ended = found, grant(transaction, self._claim, tickets, found, self.look, needs_pin)
        result, person = ended.result, found.person or self._claim.person
        if result.person:
            self._note(transaction, person, result.reason.code)
        else:
            seen = diagnosis.likeness(self._engine)
            cause = diagnosis.cause(result.reason, seen)
            self._note(transaction, person, result.reason.code, cause, "" if person else seen.name)
        return ended

    def _note(
        self, transaction: Transaction, person: str | None, outcome: str, cause: str = "", resembles: str = ""
    ) -> None:
        self._store.audit.add(
            transaction, "login", person, outcome, cause=cause or cause_of(outcome), resembles=resembles
        )


def _is_of_sound(reason: Reason | None) -> bool:
    return reason is not None and cause_of(reason.code) == "noise"


def _without_voice(engine: Engine) -> frozenset[str]:
    if isinstance(engine, MixedEngine):
        return frozenset(engine.by_face.gallery.names)
    return frozenset(() if engine.policy.match_voice else engine.gallery.names)
