"""Sets a person's method and staff number."""

import re
import unicodedata

from streamauth.core.errors import SettingsError
from streamauth.core.methods import METHODS, Method
from streamauth.core.names import checked_name
from streamauth.site.site import Site


def set_method(site: Site, name: str, method: Method | None, with_pin: bool = False) -> None:
    """None is the site's own. The person need not be enrolled yet, since the method decides what that takes."""
    if method is not None and method not in METHODS:
        raise SettingsError(f"The method must be one of {', '.join(METHODS)}, not {method!r}.")
    if method == "pin" and with_pin:
        raise SettingsError("A PIN cannot be its own second factor.")
    if method == "pin" and site.settings.require_pin:
        raise SettingsError("With require_pin, nobody logs in by a PIN alone. Ask for it person by person instead.")
    if method == "face-voice" and not site.settings.match_voice:
        raise SettingsError("With match_voice = false, nobody's voice is matched.")
    action = f"set method {method or 'site'}{' with PIN' * with_pin}"
    site.store.credentials.change(checked_name(name), action, method=method, second_factor=with_pin)


def checked_number(number: str) -> str:
    """P and S are keys of the kiosk's, so a badge reader could not send them first."""
    plain = unicodedata.normalize("NFKC", number[:99]).strip().upper().removesuffix(".0")  # As a spreadsheet saves it.
    if not re.fullmatch(r"(?![PS])(?=.*[0-9])[0-9A-Z]{1,32}", plain):
        raise SettingsError(
            f"The staff number {number[:40]!r} must be 1 to 32 digits and letters, with at least one digit, and cannot "
            "begin with P or S."
        )
    return plain


def set_number(site: Site, name: str, number: str | None) -> None:
    """None takes it away."""
    action, number = ("clear number", None) if number is None else ("set number", checked_number(number))
    site.store.credentials.change(site.known_name(name), action, number=number)
