"""Trains the small time-delay network of `streamauth.features.voiceprint` to tell background voices apart."""

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from streamauth.arrays import Arrays
from streamauth.features.linear import with_bias
from streamauth.features.spectrum import BANDS
from streamauth.features.voiceprint import CONTEXT, LAYER_SPANS, MIDDLE, STRIDE, network_inputs
from streamauth.fitting.learning import train
from streamauth.fitting.sounds import SpeechMixer, grades

_WIDTHS = (BANDS + 1, 192, 192, 192, 576)
_SIZE, _BATCH, _WINDOWS = 160, 96, 32


class _Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        inputs = [width * span for width, (span, _) in zip(_WIDTHS, LAYER_SPANS, strict=False)]
        self.layers = nn.ModuleList(nn.Linear(a, b, bias=False) for a, b in zip(inputs, _WIDTHS[1:], strict=True))
        self.norms = nn.ModuleList(nn.BatchNorm1d(width) for width in _WIDTHS[1:])
        self.last, self.last_norm = nn.Linear(_WIDTHS[-1], _SIZE, bias=False), nn.BatchNorm1d(_SIZE, affine=False)

    def forward(self, values: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        for (span, step), layer, norm in zip(LAYER_SPANS, self.layers, self.norms, strict=True):
            last = values.shape[1] - span
            values = layer(torch.cat([values[:, n : n + last + 1 : step] for n in range(span)], 2))
            values = norm(values.flatten(0, 1)).relu().view(values.shape)
        pooled = (weights[:, None] @ values)[:, 0]
        return self.last_norm(self.last(functional.dropout(pooled, 0.1, self.training)).float())

    @torch.no_grad()
    def tables(self) -> Arrays:
        """Each layer with its normalisation folded in."""
        tables = {}
        for n, (layer, norm) in enumerate(zip([*self.layers, self.last], [*self.norms, self.last_norm], strict=True)):
            gain = (norm.weight if norm.affine else 1) / (norm.running_var + norm.eps).sqrt()
            bias = (norm.bias if norm.affine else 0) - gain * norm.running_mean
            tables[f"layer{n}"] = with_bias((gain[:, None] * layer.weight).numpy(), bias.numpy())
        return tables


def fit_voice_network(mixer: SpeechMixer, rng: np.random.Generator, steps: int = 12_000) -> Arrays:
    """Classify 1.4 s pieces by their mean embedding, with an additive margin on the cosine."""
    torch.manual_seed(0)
    network = _Network()
    centres = nn.Parameter(torch.randn(len(mixer.lengths), _SIZE) * 0.05)
    frames = CONTEXT + STRIDE * (_WINDOWS - 1)

    def loss(progress: float) -> torch.Tensor:
        voices = mixer.voices(_BATCH)
        drawn = [mixer.draw(voice, frames, noisy=rng.random() < 0.55, tilt=0.9) for voice in voices]
        speech, hiss = (np.array(part, np.float32) for part in zip(*drawn, strict=True))
        heard, clarity = grades(speech, hiss)
        weights = (heard * clarity)[:, MIDDLE.start :][:, : STRIDE * _WINDOWS].reshape(_BATCH, _WINDOWS, -1).sum(2)
        weights = torch.from_numpy((weights + 1e-3) / (weights + 1e-3).sum(1, keepdims=True))
        with torch.autocast("cpu", torch.bfloat16):
            embedded = network(torch.from_numpy(network_inputs(np.log(speech + hiss))), weights)
        cosines = functional.normalize(embedded) @ functional.normalize(centres).T
        labels = torch.from_numpy(voices)
        margin = 0.2 * min(1, 3 * progress) * functional.one_hot(labels, len(centres))
        return functional.cross_entropy(24 * (cosines - margin), labels)

    train([*network.parameters(), centres], loss, steps, decay=0.15)
    return network.tables()
