"""Fits the whole-face projection, its cohort, and the judge that grades each tracked face."""

from collections.abc import Sequence

import cv2
import numpy as np

from streamauth.arrays import Array, Arrays, unit
from streamauth.assets import as_bytes
from streamauth.features.aligner import FIRST_TRACKING_STEP, Aligner, Fit
from streamauth.features.face import Face
from streamauth.features.faceprint import faceprints, textures
from streamauth.features.geometry import eye_distance_px, moved, pose_of
from streamauth.features.linear import with_bias
from streamauth.fitting.aligner import dressed, jittered
from streamauth.fitting.learning import class_means, fit_perceptron
from streamauth.simulation.faces import STAGE, Head, spliced, varied
from streamauth.simulation.optics import clutter, covered, filmed, shaken, spoiled

Generator = np.random.Generator
Person = Sequence[Head]

_AXES = 300


def invented(people: Sequence[Person], rng: Generator) -> list[Head]:
    """A new person from parts of others, in as many expressions as all of them have."""
    several = [person for person in people if len(person) > 1]
    pool = several if several and rng.random() < 0.75 else people
    sources = [[h.mirrored() for h in pool[n]] if rng.random() < 0.5 else pool[n] for n in rng.choice(len(pool), 5)]
    reach, stretch = rng.uniform(0.3, 1.1), np.array([1, rng.normal(1, 0.055)])
    return [
        spliced(a, b, c, ((a.shape + b.shape + c.shape) / 3 + reach * (d.shape - e.shape)) * stretch)
        for a, b, c, d, e in zip(*sources, strict=False)
    ]


def seen(aligner: Aligner, picture: Array, shape: Array, rng: Generator) -> Face:
    return Face(picture, Fit(aligner.descend(picture, jittered(shape, rng, 0.2), 2)[0]))


def _axes(rows: Array, labels: Array) -> Array:
    """Whiten the variation within people, then keep the directions in which people differ most."""
    means = class_means(rows, labels)
    within = rows - means[labels]
    variances, directions = np.linalg.eigh(within.T @ within / len(rows))
    whitening = directions / np.sqrt(variances + 0.3 * variances.mean())
    _, sizes, axes = np.linalg.svd(means @ whitening / np.sqrt(len(means)), full_matrices=False)
    return axes[:_AXES] @ whitening.T * (sizes[:_AXES, None] ** 2 + 1) ** -0.35


def fit_face(people: Sequence[Person], aligner: Aligner, rng: Generator, invent: int = 2400) -> Arrays:
    everyone = [*people, *(invented(people, rng) for _ in range(invent))]
    faces, labels = [], []
    for label, person in enumerate(everyone):
        for n in range(80 if label < len(people) else 22):
            # Dressed anew each time, or strangers in the same glasses would come out alike.
            head = dressed(person[n % len(person)], rng)
            view = varied(head.mirrored() if rng.random() < 0.25 else head, rng)
            face = seen(aligner, spoiled(view.pixels, rng, rng.random() ** 2), view.shape_px, rng)
            faces.append(textures(face.crop, face.crop_landmarks))
            labels.append(label)
    model = {}
    for name in faces[0]:
        rows = np.array([face[name] for face in faces])
        model[f"{name}_mean"] = rows.mean(0)
        axes = _axes(rows - rows.mean(0), np.array(labels))
        model[f"{name}_axes"] = as_bytes(with_bias(axes))
        model[f"{name}_scales"] = np.abs(axes).max(1).astype(np.float32)

    def template(person: Person) -> Array:
        head = dressed(person[0], rng)
        views = [varied(side, rng, 0.6) for side in (head, head.mirrored())]
        faces = [seen(aligner, filmed(view.pixels, rng, 0.4 * rng.random()), view.shape_px, rng) for view in views]
        return np.mean([faceprints(face.crop, face.crop_landmarks, model)[0] for face in faces], axis=0)

    cohort = [*people, *(invented(people, rng) for _ in range(400 - len(people)))]
    return model | {"cohort": as_bytes(np.array([template(person) for person in cohort]))}


def _no_face(head: Head, rng: Generator) -> Array:
    """Clutter, or the hair, ear or collar beside a face, or a face upside down."""
    if rng.random() < 0.5:
        return clutter(rng, STAGE.size_px, STAGE.size_px)
    move: Array = cv2.getRotationMatrix2D((104, 104), rng.uniform(60, 300), rng.uniform(0.5, 2.5))
    move[:, 2] += rng.normal(0, 45, 2)
    return cv2.warpAffine(head.pixels, move, head.pixels.shape, borderMode=cv2.BORDER_REFLECT)


def fit_judge(people: Sequence[Person], aligner: Aligner, face: Arrays, rng: Generator, views: int = 16000) -> Arrays:
    """Presence is whether the landmarks found the face. Quality is how like the unspoiled view the print stays."""
    inputs, targets = [], []
    for n in range(views):
        person = people[int(rng.integers(len(people)))] if n % 3 == 0 else invented(people, rng)
        view = varied(dressed(person[int(rng.integers(len(person)))], rng), rng, 1.15)
        clear = Face(view.pixels, Fit(view.shape_px))
        reference = faceprints(clear.crop, clear.crop_landmarks, face)[0]
        start = moved(aligner.mean_shape, pose_of(view.shape_px))
        for harshness, harm in ((rng.random() ** 3, None), (rng.random(), None), (rng.random(), (covered, shaken))):
            picture = filmed(harm[n % 2](view.pixels, rng) if harm else view.pixels, rng, harshness)
            shape, features, _ = aligner.descend(picture, jittered(start, rng, rng.choice([0.3, 0.3, 0.3, 1.6])), 1)
            error = np.linalg.norm(shape - view.shape_px, axis=1)[:10].mean() / eye_distance_px(clear.pose)
            found = Face(picture, Fit(shape))
            likeness = float(unit(faceprints(found.crop, found.crop_landmarks, face)[0]) @ reference)
            inputs.append(features[0])
            targets.append((np.clip((0.32 - error) / 0.16, 0, 1) * np.clip(likeness / 0.15, 0, 1), max(likeness, 0)))
        first_step = rng.choice([0, FIRST_TRACKING_STEP])
        shape = aligner.descend(picture := filmed(_no_face(view, rng), rng, rng.random()), start, first_step)[0]
        inputs.append(aligner.descend(picture, shape, FIRST_TRACKING_STEP)[1][0])
        targets.append((0, 0))
    return fit_perceptron("judge", np.array(inputs), np.array(targets), (64, 32), 6000, logistic=True, dropout=0.15)
