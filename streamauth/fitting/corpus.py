"""The background people, split into those that models are fitted on and those kept for calibration."""

from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from streamauth.arrays import Array
from streamauth.capture.recording import read_picture, read_sound
from streamauth.errors import SettingsError
from streamauth.features.aligner import Aligner
from streamauth.features.geometry import landmarks_of, pose_of
from streamauth.simulation.faces import Head

T = TypeVar("T")


class Split(NamedTuple, Generic[T]):
    fitted: list[T]
    held_out: list[T]


def _people(folder: Path) -> list[Path]:
    people = sorted(path for path in folder.glob("*") if path.is_dir())
    if not people:
        raise SettingsError(f"{folder} should hold one folder per person.")
    return people


def voices(background: Path) -> Split[list[Array]]:
    """Each speaker's recordings. A quarter of those with many are held out, and a tenth of the rest."""
    speakers = [[read_sound(file) for file in sorted(person.iterdir())] for person in _people(background / "voices")]
    held = [n % (4 if len(recordings) > 10 else 10) == 1 for n, recordings in enumerate(speakers)]
    return _split(speakers, held)


def outline(person: Path) -> Array:
    return np.loadtxt(person / "neutral.txt")


def faces(background: Path, aligner: Aligner | None = None) -> Split[list[Head]]:
    """Each person's outlined photo and, given an aligner, their others. A third of those with several are held out."""
    people, held = [], []
    for n, person in enumerate(_people(background / "faces")):
        shape = landmarks_of(outline(person))
        others = sorted(set(person.glob("*.jpg")) - {person / "neutral.jpg"})
        people.append([Head.staged(read_picture(person / "neutral.jpg"), shape)])
        held.append(bool(others) and n % 3 == 2)
        for picture in map(read_picture, others if aligner else []):
            assert aligner
            people[-1].append(Head.staged(picture, aligner.locate(picture, pose_of(shape))))
    return _split(people, held)


def _split(people: list[T], held: list[bool]) -> Split[T]:
    pairs = list(zip(people, held, strict=True))
    return Split([person for person, out in pairs if not out], [person for person, out in pairs if out])
