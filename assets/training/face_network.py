"""Trains the small network of `streamauth.vision.face_network` to match two views of a made-up person."""

import numpy as np
import torch
from streamauth_assets.training.learning import Convolutions, folded, head, train
from torch import nn
from torch.nn import functional

from streamauth.core.arrays import Array, Arrays
from streamauth.vision.face_network import LAYERS

_PAIRS, _SIZE = 80, 128
_BANDS = (slice(0, 4), slice(3, 6), slice(5, 9))  # Eyes, nose and mouth. Each must tell people apart by itself.


def _disturbed(inputs: torch.Tensor, rng: np.random.Generator) -> torch.Tensor:
    """Mirrored, warped, shaded and patched anew, so that no view is ever seen twice."""
    count, _, rows, columns = inputs.shape

    def field(channels: int, size: int) -> torch.Tensor:
        return functional.interpolate(torch.randn(count, channels, size + 1, size), (rows, columns), mode="bilinear")

    moves = torch.eye(2, 3) + torch.randn(count, 2, 3) * torch.tensor([[0.035, 0.02, 0.02], [0.02, 0.025, 0.02]])
    moves[:, 0, 0] *= torch.randint(2, (count,)) * 2 - 1
    places = functional.affine_grid(moves, list(inputs.shape), False) + 0.012 * field(2, 5).permute(0, 2, 3, 1)
    out = functional.grid_sample(inputs, places, padding_mode="border", align_corners=False)
    out = out * (1 + 0.2 * field(1, 4)) + 0.4 * torch.rand(count, 1, 1, 1) * field(1, 12)
    for n, other in rng.integers(count, size=(count // 6, 2)):
        top, left, tall, wide = rng.integers([0, 0, 8, 8], [rows - 8, columns - 8, 30, 30])
        out[n, 0, top : top + tall, left : left + wide] = out[other, 0, top : top + tall, left : left + wide].flip(0)
    return out.permute(0, 2, 3, 1)


def fit_face_network(inputs: Array, labels: Array, rng: np.random.Generator, steps: int = 7000) -> Arrays:
    """On the `network_input` of views whose `labels` are in order. Each must pick out its partner in the batch."""
    torch.manual_seed(0)
    network, views = Convolutions(1, LAYERS), torch.from_numpy(inputs[:, None, ..., 0])
    heads = nn.ModuleList(head((band.stop - band.start) * 8 * LAYERS[-1].channels, _SIZE, 0.15) for band in _BANDS)
    counts, partners = np.bincount(labels), torch.arange(2 * _PAIRS).roll(_PAIRS)
    handicap = 9 * torch.eye(2 * _PAIRS) + 0.1 * functional.one_hot(partners)

    def loss(_: float) -> torch.Tensor:
        people = rng.choice(len(counts), _PAIRS, replace=False, p=counts / counts.sum())
        first = rng.integers(counts[people])
        second = (first + rng.integers(1, counts[people])) % counts[people]
        features = network(
            _disturbed(views[(np.searchsorted(labels, people) + np.stack([first, second])).ravel()], rng)
        )
        parts = (functional.normalize(h(features[:, band].flatten(1))) for h, band in zip(heads, _BANDS, strict=True))
        return sum(functional.cross_entropy(14 * (part @ part.T - handicap), partners) for part in parts)

    train([*network.parameters(), *heads.parameters()], loss, steps, decay=0.1)
    return tables(network, heads)


def tables(network: Convolutions, heads: nn.ModuleList) -> Arrays:
    """The layers of a `Network`, with the heads side by side as the last."""
    row = 8 * LAYERS[-1].channels
    last = np.zeros((len(_BANDS), _SIZE, _BANDS[-1].stop * row + 1), np.float32)
    for part, band, (_, linear, norm) in zip(last, _BANDS, heads, strict=True):
        part[:, [*range(band.start * row, band.stop * row), -1]] = folded(linear.weight, norm)
    return network.tables() | {f"layer{len(LAYERS)}": last.reshape(-1, last.shape[2])}
