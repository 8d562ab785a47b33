"""The two spaces in which voices are compared: shifts of a background mixture's means, and a network's embeddings."""

from functools import cached_property

import numpy as np

from streamauth.arrays import Array, Arrays, unit
from streamauth.assets import model
from streamauth.features.linear import Network
from streamauth.features.voiceprint import FRAME_S, SIZE, STRIDE, SpeechWindows, embeddings, middle_vectors
from streamauth.models.mixture import Mixture
from streamauth.streams.base import Frames

# A frame holds four cepstral vectors, their weights, and an embedding.
VECTORS, WEIGHTS = slice(0, STRIDE * SIZE), slice(STRIDE * SIZE, STRIDE * SIZE + STRIDE)
EMBEDDING = slice(WEIGHTS.stop, None)
SPACES = ("shifts", "embedding")
_RELEVANCE = 8.0


class VoiceSpace:
    def __init__(self, background: Arrays) -> None:
        self.background = background
        self.mixture = Mixture.of(background)
        self._network = Network(model("voice-network"), "layer")
        self.offset_scales = (self.mixture.weights * len(self.mixture.weights)) ** -0.25
        """Per component, the weight of a frame's offset from it. Rare sounds count for a little more."""

    def frames(self, windows: Array, quality: Array) -> Frames:
        weights = np.sqrt(quality)
        weights /= weights.sum(1, keepdims=True)
        vectors = middle_vectors(windows, self.background).reshape(len(windows), STRIDE * SIZE)
        features = np.concatenate((vectors, weights, embeddings(windows, self._network)), axis=1)
        return Frames(features, quality.sum(1) / STRIDE, FRAME_S)

    def position(self, log_bands: Array, quality: Array) -> Arrays | None:
        """Where some speech lies in each space, and the mean `offsets` of its frames from the background."""
        windows, quality = SpeechWindows()(log_bands, quality)
        if len(windows) < 5:
            return None
        features, grades, _ = self.frames(windows, quality)
        weights = (features[:, WEIGHTS] * np.sqrt(grades / grades.mean())[:, None] * STRIDE).ravel()
        counts, offsets = self.mixture.statistics(features[:, VECTORS].reshape(-1, SIZE), weights)
        return {
            "shifts": (offsets * (np.sqrt(self.mixture.weights) / (counts + _RELEVANCE))[:, None]).ravel(),
            "offsets": (offsets * self.offset_scales[:, None]).ravel() / counts.sum(),
            "embedding": grades @ features[:, EMBEDDING] / grades.sum(),
        }

    def centred(self, position: Arrays) -> Arrays:
        return {space: unit(position[space] - self.background[f"mean_{space}"]) for space in SPACES}

    @cached_property
    def cohort(self) -> Arrays:
        return {space: unit(self.background[f"cohort_{space}"].astype(np.float32)) for space in SPACES}

    def directions(self, centred: Arrays) -> Arrays:
        """Rows of centred positions to directions along which the cohort has a standard deviation of 1.

        The ways in which one voice varies with the words, room and microphone are damped first.
        """
        nuisance = unit(self.background["nuisance"].astype(np.float32))
        damped = {
            "shifts": centred["shifts"] - (centred["shifts"] @ nuisance.T * self.background["damping"]) @ nuisance,
            "embedding": centred["embedding"] @ self.background["embedding_precision"],
        }
        # The closest is left out, since for a member of the cohort it is that member.
        return {
            space: rows / np.sort(rows @ self.cohort[space].T, axis=1)[:, :-1].std(1, keepdims=True)
            for space, rows in damped.items()
        }
