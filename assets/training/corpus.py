"""The background people, split into those that models are fitted on and those kept for calibration."""

from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from streamauth.capture.recording import read_picture, read_sound
from streamauth.core.arrays import Array
from streamauth.core.errors import SettingsError
from streamauth.vision.aligner import Aligner
from streamauth.vision.augmentation import Head
from streamauth.vision.geometry import landmarks_of, pose_of

T = TypeVar("T")


class Split(NamedTuple, Generic[T]):
    fitted: list[T]
    held_out: list[T]


def _people(folder: Path) -> list[Path]:
    people = sorted(path for path in folder.glob("*") if path.is_dir())
    if not people:
        raise SettingsError(f"{folder} should hold one folder per person.")
    return people


class Speaker(NamedTuple):
    group: str
    """Speakers of one group were recorded alike, so they make the hardest strangers for each other."""
    sittings: list[list[Array]]
    """The recordings of each occasion."""

    @property
    def speech(self) -> Array:
        return np.concatenate([recording for sitting in self.sittings for recording in sitting])


def _speaker(group: str, person: Path) -> Speaker:
    sittings = [path for path in sorted(person.iterdir()) if path.is_dir()] or [person]
    return Speaker(group, [[read_sound(file) for file in sorted(sitting.iterdir())] for sitting in sittings])


def voices(background: Path) -> Split[Speaker]:
    """About a third of those who can be enrolled and then probed are held out."""
    speakers, held = [], []
    for group in ("voices", "voices-days", "voices-one-room"):
        for n, person in enumerate(_people(background / group)):
            speakers.append(speaker := _speaker(group, person))
            if group == "voices":
                held.append(len(speaker.sittings[0]) > 10 and n % 4 == 1)
            else:
                held.append(n % 3 == 1 and (len(speaker.sittings) > 1 or group == "voices-one-room"))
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


def photos(folder: Path) -> list[list[Array]]:
    """Each person's photos, from different days."""
    return [[read_picture(path) for path in sorted(person.iterdir())] for person in _people(folder)]


def _split(people: list[T], held: list[bool]) -> Split[T]:
    pairs = list(zip(people, held, strict=True))
    return Split([person for person, out in pairs if not out], [person for person, out in pairs if out])
