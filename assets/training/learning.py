"""The general learners that the fitting steps share."""

import warnings
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from torch import nn

from streamauth.core.arrays import Array, Arrays
from streamauth.numerics.convolution import Convolution
from streamauth.numerics.linear import with_bias
from streamauth.scoring.mixture import Mixture


def train(parameters: Iterable[nn.Parameter], loss: Callable[[float], torch.Tensor], steps: int, decay: float) -> None:
    """Minimise `loss`, which draws a batch and is told how far along training is, from 0 to 1."""
    torch.set_flush_denormal(True)
    optimiser = torch.optim.AdamW(parameters, weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=steps, pct_start=0.1)
    for step in range(steps):
        optimiser.zero_grad()
        loss(step / steps).backward()
        optimiser.step()
        schedule.step()


def fit_perceptron(
    name: str, inputs: Array, targets: Array, hidden: Sequence[int], steps: int, logistic: bool, dropout: float = 0
) -> Arrays:
    """The layers of a `Network`. A NaN target is one that does not matter."""
    torch.manual_seed(0)
    centre = inputs.mean(0)
    x, y = torch.from_numpy(inputs - centre), torch.from_numpy(targets.astype(np.float32))
    sizes = [inputs.shape[1], *hidden, targets.shape[1]]
    layers = [nn.Linear(sizes[n], sizes[n + 1]) for n in range(len(sizes) - 1)]
    network = nn.Sequential(nn.Dropout(dropout), *(part for layer in layers for part in (layer, nn.ReLU())))[:-1]
    measure = nn.functional.binary_cross_entropy_with_logits if logistic else nn.functional.mse_loss

    def loss(_: float) -> torch.Tensor:
        rows = torch.randint(len(x), (512,))
        known = ~y[rows].isnan()
        return measure(network(x[rows])[known], y[rows][known])

    train(network.parameters(), loss, steps, decay=0.05)
    tables = [with_bias(layer.weight.detach().numpy(), layer.bias.detach().numpy()) for layer in layers]
    tables[0][:, -1] -= tables[0][:, :-1] @ centre
    return {f"{name}{n}": table for n, table in enumerate(tables)}


class Convolutions(nn.Module):
    """A `ConvolutionalNetwork` in training."""

    def __init__(self, channels: int, layers: Sequence[Convolution]) -> None:
        super().__init__()
        inputs = [channels, *(layer.channels for layer in layers)]
        self.layers = nn.ModuleList(nn.Conv2d(n, *layer, bias=False) for n, layer in zip(inputs, layers, strict=False))
        self.norms = nn.ModuleList(nn.BatchNorm2d(layer.channels) for layer in layers)
        self.to(memory_format=torch.channels_last)

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        """Both are (n, rows, columns, channels)."""
        for layer, norm in zip(self.layers, self.norms, strict=True):
            if layer.kernel_size == (1, values.shape[2]):  # Quicker as a plain product.
                values = (values.flatten(2) @ layer.weight.permute(0, 2, 3, 1).flatten(1).T)[:, :, None]
                values = values.permute(0, 3, 1, 2)
            else:
                values = layer(values.permute(0, 3, 1, 2))
            values = norm(values).relu_().permute(0, 2, 3, 1)
        return values

    def tables(self) -> Arrays:
        """The layers of a `Network`."""
        weights = (layer.weight.permute(0, 2, 3, 1).flatten(1) for layer in self.layers)
        return {f"layer{n}": folded(*pair) for n, pair in enumerate(zip(weights, self.norms, strict=True))}


def folded(weight: torch.Tensor, norm: nn.BatchNorm1d | nn.BatchNorm2d) -> Array:
    """A linear layer and the normalisation after it, as one table for `affine`."""
    gain = (norm.weight if norm.affine else 1) / (norm.running_var + norm.eps).sqrt()
    bias = (norm.bias if norm.affine else 0) - gain * norm.running_mean
    return with_bias((gain[:, None] * weight).detach().numpy(), bias.detach().numpy())


def head(inputs: int, size: int, dropout: float) -> nn.Sequential:
    """From features to an embedding."""
    return nn.Sequential(nn.Dropout(dropout), nn.Linear(inputs, size, bias=False), nn.BatchNorm1d(size, affine=False))


def fit_mixture(frames: Array, components: int, limit: int = 150_000) -> Mixture:
    frames = frames[np.random.default_rng(0).permutation(len(frames))[:limit]]
    floor = 0.01 * float(frames.var(0).min())
    fitter = GaussianMixture(
        components, covariance_type="diag", reg_covar=floor, max_iter=25, init_params="k-means++", random_state=0
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitter.fit(frames)
    return Mixture.of({"weights": fitter.weights_, "means": fitter.means_, "variances": fitter.covariances_})


def class_means(rows: Array, labels: Array) -> Array:
    """The `labels` count up from 0, in order."""
    return np.array([some.mean(0) for some in np.split(rows, np.flatnonzero(np.diff(labels)) + 1)])
