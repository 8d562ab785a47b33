"""Who a login is for, and so how it goes and what it is counted against."""

from dataclasses import dataclass

from streamauth.core.methods import Method
from streamauth.core.names import MAX_NAME_LENGTH, canonical, keypad_letters, plain_number
from streamauth.store import Store
from streamauth.store.counters import Subject, typed_subject
from streamauth.store.database import Transaction


@dataclass(frozen=True)
class Claim:
    """With no fields, it is a walk-up."""

    person: str | None = None
    method: Method | None = None
    typed: str | None = None
    """What was typed at a kiosk. If that reaches nobody, the attempt still runs its course, and is refused."""

    @property
    def is_decoy(self) -> bool:
        return self.person is None and self.typed is not None

    def subjects(self, transaction: Transaction, kiosk: str) -> list[Subject]:
        """Anyone can type any number, so the kiosk's count covers that as it does a walk-up."""
        own = [] if self.person is None else [Subject("look", self.person)]
        if self.is_decoy:
            own = [typed_subject(transaction, f"look {self.typed}")]
        return own + [Subject("kiosk", kiosk)] * (self.person is None or self.typed is not None)


def by_name(store: Store, name: str | None) -> Claim:
    if name is None:
        return Claim()
    held = store.credentials.of(name := canonical(name))
    return Claim(name, held.method if held else None)


def by_number(store: Store, number: str) -> Claim:
    """Under that person's own method. For someone who is not enrolled, that is the PIN."""
    typed = plain_number(number)
    for name, held in store.credentials.holders("number", typed).items():
        return Claim(name, held.method if store.people.ids(name) else "pin", typed)
    return Claim(typed=typed)


def without_speech(store: Store, text: str) -> Claim:
    """For whoever has head turns as their method, and this name or number."""
    typed = keypad_letters(text[: 4 * MAX_NAME_LENGTH])
    reached = store.credentials.holders("keypad", typed) | store.credentials.holders("number", plain_number(typed))
    found = [name for name, held in reached.items() if held.method == "face-turns" and store.people.ids(name)]
    return Claim(found[0] if len(found) == 1 else None, "face-turns", typed)
