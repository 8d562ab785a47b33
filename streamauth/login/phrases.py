"""Fresh random phrases."""

import math
import secrets
from collections import deque
from collections.abc import Sequence

from streamauth.core.errors import SettingsError
from streamauth.liveness.dictionary import MAX_WORDS
from streamauth.liveness.words import WordChecker

LEAST_PHRASES = 10_000


class RandomPhrases:
    """One entry from each slot. A phrase does not come again within the next thousand."""

    def __init__(self, slots: Sequence[Sequence[str]], checker: WordChecker) -> None:
        # Entries that sound the same, such as "2", "two" and "too", count once.
        self._slots = [list({checker.pronunciation(entry): entry.strip() for entry in slot}.values()) for slot in slots]
        if (count := math.prod(map(len, self._slots))) < LEAST_PHRASES:
            raise SettingsError(f"phrase_slots gives {count:,} different phrases, and must give {LEAST_PHRASES:,}.")
        if sum(max(len(checker.words(entry)) for entry in slot) for slot in self._slots) > MAX_WORDS:
            raise SettingsError(f"phrase_slots can give a phrase of more than {MAX_WORDS} words.")
        self._recent: deque[str] = deque(maxlen=1000)

    def __call__(self) -> str:
        while (phrase := " ".join(map(secrets.choice, self._slots))) in self._recent:
            pass
        self._recent.append(phrase)
        return phrase
