"""Were these words said? Each is scored against its rivals, since free decoding errs too often."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from streamauth.audio.spectrum import WINDOW
from streamauth.core.arrays import Array
from streamauth.core.assets import model
from streamauth.core.settings import DIGITS
from streamauth.liveness.acoustics import STEP_S, log_posteriors, phones_of
from streamauth.liveness.dictionary import PHONES, STATES, pronunciations, split_phrase
from streamauth.liveness.search import IMPOSSIBLE, Arc, best_path

SILENCE, OTHER = 0, 1 + STATES * len(PHONES)
"""States. The second stands for any sound at all."""
_ALSO_SAID_AS = {"zero": "oh"}
_HESITATIONS = ("um", "uh", "er")
_PRIOR_WEIGHT = 0.6
# In nats. Other sounds cost so much a step, and so much more each time that they come between two words.
_OTHER_COST, _INTERRUPTION_COST, _HESITATION_COST, _RESTART_COST, _PHONE_COST = 3.0, 10.0, 6.0, 10.0, 3.0
MOST_BEHIND_RIVAL = 16.0
"""How far the phrase may fall behind itself with one of the site's words changed for another, or left out."""
_OMISSION_LEAD = 9.0  # A word that was not said fits cheaply into noise, so leaving it out starts ahead.
MOST_BEHIND = 1.3
"""How far it may fall behind the best string of any phones, per step."""
MOST_EXTRA_S = 0.6
"""Of other speech, in the phrase and in the same breath before and after it."""
_BREATH_STEPS = 14
_AS_HEARD = 0.35  # The share of a step's phones that is what it sounded like, and not what the dictionary says.


class Hearing(NamedTuple):
    phones: Array
    """(steps, phones + 1), as `Speech` has them, with silence before and after the phrase."""
    last_step: int
    """Of the speech that the phrase is part of."""
    behind_rival: float
    behind: float
    extra_s: float

    @property
    def is_right(self) -> bool:
        return self.behind_rival <= MOST_BEHIND_RIVAL and self.behind <= MOST_BEHIND and self.extra_s <= MOST_EXTRA_S


def _ways(word: str) -> set[tuple[int, ...]]:
    return {*pronunciations(word), *(pronunciations(_ALSO_SAID_AS[word]) if word in _ALSO_SAID_AS else ())}


def _arcs(source: int, target: int, ways: Iterable[tuple[int, ...]], cost: float = 0) -> list[Arc]:
    return [Arc(source, target, [1 + STATES * p + n for p in way for n in range(STATES)], cost) for way in sorted(ways)]


_ANY_PHONES = [Arc(0, 0, [SILENCE]), *_arcs(0, 0, [(phone,) for phone in range(len(PHONES))], _PHONE_COST)]


def _asides(count: int) -> list[Arc]:
    """What may come around and between so many words. Word n leads from node n to the next."""
    arcs = [Arc(node, node, [SILENCE]) for node in range(count + 1)] + [Arc(n, n, [OTHER]) for n in (0, count)]
    hesitations = {way for word in _HESITATIONS for way in pronunciations(word)}
    for node in range(1, count):
        arcs += [Arc(node, node, [OTHER], _INTERRUPTION_COST), Arc(node, 0, [SILENCE], _RESTART_COST)]
        arcs += _arcs(node, node, hesitations, _HESITATION_COST)
    return arcs


class WordChecker:
    def __init__(self, slots: Iterable[Iterable[str]] = ()) -> None:
        """`slots` are the site's, whose words are each other's rivals."""
        self._vocabulary = {*DIGITS, *(word for slot in slots for entry in slot for word in self.words(entry))}
        self._rivals = {way for word in self._vocabulary for way in _ways(word)}
        self._model = model("acoustics")
        best_path(self.scores(np.ones((4, WINDOW // 2 + 1), np.float32)), _ANY_PHONES, 0)  # Loads the kernels.

    def words(self, phrase: str) -> list[str]:
        return [word for word in split_phrase(phrase) if pronunciations(word)]

    def pronunciation(self, phrase: str) -> tuple[int, ...]:
        """The same for phrases that sound the same."""
        standard = {said: word for word, said in _ALSO_SAID_AS.items()}
        return tuple(phone for word in self.words(phrase) for phone in pronunciations(standard.get(word, word))[0])

    def scores(self, spectra: Array) -> Array:
        """(steps, states): the log-likelihoods, less the best one of each step."""
        scores = log_posteriors(spectra, self._model) - _PRIOR_WEIGHT * self._model["log_priors"]
        return np.column_stack([scores - scores.max(1, keepdims=True), np.full(len(scores), -_OTHER_COST)])

    def hear(self, scores: Array, words: Sequence[str]) -> Hearing | None:
        """The best fit of these words, right or not. None if the sound is too short for them."""
        said, asides = [_arcs(n, n + 1, _ways(word)) for n, word in enumerate(words)], _asides(len(words))
        arcs = [arc for each in said for arc in each]
        path = best_path(scores, arcs + asides, len(words))
        if path.score < IMPOSSIBLE / 2:
            return None
        which = np.array([arc.source for arc in arcs] + [-1] * len(asides))[path.arcs]
        restarts = np.flatnonzero(np.array([arc.target < arc.source for arc in arcs + asides])[path.arcs])
        which[: max(restarts, default=0)] = -1  # The words of a false start do not count.
        first, last = np.flatnonzero(which >= 0)[[0, -1]]
        free = best_path(scores, _ANY_PHONES, 0).states
        is_other = (free != SILENCE) & (path.states == OTHER)
        breath, steps = _breath(is_other, first, last), np.arange(len(scores))
        states = np.where(path.states == OTHER, free, path.states)
        behind = (scores[steps, free] - scores[steps, np.where(is_other, OTHER, states)])[breath].sum()
        states[:first] = states[last + 1 :] = SILENCE
        rivals = (self._with_rival(scores, said, asides, n, w) for n, w in enumerate(words) if w in self._vocabulary)
        phones = np.eye(1 + len(PHONES), dtype=np.float32)[(states + STATES - 1) // STATES]
        as_heard = phones_of(scores[:, :OTHER] + _PRIOR_WEIGHT * self._model["log_priors"])
        phones += _AS_HEARD * (states != SILENCE)[:, None] * (as_heard - phones)
        return Hearing(
            phones,
            breath.stop - 1,
            max(rivals, default=path.score) - path.score,
            float(behind / (which >= 0).sum()),
            STEP_S * int(is_other[breath].sum()),
        )

    def _with_rival(self, scores: Array, said: list[list[Arc]], asides: list[Arc], place: int, word: str) -> float:
        """The best score with any other of the site's words, or none, in this one's place."""
        kept = [arc for each in said[:place] + said[place + 1 :] for arc in each]
        rivals, omitted = _arcs(place, place + 1, self._rivals - _ways(word)), [Arc(place, place + 1, [SILENCE])]
        changed, left_out = (best_path(scores, kept + each + asides, len(said)).score for each in (rivals, omitted))
        return max(changed, left_out + _OMISSION_LEAD)


def _breath(is_other: Array, first: int, last: int) -> slice:
    """The steps from `first` to `last`, and the other speech that no pause parts from them."""
    steps = np.union1d(np.flatnonzero(is_other), np.arange(first, last + 1))
    runs = np.split(steps, np.flatnonzero(np.diff(steps) > _BREATH_STEPS) + 1)
    return next(slice(int(run[0]), int(run[-1]) + 1) for run in runs if run[-1] >= last)
