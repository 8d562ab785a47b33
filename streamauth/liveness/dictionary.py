"""From a phrase to its words, and from a word to its phones, by the CMU Pronouncing Dictionary."""

import re
import unicodedata
from functools import cache, lru_cache

from streamauth.core.assets import model
from streamauth.core.errors import SettingsError
from streamauth.core.settings import DIGITS

MAX_WORDS = 20
_PHONES = "AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N NG OW OY P R S SH T TH UH UW V W Y Z ZH"
PHONES = tuple(_PHONES.split())
STATES = 3
"""Per phone. State 0 is silence, and those of the phones follow it."""


def split_phrase(phrase: str) -> list[str]:
    """Lower-case words without punctuation. A figure is read digit by digit."""
    text = unicodedata.normalize("NFKD", phrase[: 100 * MAX_WORDS]).replace("\u2019", "'").lower()
    tokens = re.findall(r"[0-9]|[^\W\d_]+(?:'[^\W\d_]+)*", "".join(c for c in text if not unicodedata.combining(c)))
    if not 1 <= len(tokens) <= MAX_WORDS or len(phrase) > 100 * MAX_WORDS:
        raise SettingsError(f"A phrase must have 1 to {MAX_WORDS} words.")
    return [DIGITS[int(token)] if token.isdigit() else token for token in tokens]


@cache
def _entries() -> bytes:
    """A line per word: the word, then each pronunciation after a tab, with a byte from "A" upwards for each phone."""
    return model("dictionary")["entries"].tobytes()


@lru_cache(4096)
def pronunciations(word: str) -> tuple[tuple[int, ...], ...]:
    """As indices into `PHONES`, the usual one first."""
    entries = _entries()
    if (start := entries.find(f"\n{word}\t".encode())) < 0:
        raise SettingsError(f"The word {word!r} is not in the English pronouncing dictionary.")
    ways = entries[start + 1 : entries.index(b"\n", start + 1)].split(b"\t")[1:]
    return tuple(tuple(code - ord("A") for code in way) for way in ways)
