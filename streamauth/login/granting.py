"""The two transactions of a login at the devices: counting it before it starts, and granting or refusing it."""

from dataclasses import dataclass, field, replace

from streamauth.core.methods import FACE_ONLY
from streamauth.core.reasons import Reason
from streamauth.core.results import Result
from streamauth.login.claims import Claim
from streamauth.login.refusals import Ended, Start, lockouts, turned_away
from streamauth.store.counters import Outcome, Subject, Ticket, clear_pin_counts, reserve, settle
from streamauth.store.credentials import read_credential
from streamauth.store.database import Transaction
from streamauth.store.people import enrolment_id


@dataclass(frozen=True)
class Look:
    """What a match rests on, all of which must still hold at the moment of granting."""

    start: Start
    ids: dict[str, str]
    by_turns: bool = False
    without_voice: frozenset[str] = field(default_factory=frozenset)
    """Those who were let off the voice by their own method."""

    def objection(self, transaction: Transaction, person: str) -> Reason | None:
        if self.start.is_before_suspend:
            return Reason.INTERRUPTED
        if person not in self.ids or enrolment_id(transaction, person) != self.ids[person]:
            return Reason.UNKNOWN
        method = read_credential(transaction, person).method
        is_theirs = method != "pin" and (method == "face-turns") == self.by_turns
        return None if is_theirs and (method in FACE_ONLY or person not in self.without_voice) else Reason.OTHER_METHOD


def admit(transaction: Transaction, subjects: list[Subject]) -> list[Ticket] | Result:
    """A ticket for each, or else the refusal, and then nothing is counted."""
    tickets: list[Ticket] = []
    for subject in subjects:
        if (ticket := reserve(transaction, subject)).wait_s:
            settle_all(transaction, tickets, "void")
            return turned_away(ticket)
        tickets.append(ticket)
    return tickets


def settle_all(transaction: Transaction, tickets: list[Ticket], outcome: Outcome) -> None:
    for ticket in tickets:
        settle(transaction, ticket, outcome)


def grant(
    transaction: Transaction, claim: Claim, tickets: list[Ticket], found: Result, look: Look, needs_pin: bool
) -> Ended:
    """For an attempt in which the phrase or the turns were tried. `NEEDS_PIN` names the person but accepts nobody."""
    result = _vetted(transaction, claim, found, look)
    if person := result.person:
        held = read_credential(transaction, person)
        if needs_pin or held.needs_pin:
            # Half a login clears no count of the PIN's, or it would buy guesses at the other half.
            result = replace(result.vetoed(Reason.NEEDS_PIN), person=person)
        else:
            clear_pin_counts(transaction, person, held)
    settle_all(transaction, tickets, "success" if result.person else "failure")
    return Ended(result, claim.person, [] if result.person else lockouts(transaction, tickets))


def _vetted(transaction: Transaction, claim: Claim, result: Result, look: Look) -> Result:
    """A match still fails after a suspend, if its enrolment or method has changed, or if the person is locked out."""
    if result.person is None:
        return result.vetoed(Reason.UNKNOWN if claim.is_decoy and result.reason is Reason.NOBODY else None)
    if reason := look.objection(transaction, result.person):
        return result.vetoed(reason)
    if claim.person is None:
        if (own := reserve(transaction, Subject("look", result.person))).wait_s:
            return turned_away(own, result)
        settle(transaction, own, "success")
    return result
