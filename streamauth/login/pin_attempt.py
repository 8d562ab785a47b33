"""One try at a PIN. Neither its answer nor the time that it takes tells whether the name exists.

Two counts limit it. That of the typed name is kept for any name alike, and its waits are shown. That of each person
whom the name reaches keeps other spellings from giving more guesses. Its waits look like a wrong PIN.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from streamauth.core.names import MAX_NAME_LENGTH, canonical, keypad_letters, keypad_spellings
from streamauth.core.reasons import Reason
from streamauth.core.results import Result
from streamauth.login.pins import is_right_pin
from streamauth.login.refusals import refusal, turned_away
from streamauth.store import Store
from streamauth.store.counters import Subject, Ticket, clear_pin_counts, reserve, settle, typed_subject
from streamauth.store.credentials import read_credential, read_credentials
from streamauth.store.database import Transaction


@dataclass(frozen=True)
class _Candidate:
    name: str | None
    """None for a decoy, which is as much work as a person."""
    pin_hash: str | None
    ticket: Ticket


def _reached(transaction: Transaction, name: str, at_keypad: bool) -> list[tuple[str | None, str | None]]:
    """Names and hashes. At the keypad they are filled up with decoys to the most that any spelling reaches."""
    held = {other: credential for other, credential in read_credentials(transaction).items() if credential.pin_hash}
    if not at_keypad:
        return [(name, held[name].pin_hash) if name in held else (None, None)]
    spellings, typed = {other: keypad_spellings(other, held[other].account) for other in held}, keypad_letters(name)
    most = max(Counter(each for own in spellings.values() for each in own).values(), default=1)
    found = [(other, held[other].pin_hash) for other in held if typed in spellings[other]]
    return [*found, *[(None, None)] * (most - len(found))]


def try_pin(
    store: Store, name: str, pin: str, at_keypad: bool, objection: Callable[[Transaction], Reason | None]
) -> Result:
    """`objection` is asked in the transaction that would grant it. What was typed stays out of the audit log."""
    name = canonical(name[: 4 * MAX_NAME_LENGTH])
    with store.database.transaction(write=True) as transaction:
        reached, spelling = _reached(transaction, name, at_keypad), keypad_letters(name)
        person = ", ".join(other for other, _ in reached if other)
        if (typed := reserve(transaction, typed_subject(transaction, spelling))).wait_s:
            store.audit.add(transaction, "PIN", person, turned_away(typed).reason.code)
            return turned_away(typed)
        candidates = []
        for n, (other, pin_hash) in enumerate(reached):
            decoy = typed_subject(transaction, f"{spelling} {n}")
            ticket = reserve(transaction, Subject("pin", other or decoy.name))
            candidates.append(_Candidate(other, None if ticket.wait_s else pin_hash, ticket))

    right = [candidate for candidate in candidates if is_right_pin(candidate.pin_hash, pin)]
    right = right if len(right) == 1 else [candidate for candidate in right if candidate.name == name]

    with store.database.transaction(write=True) as transaction:
        result = refusal(Reason.WRONG_PIN)
        if (
            right
            and (owner := right[0].name)
            and (held := read_credential(transaction, owner)).pin_hash == right[0].pin_hash
        ):
            reason = objection(transaction)
            result, person = refusal(reason) if reason else Result(True, owner, 0, 0, 0, Reason.PIN), owner
        # One person's right PIN is no guess at their namesake's, and must not clear the namesake's count either.
        for ticket in (typed, *(candidate.ticket for candidate in candidates if not candidate.ticket.wait_s)):
            settle(transaction, ticket, "void" if result else "failure")
        if result.person:
            clear_pin_counts(transaction, result.person, held.account)
        store.audit.add(transaction, "PIN", person, result.reason.code)
    return result
