"""One try at a PIN. Neither its answer nor the time that it takes tells whether the name exists.

Two counts limit it. That of the typed name is kept for any name alike, and its waits are shown. That of each person
whom the name reaches keeps other spellings from giving more guesses. Its waits look like a wrong PIN.
"""

from collections.abc import Callable
from dataclasses import dataclass

from streamauth.core.causes import cause_of
from streamauth.core.names import MAX_NAME_LENGTH, canonical, is_storable, keypad_letters, plain_number
from streamauth.core.reasons import Reason
from streamauth.core.results import Result
from streamauth.login.pins import is_right_pin
from streamauth.login.refusals import Ended, lockouts, refusal, turned_away
from streamauth.store import Store
from streamauth.store.counters import Subject, Ticket, clear_pin_counts, reserve, settle, typed_subject
from streamauth.store.credentials import Credential, holders, read_credential
from streamauth.store.database import Transaction
from streamauth.store.lookups import most_shared


@dataclass(frozen=True)
class _Candidate:
    name: str | None
    """None for a decoy, which is as much work as a person."""
    pin_hash: str | None
    ticket: Ticket


def _reached(transaction: Transaction, name: str, at_keypad: bool) -> dict[str, Credential]:
    if at_keypad:
        found = holders(transaction, "keypad", keypad_letters(name))
        found = found or holders(transaction, "number", plain_number(name))
    else:
        found = {name: read_credential(transaction, name)} if is_storable(name) else {}
    return {other: held for other, held in found.items() if held.pin_hash}


def _candidates(transaction: Transaction, usable: dict[str, Credential], spelling: str, count: int) -> list[_Candidate]:
    """Filled up with decoys to `count`."""
    found = []
    for n, name in enumerate([*usable, *[None] * (count - len(usable))]):
        ticket = reserve(transaction, Subject("pin", name or typed_subject(transaction, f"{spelling} {n}").name))
        found.append(_Candidate(name, usable[name].pin_hash if name and not ticket.wait_s else None, ticket))
    return found


def try_pin(
    store: Store,
    name: str,
    pin: str,
    objection: Callable[[Transaction], Reason | None],
    at_keypad: bool = False,
    is_second: bool = False,
) -> Ended:
    """`objection` is asked in the transaction that would grant it. What was typed stays out of the audit log.

    The PIN of someone who must show their face too is not even checked, unless it `is_second`.
    """
    name = canonical(name[: 4 * MAX_NAME_LENGTH])
    with store.database.transaction(write=True, at_door=True) as transaction:
        reached, spelling = _reached(transaction, name, at_keypad), keypad_letters(name)
        claimed = next(iter(reached)) if len(reached) == 1 else None
        if (typed := reserve(transaction, typed_subject(transaction, spelling))).wait_s:
            store.audit.add_each(transaction, "PIN", reached or [""], turned_away(typed).reason.code, cause="locked")
            return Ended(turned_away(typed), claimed)
        usable = {other: held for other, held in reached.items() if is_second or not held.needs_pin}
        most = len(most_shared(transaction, "keypad")) if at_keypad else 1
        candidates = _candidates(transaction, usable, spelling, max(most, 1))

    right = [candidate for candidate in candidates if is_right_pin(candidate.pin_hash, pin)]
    right = right if len(right) == 1 else [candidate for candidate in right if candidate.name == name]

    with store.database.transaction(write=True, at_door=True) as transaction:
        result, people = refusal(Reason.WRONG_PIN), list(reached) or [""]
        if right and (owner := right[0].name):
            held = read_credential(transaction, owner)
            if held.pin_hash == right[0].pin_hash and (is_second or not held.needs_pin):
                reason = objection(transaction)
                result, people = refusal(reason) if reason else Result(True, owner, 0, 0, 0, Reason.PIN), [owner]
        tickets = [candidate.ticket for candidate in candidates if not candidate.ticket.wait_s]
        # One person's right PIN is no guess at their namesake's, and must not clear the namesake's count either.
        for ticket in (typed, *tickets):
            settle(transaction, ticket, "void" if result else "failure")
        if result.person:
            clear_pin_counts(transaction, result.person, held)
        theirs = [ticket for ticket in tickets if ticket.subject.name in usable]
        cause = cause_of(result.reason.code)
        if reached and not theirs:
            cause = "locked" if usable else "method"
        store.audit.add_each(transaction, "PIN", people, result.reason.code, cause=cause)
        return Ended(result, claimed, [] if result else lockouts(transaction, theirs))
