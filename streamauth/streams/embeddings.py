"""Gaussian mixtures of unit vectors, for streams whose frames are embeddings."""

import numpy as np

from streamauth.core.arrays import Array, unit
from streamauth.numerics.linear import Layer, with_bias
from streamauth.streams.base import Scorer


def sphere_mixture(vectors: Array, weights: Array, components: int = 6) -> Array:
    """(components, d) unit means for a person's views, each drawn towards the mean of them all."""
    overall = unit(weights @ vectors)
    means = overall[None]
    for _ in range(components):  # Seed each on the view that those before it explain worst.
        means = np.vstack([means, vectors[np.argmax(weights * (1 - (vectors @ means.T).max(1)))]])
    means = means[1:]
    for _ in range(5):
        members = (vectors @ means.T).argmax(1) == np.arange(components)[:, None]
        means = unit(members * weights @ vectors + 1e-3 * overall)
    return unit(overall + 0.7 * means).astype(np.float32)


def sphere_scorer(means: Array, offsets: Array | float = 0.0, cohort: Array | None = None) -> Scorer:
    """Equation 1 for mixtures (people, k, d) of unit vectors with one shared variance: the best cosine."""
    people, components, size = means.shape
    own = Layer(with_bias(means.swapaxes(0, 1).reshape(-1, size), np.ravel(np.transpose(offsets))), np.int8)
    others = Layer(with_bias(np.empty((0, size)) if cohort is None else cohort))

    def score(features: Array) -> Array:
        features = np.ascontiguousarray(features, np.float32)
        best = own(features).reshape(len(features), components, people).max(1)
        return np.concatenate((best, others(features)), axis=1)

    return Scorer(score, cohort=len(others.weights))
