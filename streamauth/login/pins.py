"""PINs, which are kept only as Argon2id hashes."""

import os
import re
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from streamauth.errors import SettingsError
from streamauth.names import checked_name
from streamauth.store import Store

MAX_PIN_LENGTH = 64
_HASHER = PasswordHasher()


def _as_typed(pin: str) -> str:
    return unicodedata.normalize("NFKC", pin[: 4 * MAX_PIN_LENGTH]).strip()


def set_pin(store: Store, name: str, pin: str | None) -> None:
    """The person need not be enrolled. None takes their PIN away."""
    if pin is not None and not re.fullmatch(f"[0-9]{{6,{MAX_PIN_LENGTH}}}", pin := _as_typed(pin)):
        raise SettingsError(f"A PIN must be 6 to {MAX_PIN_LENGTH} digits.")
    store.credentials.change(checked_name(name), "set PIN" if pin else "clear PIN", pin_hash=pin and _HASHER.hash(pin))


@cache
def _decoy() -> str:
    return _HASHER.hash(os.urandom(16))


def is_right_pin(pin_hash: str | None, pin: str) -> bool:
    """It takes as long when there is no PIN, so that the time does not tell who has one."""
    try:
        return _HASHER.verify(pin_hash or _decoy(), _as_typed(pin).encode(errors="replace")) and pin_hash is not None
    except (VerificationError, InvalidHashError):
        return False
