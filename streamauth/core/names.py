"""People's names, as they are stored and compared."""

import hashlib
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping
from functools import lru_cache

from anyascii import anyascii

from streamauth.core.errors import EnrolmentError

MAX_NAME_LENGTH = 200
_DIRECTION_OVERRIDES = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")
# Apart from format characters: the grapheme joiner, fillers, the blank Braille cell and variation selectors.
_BLANKS = frozenset(
    map(chr, (0x34F, 0x115F, 0x1160, 0x17B4, 0x17B5, 0x2800, 0x3164, 0xFFA0, *range(0x180B, 0x1810)))
) | frozenset(map(chr, (*range(0xFE00, 0xFE10), *range(0xE0100, 0xE01F0))))
_REMEMBERED = 1 << 15


def canonical(name: str) -> str:
    """One spelling for all the ways that keyboards and file systems encode the same visible name."""
    return " ".join(unicodedata.normalize("NFC", name).split())


@lru_cache(_REMEMBERED)
def folded(name: str) -> str:
    """The same for names that differ only in case or in invisible characters."""
    visible = "".join(c for c in name if unicodedata.category(c) != "Cf" and c not in _BLANKS)
    # By way of capitals, and without the dot of a capital I, so that Turkish names fold too.
    caseless = unicodedata.normalize("NFKD", visible).upper().casefold().replace("i\u0307", "i")
    return canonical(caseless)


@lru_cache(_REMEMBERED)
def keypad_letters(text: str) -> str:
    """In the letters and digits that the kiosk's keypad has. Any script is spelt in them."""
    return "".join(c for c in anyascii(folded(text)).lower() if c.isalnum())


def numbered_name(name: str) -> str:
    return f"{keypad_letters(name)}{int.from_bytes(hashlib.sha256(name.encode()).digest()) % 10**6:06}"


def plain_number(number: str) -> str:
    """A staff number as it is compared. Badge readers pad with zeros."""
    return keypad_letters(number[: 4 * MAX_NAME_LENGTH]).lstrip("0") or "0"


def keypad_spellings(name: str, account: str | None) -> set[str]:
    """All that reaches this person at the keypad. The one that ends in a number is theirs alone."""
    return {keypad_letters(name), numbered_name(name), keypad_letters(account or name)}


def keypad_names(spellings: Mapping[str, Collection[str]]) -> dict[str, str]:
    """For each of those with a PIN, given with their spellings, the shortest of their name that reaches nobody else."""
    uses = Counter(spelling for own in spellings.values() for spelling in own)
    plain = {name: keypad_letters(name) for name in spellings}
    return {name: plain[name] if plain[name] and uses[plain[name]] == 1 else numbered_name(name) for name in spellings}


def checked_name(name: str) -> str:
    """The `canonical` form of a name that may be enrolled."""
    if len(name) > MAX_NAME_LENGTH:
        raise EnrolmentError(f"A name can have at most {MAX_NAME_LENGTH} characters.")
    if any(unicodedata.category(c) in ("Cc", "Cs") or c in _DIRECTION_OVERRIDES for c in name.strip()):
        raise EnrolmentError(f"The name {name!r} holds a control character.")
    if not folded(name):
        raise EnrolmentError("A name cannot be empty.")
    return canonical(name)


def as_cell(text: str) -> str:
    """Keeps a spreadsheet from running it as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def printable(text: str) -> str:
    """Keeps it on one line, and from steering a terminal."""
    if text.isprintable():
        return text
    return "".join(repr(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") else c for c in text)


def is_storable(name: str) -> bool:
    """Whether a database can be asked for it at all."""
    return len(name) <= 4 * MAX_NAME_LENGTH and "\0" not in name and name == name.encode(errors="replace").decode()
