"""Diagonal Gaussian mixtures."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from streamauth.core.arrays import Array, Arrays
from streamauth.scoring.discriminant import coefficients


@dataclass(frozen=True)
class Mixture:
    weights: Array
    means: Array
    variances: Array

    @classmethod
    def of(cls, arrays: Arrays, prefix: str = "") -> "Mixture":
        return cls(*(arrays[prefix + name].astype(np.float32) for name in ("weights", "means", "variances")))

    def arrays(self) -> Arrays:
        return {"weights": self.weights, "means": self.means, "variances": self.variances}

    @cached_property
    def table(self) -> Array:
        return coefficients(self.weights, self.means, self.variances)

    @cached_property
    def spreads(self) -> Array:
        return np.sqrt(self.variances)

    def offsets(self, frames: Array, shares: Array) -> Array:
        """Per component, the sum of the frames' offsets from its mean, in spreads, weighed by `shares` (n, k)."""
        return (shares.T @ frames - shares.sum(0)[:, None] * self.means) / self.spreads
