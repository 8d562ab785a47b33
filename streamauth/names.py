"""People's names, as they are stored and compared."""

import unicodedata

from streamauth.errors import EnrolmentError

MAX_NAME_LENGTH = 200
_DIRECTION_OVERRIDES = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def canonical(name: str) -> str:
    """One spelling for all the ways that keyboards and file systems encode the same visible name."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def checked_name(name: str) -> str:
    """The `canonical` form of a name that may be enrolled."""
    if len(name) > MAX_NAME_LENGTH:
        raise EnrolmentError(f"A name can have at most {MAX_NAME_LENGTH} characters.")
    if any(unicodedata.category(c) in ("Cc", "Cs") or c in _DIRECTION_OVERRIDES for c in name.strip()):
        raise EnrolmentError(f"The name {name!r} holds a control character.")
    if all(unicodedata.category(c) == "Cf" for c in canonical(name)):
        raise EnrolmentError("A name cannot be empty.")
    return canonical(name)


def as_cell(text: str) -> str:
    """Keeps a spreadsheet from running it as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def printable(text: str) -> str:
    """Keeps it on one line, and from steering a terminal."""
    return "".join(repr(c)[1:-1] if unicodedata.category(c) in ("Cc", "Cs", "Zl", "Zp") else c for c in text)


def is_storable(name: str) -> bool:
    """Whether a database can be asked for it at all."""
    return len(name) <= 4 * MAX_NAME_LENGTH and "\0" not in name and name == name.encode(errors="replace").decode()
