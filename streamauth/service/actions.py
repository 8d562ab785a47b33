"""What the service does for a caller who may ask it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict

from streamauth.core.errors import ServiceError, StoreError
from streamauth.core.reasons import Reason
from streamauth.core.results import Result
from streamauth.enrolment.recording import guided_collector, guided_sample
from streamauth.enrolment.saving import check_enrolment, enroll_sample
from streamauth.login.login import Login
from streamauth.login.narrator import Narrator
from streamauth.login.refusals import Terms
from streamauth.service.accounts import bind_account, check_account, person_of
from streamauth.service.protocol import Message
from streamauth.service.requests import Caller, Request
from streamauth.service.switch import Switch
from streamauth.site.people import list_people

Say = Callable[[str], None]


class Actions:
    def __init__(self, login: Login) -> None:
        self._login, self._site = login, login.site
        self.switch = Switch(self._site.home.settings.with_name("pam-off.json"))
        self._half: tuple[tuple[object, ...], Result] | None = None

    def turn_switch(self, asked: Request, caller: Caller) -> Message:
        """It needs neither the devices nor the store, so it can run during an attempt."""
        account = caller.account_in(asked)
        check_account(account)
        if asked.on is not None:
            self.switch.turn(asked.on, account, caller.is_administrator)
            audit, whom = self._site.store.audit.by(caller.account or str(caller.uid)), account or "the machine"
            with suppress(StoreError):
                audit.note(f"switch PAM {'on' if asked.on else 'off'} for {whom}", at_door=True)
        off = [each for each in self.switch.off_for() if caller.is_administrator or each == account]
        return {"account": account, "machine": self.switch.is_on(None), "off_for": off}

    def act(self, asked: Request, caller: Caller, say: Say) -> Message:
        """One at a time."""
        self._site.refresh()
        self._site.store.audit.actor, account = caller.account or str(caller.uid), caller.account_in(asked)
        if asked.action == "list":
            return {"people": [asdict(person) for person in list_people(self._site)]}
        if asked.action == "bind":
            bind_account(self._site, asked.name or "", account)
            return {}
        if asked.action == "enroll":
            return self._enroll(asked, say)
        name = asked.name if account is None else person_of(self._site.store, account)
        result = self._log_in(asked, name, (caller.uid, asked.pam, name), say)
        if result and account is not None and person_of(self._site.store, account) != name:
            raise ServiceError(f"The account {account!r} was bound to someone else meanwhile.")
        if result and asked.pam is not None and not self.switch.is_on(account):
            raise ServiceError("Face login was switched off meanwhile.")
        return result.for_login() | {"account": account}

    def _enroll(self, asked: Request, say: Say) -> Message:
        check_enrolment(self._site, name := asked.name or "", asked.mode)
        sample = guided_sample(self._login.source(), guided_collector(self._site, name), Narrator(say).enrolment)
        person = enroll_sample(self._site, name, sample, asked.mode, asked.twin)
        self._login.warm_up()
        return {"person": asdict(person)}

    def _log_in(self, asked: Request, name: str | None, whose: tuple[object, ...], say: Say) -> Result:
        """PAM can ask for a PIN only between two of its lines, so the look of the first waits for the second."""
        half, self._half = self._half, None
        if half and half[0] == whose and asked.pin:
            return self._login.second_factor(half[1], asked.pin)
        if asked.action == "pin":
            return self._login.with_pin(name or "", asked.pin or "")
        result = self._login.look(name, Narrator(say).login, Terms(asked.wait_s, asked.needs_pin))
        if result.reason is Reason.PIN_ONLY and name and asked.pin and not asked.needs_pin:
            return self._login.with_pin(name, asked.pin)
        if result.reason is not Reason.NEEDS_PIN:
            return result
        if asked.pam is None or asked.pin:
            return self._login.second_factor(result, asked.pin)
        self._half = whose, result
        return result.vetoed(Reason.NEEDS_PIN)
