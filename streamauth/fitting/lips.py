"""Fits the lip model on talking faces whose words are known."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from streamauth.arrays import Array, Arrays
from streamauth.capture.recording import Recording
from streamauth.engine.senses import Senses
from streamauth.liveness.lips import paired, standardised
from streamauth.liveness.take import Take
from streamauth.liveness.words import Phone, WordChecker
from streamauth.runtime.loop import Source, run
from streamauth.settings import DIGITS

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
    take: Take
    phones: list[Phone]


def sentence(path: Path) -> str:
    """A GRID file's name spells its sentence. The CREMA-D clips used here share one."""
    if "_DFA_" in path.stem:
        return "don't forget a jacket"
    return " ".join(slot[code] for slot, code in zip(GRID_SLOTS, path.stem, strict=True))


def take_of(source: Source) -> Take:
    take = Take()
    for moment, scene in run(source, Senses(np.inf)):
        take.add(moment, scene)
    return take


def talks(paths: dict[Path, str]) -> list[Talk]:
    """From clips and whose they are."""
    checker, found = WordChecker(), []
    for path, person in paths.items():
        take = take_of(Recording(path))
        if phones := checker.timing(take.utterance(), checker.words(sentence(path))):
            found.append(Talk(person, take, take.on_clock(phones)))
    return found


def _whitening(rows: Array, ridge: float) -> Array:
    variances, directions = np.linalg.eigh(rows.T @ rows / len(rows))
    return directions / np.sqrt(variances + ridge * variances.mean())


def fit_lips(clips: Sequence[Talk]) -> Arrays:
    counts, mouths, shapes = Counter(clip.person for clip in clips), [], []
    for clip in clips:
        positions, wanted = paired(clip.take.lips, clip.phones, np.zeros(1))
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
