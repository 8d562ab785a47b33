"""Fits the lip model on talking faces whose words are known."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from streamauth.capture.recording import Recording
from streamauth.core.arrays import Array, Arrays
from streamauth.core.settings import DIGITS
from streamauth.engine.frontend import Frontend
from streamauth.engine.loop import Source, run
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
_COMPONENTS = 8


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


def _whitening(rows: Array, ridge: float) -> Array:
    variances, directions = np.linalg.eigh(rows.T @ rows / len(rows))
    return directions / np.sqrt(variances + ridge * variances.mean())


def fit_lips(clips: Sequence[Talk]) -> Arrays:
    counts, mouths, shapes = Counter(clip.person for clip in clips), [], []
    for clip in clips:
        pairing = paired(clip.utterance.mouth, clip.speech)
        weight = counts[clip.person] ** -0.35  # A hundred clips of one person count as twenty.
        mouths.append(pairing.features[pairing.steps(np.zeros(1))[0]] * weight**0.5)
        shapes.append(pairing.shapes * weight**0.5)
    mouth, shape = np.vstack(mouths), np.vstack(shapes)
    a, b = _whitening(mouth, 6), _whitening(shape, 0.6)
    left, strengths, right = np.linalg.svd((mouth @ a).T @ (shape @ b))
    weights = strengths[:_COMPONENTS] ** 1.5
    return {"mouth": a @ left[:, :_COMPONENTS], "shapes": b @ right[:_COMPONENTS].T, "weights": weights / weights.sum()}
