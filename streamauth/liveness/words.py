"""Were these words said? The expected phrase is scored against its rivals, since free decoding errs too often."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from pocketsphinx import Decoder

from streamauth.audio.augmentation import band_limited
from streamauth.core.arrays import RATE_HZ, Array
from streamauth.core.errors import SettingsError
from streamauth.core.settings import DIGITS

MAX_WORDS = 20
_PHONES = "AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N NG OW OY P R S SH T TH UH UW V W Y Z ZH"
# How far, in log-likelihood per 10 ms, the phrase may fall behind the best string of any phones, and of any of the
# site's words. Where the second test applies the first can be lax, and so can allow for accents.
_BEHIND_PHONES, _BEHIND_PHONES_IN_SLOTS, _BEHIND_WORDS = 1.6, 3.6, 0.7
_WORST_WORD = 125.0  # The same against the site's words, summed over any one word.


class Phone(NamedTuple):
    name: str
    start_s: float
    end_s: float


def split_phrase(phrase: str) -> list[str]:
    """Lower-case words without punctuation. A figure is read digit by digit."""
    text = unicodedata.normalize("NFKD", phrase[: 100 * MAX_WORDS]).replace("\u2019", "'").lower()
    tokens = re.findall(r"[0-9]|[^\W\d_]+(?:'[^\W\d_]+)*", "".join(c for c in text if not unicodedata.combining(c)))
    if not 1 <= len(tokens) <= MAX_WORDS or len(phrase) > 100 * MAX_WORDS:
        raise SettingsError(f"A phrase must have 1 to {MAX_WORDS} words.")
    return [DIGITS[int(token)] if token.isdigit() else token for token in tokens]


def _prepared(sound: Array) -> bytes:
    """The recogniser's model expects a wide band and a noise floor, so a sound that lacks them is given both."""
    rng, sound = np.random.default_rng(0), (sound - sound.mean()) * 0.05 / (sound.std() + 1e-9)
    power = np.abs(np.fft.rfft(sound)) ** 2
    eighths = [part.mean() for part in np.array_split(power, 8)]
    if eighths[5] < 1e-3 * eighths[2]:
        top, low = (_envelope(band_limited(sound, *band)) for band in ((3000, 3800), (180, 1500)))
        hiss = band_limited(rng.normal(size=len(sound)), 4200, RATE_HZ)
        sound = sound + 2.5 * hiss * top * np.clip(5 * top / (low + 1e-9), 0.15, 3)
    return ((sound + rng.normal(0, 1.2e-3, len(sound))).clip(-1, 1) * 32767).astype("<i2").tobytes()


def _envelope(sound: Array) -> Array:
    return np.sqrt(np.convolve(sound**2, np.full(160, 1 / 160), "same"))


class WordChecker:
    def __init__(self, slots: Iterable[Iterable[str]] = ()) -> None:
        """`slots` are the site's, whose words are each other's rivals."""
        # With every state scored in every frame, scores from different searches compare.
        beams = {"beam": 1e-60, "pbeam": 1e-60, "wbeam": 1e-40}
        self._decoder = Decoder(lm=None, loglevel="FATAL", compallsen=True, bestpath=False, **beams)
        self._vocabulary = {*DIGITS, *(word for slot in slots for entry in slot for word in self.words(entry))}
        for phone in _PHONES.split():
            self._decoder.add_word(f"_{phone}", phone, False)
        self._add("phones", 0, [(0, 0, 0.05, f"_{phone}") for phone in _PHONES.split()])
        self._add("words", 0, [(0, 0, 0.1, word) for word in sorted(self._vocabulary)])

    def words(self, phrase: str) -> list[str]:
        words = split_phrase(phrase)
        if unknown := [word for word in words if self._decoder.lookup_word(word) is None]:
            raise SettingsError(f"The word {unknown[0]!r} is not in the English pronouncing dictionary.")
        return words

    def pronunciation(self, phrase: str) -> str:
        return " ".join(map(self._decoder.lookup_word, self.words(phrase)))

    def _add(self, name: str, last_state: int, transitions: list[tuple[int, int, float, str]]) -> None:
        self._decoder.add_fsg(name, self._decoder.create_fsg(name, 0, last_state, transitions))

    def _decode(self, sound: bytes) -> None:
        self._decoder.reinit_feat()  # Or its estimate of the noise would carry over from the last sound.
        self._decoder.start_utt()
        self._decoder.process_raw(sound, full_utt=True)
        self._decoder.end_utt()

    def _search(self, name: str, sound: bytes) -> tuple[Array, list[slice]]:
        """The best path's log-likelihood in each frame, and the frames of its words."""
        self._decoder.activate_search(name)
        self._decode(sound)
        scores, words = np.zeros(self._decoder.n_frames() + 1), []
        for segment in self._decoder.seg() or []:
            frames = slice(segment.start_frame, segment.end_frame + 1)
            scores[frames] = 1024 * math.log(max(segment.ascore, 1e-300)) / (frames.stop - frames.start)
            if segment.word[0] not in "<[(":
                words.append(frames)
        return scores, words

    def _align(self, sound: bytes, words: Sequence[str]) -> tuple[Array, list[slice]]:
        self._add("phrase", len(words), [(n, n + 1, 1.0, word) for n, word in enumerate(words)])
        return self._search("phrase", sound)

    def _phones(self, sound: bytes) -> list[Phone] | None:
        try:
            self._decoder.set_alignment()
            self._decode(sound)
        except RuntimeError:
            return None
        phones = (phone for word in self._decoder.get_alignment() or [] for phone in word)
        return [Phone(p.name, p.start / 100, (p.start + p.duration) / 100) for p in phones] or None

    def timing(self, sound: Array, words: Sequence[str]) -> list[Phone] | None:
        """When each phone was said, given that these words were."""
        prepared = _prepared(sound)
        return self._phones(prepared) if len(self._align(prepared, words)[1]) == len(words) else None

    def check(self, sound: Array, words: Sequence[str]) -> list[Phone] | None:
        """The `timing`, or None unless the sound is these words and no others."""
        prepared = _prepared(sound)
        scores, spans = self._align(prepared, words)
        if len(spans) != len(words) or not (phones := self._phones(prepared)):
            return None
        length, is_in_slots = sum(span.stop - span.start for span in spans), self._vocabulary.issuperset(words)
        if is_in_slots:
            behind = self._search("words", prepared)[0] - scores
            if behind.sum() > _BEHIND_WORDS * length or max(behind[span].sum() for span in spans) > _WORST_WORD:
                return None
        behind = self._search("phones", prepared)[0] - scores
        return phones if behind.sum() <= (_BEHIND_PHONES_IN_SLOTS if is_in_slots else _BEHIND_PHONES) * length else None
