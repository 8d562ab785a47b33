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
from streamauth.liveness.lips import paired, standardised
from streamauth.liveness.utterance import Utterance
from streamauth.liveness.words import Phone, WordChecker

GRID_SLOTS = (
    {"b": "bin", "l": "lay", "p": "place", "s": "set"},
    {"b": "blue", "g": "green", "r": "red", "w": "white"},
    {"a": "at", "b": "by", "i": "in", "w": "with"},
    {letter: letter for letter in "abcdefghijklmnopqrstuvxyz"},
    dict(zip("z123456789", DIGITS, strict=True)),
    {"a": "again", "n": "now", "p": "please", "s": "soon"},
)
_COMPONENTS = 3


class Talk(NamedTuple):
    person: str
    utterance: Utterance
    phones: list[Phone]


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
        if phones := checker.timing(utterance.sound(), checker.words(sentence(path))):
            found.append(Talk(person, utterance, utterance.on_clock(phones)))
    return found


def _whitening(rows: Array, ridge: float) -> Array:
    variances, directions = np.linalg.eigh(rows.T @ rows / len(rows))
    return directions / np.sqrt(variances + ridge * variances.mean())


def fit_lips(clips: Sequence[Talk]) -> Arrays:
    counts, mouths, shapes = Counter(clip.person for clip in clips), [], []
    for clip in clips:
        positions, wanted = paired(clip.utterance.lips, clip.phones, np.zeros(1))
        weight = min(12 / counts[clip.person], 1) ** 0.5  # Nobody counts for more than a dozen clips.
        mouths.append(standardised(positions[0]) * weight)
        shapes.append(wanted * weight)
    mouth, shape = np.vstack(mouths), np.vstack(shapes)
    a, b = _whitening(mouth, 0.3), _whitening(shape, 0.06)
    left, strengths, right = np.linalg.svd((mouth @ a).T @ (shape @ b) / len(mouth))
    return {
        "mouth": a @ left[:, :_COMPONENTS],
        "shapes": b @ right[:_COMPONENTS].T,
        "strengths": strengths[:_COMPONENTS],
    }
