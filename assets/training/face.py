"""Fits the whole-face stream's network, projections and cohort, and the network that grades each tracked face."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from sklearn.utils.extmath import randomized_svd
from streamauth_assets.training.aligner import dressed, jittered
from streamauth_assets.training.face_network import fit_face_network
from streamauth_assets.training.learning import class_means, fit_perceptron
from streamauth_assets.training.looks import aged, reshaped, spliced
from streamauth_assets.training.optics import clutter, covered, filmed, shaken, spoiled
from streamauth_assets.training.variation import varied

from streamauth.core.arrays import Array, Arrays
from streamauth.core.assets import as_bytes
from streamauth.numerics.linear import with_bias
from streamauth.vision.aligner import FIRST_TRACKING_STEP, Aligner, Fit
from streamauth.vision.augmentation import STAGE, Head
from streamauth.vision.face import Face
from streamauth.vision.face_network import FaceNetwork, network_input
from streamauth.vision.faceprint import even_textures, faceprint
from streamauth.vision.geometry import eye_distance_px, moved, pose_of

Generator = np.random.Generator
Person = Sequence[Head]

_AXES = 200


def invented(people: Sequence[Person], rng: Generator) -> list[Head]:
    """A new person from parts of others, in as many expressions as all of them have."""
    several = [person for person in people if len(person) > 1]
    pool = several if several and rng.random() < 0.75 else people
    sources = [[h.mirrored() for h in pool[n]] if rng.random() < 0.5 else pool[n] for n in rng.choice(len(pool), 5)]
    reach, stretch = rng.uniform(0.3, 1.1), np.array([1, rng.normal(1, 0.055)])
    heads, seed = [], rng.integers(1 << 62)
    for a, b, c, d, e in zip(*sources, strict=False):
        own = np.random.default_rng(seed)  # The same build and lines in every expression.
        head = spliced(a, b, c, ((a.shape + b.shape + c.shape) / 3 + reach * (d.shape - e.shape)) * stretch)
        heads.append(reshaped(aged(head, own) if own.random() < 0.65 else head, own))
    return heads


def seen(aligner: Aligner, picture: Array, shape: Array, rng: Generator) -> Face:
    return Face(picture, Fit(aligner.descend(picture, jittered(shape, rng, 0.2), 2)[0]))


class Views(NamedTuple):
    """Many views of many people, as `Face.crop` and `Face.crop_landmarks` give them."""

    crops: Array
    landmarks: Array
    labels: Array


def views_of(people: Iterable[Person], count: int, aligner: Aligner, rng: Generator) -> Views:
    crops, landmarks = [], []
    for person in people:
        for n in range(count):
            # Dressed anew each time, or strangers in the same glasses would come out alike.
            head = person[n % len(person)]
            view = varied(dressed(head, rng) if rng.random() < 0.6 else head, rng, rng.uniform(0.8, 1.25))
            face = seen(aligner, spoiled(view.pixels, rng, rng.random() ** 3), view.shape_px, rng)
            crops.append(face.crop)
            landmarks.append(face.crop_landmarks)
    return Views(np.array(crops), np.array(landmarks), np.arange(len(crops)) // count)


def tightly_cut(views: Views, rng: Generator, share: float) -> None:
    """Let a `share` of the views end at the brows, cheeks or lips, as cropped pictures do."""
    for n in np.flatnonzero(rng.random(len(views.crops)) < share):
        top, bottom, left, right = rng.integers([5, 0, 12, 12], [30, 26, 31, 31]).tolist()
        inside = views.crops[n, top : 128 - bottom, left : 128 - right]
        views.crops[n] = cv2.copyMakeBorder(inside, top, bottom, left, right, cv2.BORDER_REPLICATE)


def _axes(rows: Array, labels: Array) -> Array:
    """Whiten the variation within people, then keep the directions in which people differ most."""
    means = class_means(rows, labels)
    within = rows - means[labels]
    variances, directions = np.linalg.eigh(within.T @ within / len(rows))
    whitening = directions / np.sqrt(variances + 0.3 * variances.mean())
    _, sizes, axes = randomized_svd(means @ whitening / np.sqrt(len(means)), _AXES, n_iter=3, random_state=0)
    return axes @ whitening.T * (sizes[:, None] ** 2 + 1) ** -0.1


def _elderly(people: Sequence[Person], rng: Generator) -> list[Head]:
    return [reshaped(aged(aged(invented(people, rng)[0], rng), rng), rng)]


def fit_projections(views: Views, layers: Arrays, people: Sequence[Person], aligner: Aligner, rng: Generator) -> Arrays:
    """The centre is made older than the background, since all who are far from it the same way would look alike."""
    network, old = FaceNetwork(layers), views_of((_elderly(people, rng) for _ in range(300)), 2, aligner, rng)

    def features(some: Views) -> Arrays:
        rows = [
            even_textures(c, points) | {"network": network.features(c)} for c, points in zip(*some[:2], strict=True)
        ]
        return {name: np.array([row[name] for row in rows]) for name in rows[0]}

    model, centres = dict(layers), features(old)
    for name, rows in features(views).items():
        axes = _axes(rows - rows.mean(0), views.labels)
        model[f"{name}_mean"] = 0.75 * centres[name].mean(0) + 0.25 * rows.mean(0)
        model[f"{name}_axes"] = as_bytes(with_bias(axes))
        model[f"{name}_scales"] = np.abs(axes).max(1).astype(np.float32)

    # The cohort holds what strangers can share with an enrolment: a studio's look, or the edges of a tight crop.
    cohort = [views_of([person], 3, aligner, rng) for person in (*people, *(invented(people, rng) for _ in range(276)))]
    for some in cohort[::4]:
        tightly_cut(some, rng, 1)
    network = FaceNetwork(model)
    prints = [[network.joined(c, faceprint(c, p, model)) for c, p in zip(*some[:2], strict=True)] for some in cohort]
    return model | {"cohort": as_bytes(np.mean(prints, axis=1))}


def fit_face(people: Sequence[Person], aligner: Aligner, rng: Generator, invent: int = 5500) -> Arrays:
    real = views_of(people, 36, aligner, rng)
    made_up = views_of((invented(people, rng) for _ in range(invent)), 10, aligner, rng)
    views = Views(*map(np.concatenate, zip(real, made_up._replace(labels=made_up.labels + len(people)), strict=True)))
    tightly_cut(views, rng, 0.06)
    layers = fit_face_network(np.array([network_input(crop) for crop in views.crops]), views.labels, rng)
    return fit_projections(views, layers, people, aligner, rng)


def _no_face(head: Head, rng: Generator) -> Array:
    """Clutter, or the hair, ear or collar beside a face, or a face upside down."""
    if rng.random() < 0.5:
        return clutter(rng, STAGE.size_px, STAGE.size_px)
    move: Array = cv2.getRotationMatrix2D((104, 104), rng.uniform(60, 300), rng.uniform(0.5, 2.5))
    move[:, 2] += rng.normal(0, 45, 2)
    return cv2.warpAffine(head.pixels, move, head.pixels.shape, borderMode=cv2.BORDER_REFLECT)


def fit_quality(people: Sequence[Person], aligner: Aligner, face: Arrays, rng: Generator, views: int = 16000) -> Arrays:
    """Presence is whether the landmarks found the face. Quality is how like the unspoiled view the print stays."""
    inputs, targets = [], []
    for n in range(views):
        person = people[int(rng.integers(len(people)))] if n % 3 == 0 else invented(people, rng)
        view = varied(dressed(person[int(rng.integers(len(person)))], rng), rng, 1.15)
        clear = Face(view.pixels, Fit(view.shape_px))
        reference = faceprint(clear.crop, clear.crop_landmarks, face)
        start = moved(aligner.mean_shape, pose_of(view.shape_px))
        for harshness, harm in ((rng.random() ** 3, None), (rng.random(), None), (rng.random(), (covered, shaken))):
            picture = filmed(harm[n % 2](view.pixels, rng) if harm else view.pixels, rng, harshness)
            shape, features, _ = aligner.descend(picture, jittered(start, rng, rng.choice([0.3, 0.3, 0.3, 1.6])), 1)
            error = np.linalg.norm(shape - view.shape_px, axis=1)[:10].mean() / eye_distance_px(clear.pose)
            found = Face(picture, Fit(shape))
            likeness = float(faceprint(found.crop, found.crop_landmarks, face) @ reference)
            inputs.append(features[0])
            targets.append((np.clip((0.32 - error) / 0.16, 0, 1) * np.clip(likeness / 0.15, 0, 1), max(likeness, 0)))
        first_step = rng.choice([0, FIRST_TRACKING_STEP])
        shape = aligner.descend(picture := filmed(_no_face(view, rng), rng, rng.random()), start, first_step)[0]
        inputs.append(aligner.descend(picture, shape, FIRST_TRACKING_STEP)[1][0])
        targets.append((0, 0))
    return fit_perceptron("judge", np.array(inputs), np.array(targets), (64, 32), 6000, logistic=True, dropout=0.15)
