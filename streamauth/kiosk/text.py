"""The kiosk's own text in the site's language, through gettext."""

import gettext
import math
from contextlib import suppress

from streamauth.core.assets import asset_path
from streamauth.core.errors import SettingsError
from streamauth.core.home import Home
from streamauth.core.reasons import Reason
from streamauth.core.results import Result

DOMAIN = "streamauth"


class Text:
    """Call it with a sentence in English. One that has no translation stays as it is."""

    def __init__(self, home: Home, language: str | None) -> None:
        """With no `language`, the locale's. The site's own catalogue comes before the one that ships."""
        self._catalogue, self.is_english = gettext.NullTranslations(), True
        for folder in (home.settings.parent / "locale", asset_path("locale")):
            try:
                found = gettext.translation(DOMAIN, folder, [language] if language else None)
            except FileNotFoundError:
                continue
            except Exception as error:  # Whatever the parser makes of a file that is no catalogue.
                raise SettingsError(
                    f"The translation in {folder} cannot be read ({error}). Run msgfmt again."
                ) from error
            self._catalogue.add_fallback(found)
            self.is_english = False
        if language and self.is_english and language.partition("_")[0] != "en":
            own = home.settings.parent / "locale" / language / "LC_MESSAGES" / f"{DOMAIN}.mo"
            raise SettingsError(f"kiosk_language = {language!r} has no translation. Put one at {own}.")

    def __call__(self, english: str, **values: object) -> str:
        translated = self._catalogue.gettext(english) if english else ""
        with suppress(KeyError, ValueError, TypeError):  # A translator's slip must not stop a door.
            return translated % values if values else translated
        return english % values

    def refusal(self, result: Result) -> str:
        _ = self
        reason = _(Reason[result.for_login()["reason_code"].upper()].value)
        wait = _("Try again in %(seconds)s s.", seconds=math.ceil(result.wait_s))
        return f"{reason} {wait}" if result.wait_s else reason
