"""Keeps free attempts from being a way to draw phrases until one fits a recording.

An attempt in which no phrase was tried costs nobody anything. So after many of those, the last untried phrase is shown
again in place of a new one, and new ones come no faster than a locked kiosk would give them.
"""

import base64

from streamauth.store.database import Transaction
from streamauth.store.facts import read_fact, write_fact

FREE_PHRASES, REFILL_S = 20, 300.0


def _untried(transaction: Transaction, kiosk: str) -> tuple[float, str]:
    count, at_s, sealed = read_fact(transaction, f"untried at {kiosk}") or (0, 0, "")
    return max(count - max(transaction.steady_s - at_s, 0) / REFILL_S, 0), sealed


def _note(transaction: Transaction, kiosk: str, count: float, sealed: str = "") -> None:
    write_fact(transaction, f"untried at {kiosk}", (count, transaction.steady_s, sealed))


def take_phrase(transaction: Transaction, kiosk: str, fresh: str) -> str:
    """`fresh`, or the one that was put back. That is taken out, so once it has been tried it never comes again."""
    count, sealed = _untried(transaction, kiosk)
    if not sealed:
        return fresh
    held = transaction.open(base64.b64decode(sealed), "phrase", kiosk) if count > FREE_PHRASES else None
    _note(transaction, kiosk, count - bool(held))
    return held.decode() if held else fresh


def put_back(transaction: Transaction, kiosk: str, phrase: str) -> None:
    sealed = base64.b64encode(transaction.cipher.seal(phrase.encode(), "phrase", kiosk)).decode()
    _note(transaction, kiosk, min(_untried(transaction, kiosk)[0] + 1, FREE_PHRASES + 1), sealed)
