"""One person's Gaussian mixture, with its own maximum likelihood linear transform (MLLT) if wanted."""

import numpy as np

from streamauth.core.arrays import Array, Arrays
from streamauth.scoring.discriminant import memberships
from streamauth.scoring.mixture import Mixture


def mllt(counts: Array, covariances: Array, rounds: int = 12) -> Array:
    """The transform T under which diagonal components lose the least likelihood against full `covariances` (k, d, d).

    Rows are updated in closed form, one at a time, where the paper descends the gradient. The determinant is
    scaled to 1: equation 1 leaves it out, so scores under different people's transforms would not compare otherwise.
    """
    size = covariances.shape[1]
    transform = np.eye(size)
    for _ in range(rounds):
        for row in range(size):
            variances = covariances @ transform[row] @ transform[row]
            scatter = np.tensordot(counts / variances, covariances, 1)
            cofactors = np.linalg.inv(transform)[:, row]
            direction = np.linalg.solve(scatter, cofactors)
            transform[row] = direction * np.sqrt(counts.sum() / (direction @ cofactors))
    return transform / np.exp(np.linalg.slogdet(transform)[1] / size)


def personal_mixture(background: Mixture, frames: Array, relevance: float, transformed: bool) -> Arrays:
    """Adapt the background's weights, means and covariances to `frames`, as if it had `relevance` frames of each.

    The means and variances come back in the space of ``transform``, which is the identity unless `transformed`.
    """
    shares = memberships(frames, background.table).astype(float)
    counts = shares.sum(0) + relevance
    means = (shares.T @ frames + relevance * background.means) / counts[:, None]
    covariances = np.empty((*means.shape, means.shape[1]))
    for k, mean in enumerate(means):
        moved = background.means[k] - mean
        prior = np.diag(background.variances[k]) + np.outer(moved, moved)
        covariances[k] = ((frames - mean).T * shares[:, k] @ (frames - mean) + relevance * prior) / counts[k]
    transform = mllt(counts, covariances) if transformed else np.eye(means.shape[1])
    weights = shares.sum(0) + relevance * len(counts) * background.weights
    variances = np.einsum("ij,kjl,il->ki", transform, covariances, transform)
    return Mixture(weights / weights.sum(), means @ transform.T, variances).arrays() | {"transform": transform}
