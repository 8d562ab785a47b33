"""Scores frames with each person's own mixture against a background one."""

from collections.abc import Sequence

import numpy as np

from streamauth.core.arrays import Array, Arrays
from streamauth.scoring.discriminant import best_component
from streamauth.scoring.mixture import Mixture
from streamauth.streams.base import Scorer

_NO_TRANSFORMS = np.empty((0, 0, 0), np.float32)


def mixture_scorer(background: Mixture, templates: Sequence[Arrays]) -> Scorer:
    """Equation 1 under each `personal_mixture`, less equation 1 under the background."""
    mixtures = [Mixture.of(template) for template in templates]
    tables = np.array([mixture.table for mixture in mixtures])
    transforms = np.array([template["transform"] for template in templates], np.float32)
    # The recent frames' mixture has full covariance once transformed, so equation 4 is the same in either space.
    means = np.linalg.solve(transforms, np.array([mixture.means.T for mixture in mixtures])).transpose(0, 2, 1)
    alphas = np.array([mixture.weights * np.exp(np.log(mixture.variances).mean(1)) for mixture in mixtures])
    if (transforms == np.eye(transforms.shape[1])).all():
        transforms = _NO_TRANSFORMS

    def score(features: Array) -> Array:
        anyone = best_component(features, background.table[None], _NO_TRANSFORMS)
        return best_component(features, tables, transforms) - anyone

    return Scorer(score, means, float(background.variances.mean()), alphas / alphas.sum(1, keepdims=True))
