"""The spaces in which voices are compared: shifts of a background mixture's means, and a network's embeddings.

In each, a person is a direction, and a frame's score is linear in that direction.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property

import numpy as np

from streamauth.audio.voiceprint import CEPSTRA, LAYERS, STRIDE, Spoken
from streamauth.core.arrays import Array, Arrays, unit
from streamauth.core.assets import as_bytes, model
from streamauth.core.jit import kernel
from streamauth.numerics.convolution import ConvolutionalNetwork
from streamauth.numerics.linear import Network, affine, with_bias
from streamauth.scoring.discriminant import memberships, shift_scores
from streamauth.scoring.mixture import Mixture

RESOLUTIONS = {"coarse": (20, 21), "fine": (36, 28)}
"""Per mixture, how many MFCCs and how many slopes it sees. Their errors differ, so together they beat either."""
_RELEVANCE = 8.0
_FAMILIAR_FRAMES, _NOVELTY_KEEP = 4.0, 0.99


class Space(ABC):
    def __init__(self, name: str, background: Arrays) -> None:
        self.name = name
        self.background = {key.removeprefix(f"{name}_"): v for key, v in background.items() if key.startswith(name)}

    @property
    @abstractmethod
    def width(self) -> int:
        """How many features a frame has here."""

    @abstractmethod
    def reader(self) -> Callable[[Spoken], Array]: ...

    @abstractmethod
    def position(self, spoken: Spoken) -> Array:
        """Where some speech lies."""

    @abstractmethod
    def pull(self, spoken: Spoken) -> Array:
        """The vector whose product with a direction is the mean score of these frames."""

    @abstractmethod
    def _damped(self, rows: Array) -> Array:
        """With less of the ways in which one voice varies with the words, room and microphone."""

    @abstractmethod
    def _scorer(self, directions: Array) -> Callable[[Array], Array]: ...

    def centred(self, positions: Array) -> Array:
        return unit(positions - self.background["mean"])

    @cached_property
    def cohort(self) -> Array:
        return unit(self.background["cohort"].astype(np.float32))

    def directions(self, centred: Array) -> Array:
        """Rows of `centred` positions to directions along which the cohort has a standard deviation of 1."""
        damped = self._damped(centred)
        # The closest is left out, since for a member of the cohort it is that member.
        return damped / np.sort(damped @ self.cohort.T, axis=1)[:, :-1].std(1, keepdims=True)

    def scorer(self, directions: Array, scales: Array) -> Callable[[Array], Array]:
        """For `quantised` directions. A background voice's frames then average 0, give or take 1."""
        score, scales = self._scorer(directions), (scales / self.background["size"]).astype(np.float32)
        centres = np.einsum("md,d->m", directions, self.background["mean_pull"])
        return lambda features: (score(features) - centres) * scales


def quantised(directions: Array) -> tuple[Array, Array]:
    """Rows as bytes, and their scales. Scoring is limited by how fast memory is read."""
    return as_bytes(directions), np.abs(directions).max(1) / 127


class EmbeddingSpace(Space):
    def __init__(self, background: Arrays) -> None:
        super().__init__("embedding", background)
        self._network = ConvolutionalNetwork(Network(model("voice-network"), "layer"), LAYERS)

    @property
    def width(self) -> int:
        return self._network.size

    def reader(self) -> Callable[[Spoken], Array]:
        return lambda spoken: self._network(spoken.stretch)[spoken.chosen]

    def position(self, spoken: Spoken) -> Array:
        return np.average(self.reader()(spoken), axis=0, weights=spoken.quality.mean(1))

    pull = position

    def _damped(self, rows: Array) -> Array:
        return rows @ self.background["precision"]

    def _scorer(self, directions: Array) -> Callable[[Array], Array]:
        table = with_bias(directions)
        return lambda features: affine(np.ascontiguousarray(features), table)


@kernel
def _by_novelty(cepstra: Array, quality: Array, rotation: Array, table: Array, counts: Array) -> Array:
    """Per frame, its STRIDE vectors and then their shares of each component.

    A share is weighed by quality, and down as its component fills up, so that one long vowel does not outweigh all
    other sounds. `counts` holds each component's recent frames, and last the recent weight after and before this,
    whose ratio keeps the mean weight at 1.
    """
    vectors = affine(cepstra, rotation)
    shares, size, count = memberships(vectors, table), len(rotation), len(table)
    out = np.zeros((len(quality), STRIDE * (size + count)), np.float32)
    for n in range(len(out)):
        weights = out[n, STRIDE * size :]
        for k in range(len(counts)):
            counts[k] *= _NOVELTY_KEEP
        for g in range(STRIDE):
            for d in range(size):
                out[n, g * size + d] = vectors[n * STRIDE + g, d]
            weight = quality[n, g] / quality[n].mean()
            for k in range(count):
                share = shares[n * STRIDE + g, k] * weight
                if share > 0:
                    weights[g * count + k] = share / (1 + (counts[k] + share / 2) / _FAMILIAR_FRAMES)
                    counts[k] += share
                    counts[-2] += weights[g * count + k]
        counts[-1] += STRIDE
        for k in range(len(weights)):
            weights[k] *= np.float32(counts[-1] / counts[-2] / STRIDE)
    return out


def columns(name: str) -> Array:
    """The part of a cepstral vector that a mixture sees."""
    static, slopes = RESOLUTIONS[name]
    return np.concatenate([np.arange(static), CEPSTRA + np.arange(slopes)])


class MixtureSpace(Space):
    def __init__(self, name: str, background: Arrays) -> None:
        super().__init__(name, background)
        self.mixture = Mixture.of(self.background)
        self._count, self._size = self.mixture.means.shape

    @property
    def width(self) -> int:
        return STRIDE * (self._size + self._count)

    def reader(self) -> Callable[[Spoken], Array]:
        counts, rotation = np.zeros(self._count + 2), self.background["rotation"]
        return lambda spoken: _by_novelty(spoken.cepstra, spoken.quality, rotation, self.mixture.table, counts)

    def _parts(self, features: Array) -> tuple[Array, Array]:
        vectors, shares = features[:, : STRIDE * self._size], features[:, STRIDE * self._size :]
        return vectors.reshape(len(features), STRIDE, -1).copy(), shares.reshape(len(features), STRIDE, -1).copy()

    def position(self, spoken: Spoken) -> Array:
        """The shifts of a mixture adapted to this speech."""
        vectors = affine(spoken.cepstra, self.background["rotation"])
        weights = spoken.quality.reshape(-1, 1) / spoken.quality.mean()
        shares = memberships(vectors, self.mixture.table) * weights
        scales = np.sqrt(self.mixture.weights) / (shares.sum(0) + _RELEVANCE)
        return (self.mixture.offsets(vectors, shares) * scales[:, None]).ravel()

    def pull(self, spoken: Spoken) -> Array:
        vectors, shares = self._parts(self.reader()(spoken))
        shares *= spoken.quality.mean(1)[:, None, None] / spoken.quality.mean(1).sum()
        return self.mixture.offsets(vectors.reshape(-1, self._size), shares.reshape(-1, self._count)).ravel()

    def _damped(self, rows: Array) -> Array:
        nuisance = unit(self.background["nuisance"].astype(np.float32))
        return rows - rows @ nuisance.T @ nuisance

    def _scorer(self, directions: Array) -> Callable[[Array], Array]:
        shifts = np.ascontiguousarray(directions.reshape(len(directions), self._count, -1).transpose(1, 2, 0))
        return lambda features: shift_scores(*self._parts(features), self.mixture.means, self.mixture.spreads, shifts)
