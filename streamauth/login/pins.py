"""PINs, which are kept only as Argon2id hashes."""

import re
import unicodedata
from itertools import groupby, pairwise

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from streamauth.core.errors import SettingsError
from streamauth.core.names import checked_name
from streamauth.store import Store

MAX_PIN_LENGTH = 64
_LEAST_GUESSES = 7000  # By zxcvbn's estimate. Its commonest choices and keypad patterns lie below, and dates above.
_HASHER = PasswordHasher()


def _as_typed(pin: str) -> str:
    return unicodedata.normalize("NFKC", pin[: 4 * MAX_PIN_LENGTH]).strip()


def is_guessable(pin: str) -> bool:
    """A repeat, a run even of doubled digits or past 9, two digits alone, or one of the commonest choices."""
    from zxcvbn import zxcvbn

    steps = {(int(b) - int(a)) % 10 for (a, _), (b, _) in pairwise(groupby(pin))}
    is_repeat = re.fullmatch(r"(.+)\1+", pin) is not None
    return is_repeat or len(steps) < 2 or len(set(pin)) < 3 or zxcvbn(pin)["guesses"] < _LEAST_GUESSES


def set_pin(store: Store, name: str, pin: str | None) -> None:
    """The person need not be enrolled. None takes their PIN away."""
    if pin is not None:
        if not re.fullmatch(f"[0-9]{{6,{MAX_PIN_LENGTH}}}", pin := _as_typed(pin)):
            raise SettingsError(f"A PIN must be 6 to {MAX_PIN_LENGTH} digits.")
        if is_guessable(pin):
            raise SettingsError("That PIN is too easy to guess: it is a repeat, a run or a common choice.")
    store.credentials.change(checked_name(name), "set PIN" if pin else "clear PIN", pin_hash=pin and hashed(pin))


def hashed(pin: str) -> str:
    return _HASHER.hash(_as_typed(pin).encode(errors="replace"))


def is_right_pin(pin_hash: str | None, pin: str) -> bool:
    """It takes as long when there is no PIN, so that the time does not tell who has one."""
    if pin_hash is None:
        hashed(pin)
        return False
    try:
        return _HASHER.verify(pin_hash, _as_typed(pin).encode(errors="replace"))
    except (VerificationError, InvalidHashError):
        return False
