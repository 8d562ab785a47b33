"""Trains the small network of `streamauth.audio.voiceprint` to tell background voices apart in any room."""

import numpy as np
import torch
from streamauth_assets.training.learning import Convolutions, folded, head, train
from streamauth_assets.training.sounds import SpeechMixer, grades
from torch import nn
from torch.nn import functional

from streamauth.audio.spectrum import BANDS
from streamauth.audio.voiceprint import CONTEXT, CONTEXT_BEFORE, LAYERS, STRIDE, new_channel, without_channel
from streamauth.core.arrays import Array, Arrays

_SIZE, _BATCH, _WINDOWS = 192, 64, 32
_FRAMES = CONTEXT + STRIDE * (_WINDOWS - 1)


def _graded(mixer: SpeechMixer, voice: int, frames: int, noisy: bool) -> tuple[Array, Array]:
    speech, hiss = mixer.draw(voice, frames, noisy, tilt=0.8)
    heard, clarity = grades(speech, hiss)
    return np.log(speech + hiss), heard * clarity


def fit_voice_network(mixer: SpeechMixer, rng: np.random.Generator, steps: int = 14_000) -> Arrays:
    """Classify pieces of 1.5 s by their mean embedding. Up to two seconds before each have shown the channel."""
    torch.manual_seed(0)
    spoken = np.vstack([bands[q > 0] for bands, q in (_graded(mixer, v, 400, False) for v in mixer.voices(500))])
    usual = spoken.mean(0, float) - spoken.mean(dtype=float)

    def draw() -> tuple[Array, Array, Array]:
        voices, inputs, shares = mixer.voices(_BATCH), [], []
        for voice in voices:
            log_bands, quality = _graded(mixer, voice, _FRAMES + int(rng.integers(200)), rng.random() < 0.4)
            inputs.append(without_channel(log_bands, quality, new_channel(usual))[-_FRAMES:])
            if rng.random() < 0.25:  # No few bands may decide.
                inputs[-1][:, rng.integers(BANDS) :][:, : rng.integers(2, 9), 0] = 0
            shares.append(quality[CONTEXT_BEFORE - _FRAMES :][: STRIDE * _WINDOWS].reshape(-1, STRIDE).sum(1) + 1e-4)
        return np.array(inputs), np.array([share / share.sum() for share in shares]), voices

    network, last = Convolutions(2, LAYERS), head(LAYERS[-1].channels, _SIZE, 0.1)
    centres = nn.Parameter(torch.randn(len(mixer.lengths), _SIZE) * 0.05)

    def loss(progress: float) -> torch.Tensor:
        """With an additive margin on the cosine."""
        inputs, shares, labels = map(torch.from_numpy, draw())
        embedded = last((shares[:, None] @ network(inputs)[:, :, 0])[:, 0])
        cosines = functional.normalize(embedded) @ functional.normalize(centres).T
        margin = 0.2 * min(1, 3 * progress) * functional.one_hot(labels, len(centres))
        return functional.cross_entropy(24 * (cosines - margin), labels)

    train([*network.parameters(), *last.parameters(), centres], loss, steps, decay=0.15)
    return network.tables() | {f"layer{len(LAYERS)}": folded(last[1].weight, last[2]), "usual": usual}
