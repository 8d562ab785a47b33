"""Fits the lip model on talking faces whose words are known."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from streamauth.capture.recording import Recording
from streamauth.core.arrays import Arrays
from streamauth.core.settings import DIGITS
from streamauth.engine.frontend import Frontend
from streamauth.engine.loop import Source, run
from streamauth.liveness.lip_model import pooled
from streamauth.liveness.lips import Speech, paired
from streamauth.liveness.utterance import Utterance
from streamauth.liveness.words import WordChecker

GRID_SLOTS = (
    {"b": "bin", "l": "lay", "p": "place", "s": "set"},
    {"b": "blue", "g": "green", "r": "red", "w": "white"},
    {"a": "at", "b": "by", "i": "in", "w": "with"},
    {letter: letter for letter in "abcdefghijklmnopqrstuvxyz"},
    dict(zip("z123456789", DIGITS, strict=True)),
    {"a": "again", "n": "now", "p": "please", "s": "soon"},
)


class Talk(NamedTuple):
    person: str
    utterance: Utterance
    speech: Speech


def sentence(path: Path) -> str:
    """A GRID file's name spells its sentence. The CREMA-D clips used here share one."""
    if "_DFA_" in path.stem:
        return "don't forget a jacket"
    return " ".join(slot[code] for slot, code in zip(GRID_SLOTS, path.stem, strict=True))


def utterance_of(source: Source) -> Utterance:
    utterance = Utterance()
    for moment, scene in run(source, Frontend(np.inf)):
        utterance.add(moment, scene)
    return utterance


def talks(paths: dict[Path, str]) -> list[Talk]:
    """From clips and whose they are."""
    checker, found = WordChecker(), []
    for path, person in paths.items():
        utterance = utterance_of(Recording(path))
        if heard := utterance.heard(checker, checker.words(sentence(path)), 0):
            found.append(Talk(person, utterance, heard.speech))
    return found


def fit_lips(clips: Sequence[Talk]) -> Arrays:
    """The moments that lip models start from. A hundred clips of one person count as twenty."""
    counts = Counter(clip.person for clip in clips)
    return pooled(
        (paired(clip.utterance.mouth, clip.speech).moments(0), counts[clip.person] ** -0.35) for clip in clips
    )
