"""Chooses the mouth's DCT coefficients, and fits their background mixture."""

from collections.abc import Sequence

import numpy as np
from streamauth_assets.training.aligner import dressed
from streamauth_assets.training.face import Person, seen
from streamauth_assets.training.learning import fit_mixture
from streamauth_assets.training.optics import spoiled
from streamauth_assets.training.variation import varied

from streamauth.core.arrays import Arrays
from streamauth.vision.aligner import Aligner
from streamauth.vision.mouth import COEFFICIENTS, mouth_transform


def fit_mouth(people: Sequence[Person], aligner: Aligner, rng: np.random.Generator) -> Arrays:
    heads = [side for person in people for head in person for side in (head, head.mirrored())]
    views = (varied(dressed(head, rng), rng) for head in heads * 12)
    faces = (seen(aligner, spoiled(view.pixels, rng, rng.random() ** 2), view.shape_px, rng) for view in views)
    transforms = np.array([mouth_transform(face.mouth) for face in faces])
    chosen = np.argsort((transforms**2).mean(0))[::-1][:COEFFICIENTS]
    scales = transforms[:, chosen].std(0)
    return fit_mixture(transforms[:, chosen] / scales, 4).arrays() | {"chosen": chosen, "scales": scales}
