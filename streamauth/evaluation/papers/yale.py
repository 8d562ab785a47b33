"""The MIA paper's Table 1: leave-one-out identification on the Yale faces."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from streamauth.capture.recording import read_picture
from streamauth.core.arrays import Array, unit
from streamauth.core.errors import SettingsError
from streamauth.evaluation.papers.table import Table
from streamauth.evaluation.runner import Report
from streamauth.streams.papers.mutual_face import face_lines, mutual_face, two_part_scores, without_lighting
from streamauth.vision.geometry import grey

Method = Callable[[Array, Array], Array]
"""Pictures and their subjects to the subject that each is taken for when it is left out."""

_LIGHTING = ("centerlight", "leftlight", "rightlight")
_CROP = (12 / 116, 110 / 116), (12 / 98, 86 / 98)  # Brow to chin, as shares of the aligned pictures.
# As published, each of these is the same file as its subject's "normal".
_DUPLICATES = {*(f"subject{n:02}.noglasses" for n in (2, 3, 6, 7, 9, 12, 14)), "subject08.glasses", "subject04.sad"}


def _by_template(make: Callable[[Array], Array], pictures: Array, subjects: Array) -> Array:
    lines = np.array([face_lines(picture) for picture in pictures])
    scores = two_part_scores(lines, np.array([face_lines(make(pictures[subjects == s])) for s in np.unique(subjects)]))
    for n, subject in enumerate(subjects):
        others = (subjects == subject) & (np.arange(len(subjects)) != n)
        scores[n, subject] = two_part_scores(lines[n : n + 1], face_lines(make(pictures[others]))[None]).item()
    return scores.argmax(1)


def _by_subspace(fisher: bool, pictures: Array, subjects: Array) -> Array:
    """The nearest picture, among 30 eigenfaces or among Fisherfaces."""
    flat = pictures.reshape(len(pictures), -1)
    rows = flat @ np.linalg.svd(flat, full_matrices=False)[2].T  # A rotation that only saves time.
    classes, guesses = subjects.max() + 1, []
    for n in range(len(rows)):
        known, labels = np.delete(rows, n, 0), np.delete(subjects, n)
        centred = known - known.mean(0)
        # Fisherfaces usually keep all but `classes` axes, which the repeated pictures would make singular.
        axes = np.linalg.svd(centred, full_matrices=False)[2][: len(known) // 3 if fisher else 30].T
        if fisher:
            points = centred @ axes
            means = np.array([points[labels == label].mean(0) for label in range(classes)])
            variances, directions = np.linalg.eigh(np.cov((points - means[labels]).T))
            whitening = directions / np.sqrt(np.maximum(variances, 1e-9))
            axes = axes @ whitening @ np.linalg.svd(means @ whitening)[2][: classes - 1].T
        guesses.append(labels[np.linalg.norm((known - rows[n]) @ axes, axis=1).argmin()])
    return np.array(guesses)


def _mean_face(pictures: Array) -> Array:
    return unit(pictures.reshape(len(pictures), -1)).mean(0).reshape(pictures.shape[1:])


_METHODS: list[tuple[str, bool, Method, str]] = [
    ("Mutual face, no ridge", False, partial(_by_template, partial(mutual_face, ridge=0)), ""),
    ("Mutual face, ridge", False, partial(_by_template, mutual_face), "7.4% (2.2%)"),
    ("Mean face", False, partial(_by_template, _mean_face), ""),
    ("Eigenfaces", False, partial(_by_subspace, False), "24.4%"),
    ("Fisherfaces", False, partial(_by_subspace, True), "7.7%"),
    ("Mutual face, ridge, filtered", True, partial(_by_template, mutual_face), ""),
    ("Mean face, filtered", True, partial(_by_template, _mean_face), ""),
]


def yale_table(folder: Path, report: Report) -> Table:
    """`folder` holds aligned pictures of one size, named like ``subject01.leftlight.png``."""
    paths = sorted(folder.glob("subject*.*"))
    whole = [grey(read_picture(path)).astype(float) for path in paths]
    subjects = np.unique([path.name.split(".")[0] for path in paths], return_inverse=True)[1]
    if len({picture.shape for picture in whole}) != 1 or subjects.max() < 1 or np.bincount(subjects).min() < 4:
        raise SettingsError(f"{folder} should hold pictures of one size, four or more each of several subjects.")
    crop = tuple(slice(round(a * size), round(b * size)) for (a, b), size in zip(_CROP, whole[0].shape, strict=True))
    plain, filtered = np.array([p[crop] for p in whole]), np.array([without_lighting(p)[crop] for p in whole])
    is_lighting = np.array([path.name.split(".")[1] in _LIGHTING for path in paths])
    is_first = np.array([path.stem not in _DUPLICATES for path in paths])

    def errors(wrong: Array) -> str:
        return f"{wrong.sum()}/{len(wrong)} ({wrong.sum() / max(len(wrong), 1):.1%})"

    rows = []
    for name, is_filtered, method, published in _METHODS:
        pictures = filtered if is_filtered else plain
        wrong = method(pictures, subjects) != subjects
        wrong_once = method(pictures[is_first], subjects[is_first]) != subjects[is_first]
        rows.append((name, errors(wrong), errors(wrong[is_lighting]), errors(wrong_once), published))
        report("Yale", len(rows), len(_METHODS))
    header = ("Method", "Errors", "Lighting probes", "Without duplicates", "Paper (lighting)")
    return Table("Yale faces, leave-one-out", header, rows, "Filtered means gamma and a difference of Gaussians first.")
