"""Diagonal Gaussian mixtures."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from streamauth.arrays import Array, Arrays
from streamauth.scoring.discriminant import coefficients, memberships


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

    def statistics(self, frames: Array, weights: Array) -> tuple[Array, Array]:
        """Per component, how many of these weighted frames it made, and the sum of their offsets, in spreads."""
        shares = memberships(frames, self.table) * weights[:, None]
        counts = shares.sum(0)
        return counts, (shares.T @ frames - counts[:, None] * self.means) / self.spreads
