"""Fits the network that hears phones, on labelled speech in generated rooms and noise and beside other talkers."""

from collections.abc import Sequence
from importlib.resources import files

import numpy as np
import torch
from streamauth_assets.training.learning import folded
from streamauth_assets.training.transcripts import UNKNOWN, Labelled
from torch import nn

from streamauth.audio.augmentation import in_room, noise
from streamauth.audio.spectrum import WINDOW, mel_filters
from streamauth.core.arrays import RATE_HZ, Array, Arrays
from streamauth.liveness.acoustics import BANDS, DILATIONS, STACKED, STRIDE, normalised, spectra_of
from streamauth.liveness.dictionary import PHONES, STATES
from streamauth.numerics.linear import with_bias

Generator = np.random.Generator
_WIDTH, _OUTPUTS = 256, 1 + STATES * len(PHONES)
_FRAMES, _BATCH, _SYNTHETIC_SHARE = 260, 24, 0.2
_BINS = WINDOW // 2 + 1


def packed_dictionary() -> Arrays:
    """The CMU Pronouncing Dictionary, as pocketsphinx has it, in the form that `pronunciations` reads."""
    ways: dict[str, list[str]] = {}
    for line in (files("pocketsphinx") / "model/en-us/cmudict-en-us.dict").read_text("utf-8").splitlines():
        word, *phones = line.split()
        ways.setdefault(word.partition("(")[0], []).append("".join(chr(ord("A") + PHONES.index(p)) for p in phones))
    text = "".join("\n" + "\t".join([word, *each]) for word, each in ways.items()) + "\n"
    return {"entries": np.frombuffer(text.encode(), np.uint8)}


def _warped_filters(factor: float) -> Array:
    """(bins, bands): mel filters for a vocal tract that is shorter by `factor`."""
    bins = np.arange(_BINS)
    filters = mel_filters(BANDS)[:, :-1]
    return np.array([np.interp(bins * factor ** (1 - (bins / _BINS) ** 2), bins, row) for row in filters], "f4").T


class _Corpus:
    def __init__(self, speech: Sequence[Labelled], rng: Generator) -> None:
        self.states = np.concatenate([each.states for each in speech])
        self.dry = np.concatenate([spectra_of(each.sound)[: len(each.states)] for each in speech])
        pieces = [np.split(each.sound, range(5 * RATE_HZ, len(each.sound) - RATE_HZ, 5 * RATE_HZ)) for each in speech]
        wet = (np.concatenate([in_room(piece, rng) for piece in some]) for some in pieces)
        self.wet = np.concatenate([spectra_of(s)[: len(each.states)] for s, each in zip(wet, speech, strict=True)])

    def crop(self, rng: Generator, filters: Array, wet_share: float) -> tuple[Array, Array]:
        """Band powers with a mean of 1, and their states, at a random pace."""
        frames = rng.integers(len(self.states) - 2 * _FRAMES) + np.arange(_FRAMES) * np.exp(rng.uniform(-0.35, 0.25))
        frames = frames.astype(int)
        bands = (self.wet if rng.random() < wet_share else self.dry)[frames] @ filters
        return bands / (np.mean(bands @ _UNEMPHASISED) + 1e-12), self.states[frames]


_CENTRES_HZ = mel_filters(BANDS)[:, :-1].argmax(1) * RATE_HZ / WINDOW
_UNEMPHASISED = (1 / np.abs(1 - 0.97 * np.exp(2j * np.pi * np.maximum(_CENTRES_HZ, 200) / RATE_HZ)) ** 2).astype("f4")


def _colour(rng: Generator, depth: float) -> Array:
    knots = rng.integers(3, 10)
    return np.exp(np.interp(np.arange(BANDS), np.linspace(0, BANDS - 1, knots), rng.normal(0, depth, knots)))


class _Examples:
    def __init__(self, read: Sequence[Labelled], synthetic: Sequence[Labelled], rng: Generator) -> None:
        self._rng, self.read, self._synthetic = rng, _Corpus(read, rng), _Corpus(synthetic, rng)
        self._filters = [_warped_filters(factor) for factor in np.exp(np.linspace(-0.2, 0.2, 21))]
        talkers = [each.sound[: 10 * RATE_HZ] for each in read]
        self._noises = [spectra_of(noise(4 * RATE_HZ, rng, talkers)) @ self._filters[10] for _ in range(400)]

    def _beside(self) -> Array:
        """Noise, and often another talker."""
        rng = self._rng
        sound = self._noises[rng.integers(len(self._noises))][rng.integers(400 - _FRAMES) :][:_FRAMES] * _colour(rng, 1)
        sound *= 10 ** -rng.uniform(*((0.4, 2) if rng.random() < 0.5 else (2, 4.5))) / np.mean(sound @ _UNEMPHASISED)
        if rng.random() < 0.35:
            talker = self.read.crop(rng, self._filters[rng.integers(21)], 0.5)[0]
            sound += talker * 10 ** -rng.uniform(0.8, 2.2) * _colour(rng, 0.4)
        return sound

    def one(self) -> tuple[Array, Array]:
        rng = self._rng
        corpus = self._synthetic if rng.random() < _SYNTHETIC_SHARE else self.read
        bands, states = corpus.crop(rng, self._filters[round(rng.triangular(0, 10, 20))], 0.35)
        pauses = np.flatnonzero(states == 0)
        if len(pauses) and rng.random() < 0.5:  # A phrase has more silence around it than a book has.
            place = rng.choice(pauses)
            quiet = slice(place) if place < _FRAMES // 2 else slice(place, None)
            bands[quiet], states[quiet] = 0, 0
        heard = (bands + self._beside()) * _colour(rng, 0.8) / (1 + (rng.uniform(20, 350) / _CENTRES_HZ) ** 4)
        if rng.random() < 0.2:
            heard /= 1 + (_CENTRES_HZ / rng.choice([3400, 3800, rng.uniform(3000, 7000)])) ** rng.uniform(8, 40)
        features = normalised(heard + 1e-12)
        for _ in range(2):
            features[:, (first := rng.integers(BANDS)) : first + rng.integers(6)] = features.mean(1, keepdims=True)
        return features.astype(np.float32), states[::STRIDE].astype(np.int64)


class _Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        sizes = [STACKED * BANDS, *[3 * _WIDTH] * len(DILATIONS)]
        self.layers = nn.ModuleList(nn.Linear(size, _WIDTH, bias=False) for size in sizes)
        self.norms = nn.ModuleList(nn.BatchNorm1d(_WIDTH) for _ in sizes)
        self.output = nn.Linear(_WIDTH, _OUTPUTS)

    def _layer(self, n: int, rows: torch.Tensor, width: int, dilation: int, stride: int = 1) -> torch.Tensor:
        padded = nn.functional.pad(rows, (0, 0, dilation * (width // 2), dilation * (width // 2)))
        stacked = torch.cat([padded[:, k * dilation : k * dilation + rows.shape[1] : stride] for k in range(width)], 2)
        return self.norms[n](self.layers[n](stacked.flatten(0, 1))).relu_().view(len(rows), -1, _WIDTH)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        values = self._layer(0, features, STACKED, 1, STRIDE)
        for n, dilation in enumerate(DILATIONS, 1):
            values = values + self._layer(n, values, 3, dilation)
        return self.output(values)

    def tables(self) -> Arrays:
        names = ["input", *(f"layer{n}" for n in range(len(DILATIONS)))]
        hidden = (folded(layer.weight, norm) for layer, norm in zip(self.layers, self.norms, strict=True))
        output = with_bias(self.output.weight.detach().numpy(), self.output.bias.detach().numpy())
        return dict(zip(names, hidden, strict=True)) | {"output": output}


def _orthogonalised(step: torch.Tensor) -> torch.Tensor:
    """The update of Muon (Jordan et al.). PyTorch's own works in bfloat16, which most processors are slow at."""
    step = step / (step.norm() + 1e-9)
    for _ in range(4):
        square = step @ step.T
        step = torch.addmm(step, torch.addmm(square, square, square, beta=-4.775, alpha=2.0315), step, beta=3.4445)
    return step


def fit_acoustics(read: Sequence[Labelled], synthetic: Sequence[Labelled], rng: Generator, steps: int = 1700) -> Arrays:
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    examples, network = _Examples(read, synthetic, rng), _Network()
    matrices = [layer.weight for layer in network.layers]
    momenta, counts = [torch.zeros_like(each) for each in matrices], np.ones(_OUTPUTS)
    adam = torch.optim.AdamW([*network.norms.parameters(), *network.output.parameters()], weight_decay=0.01)
    for step in range(steps):
        pace = min((step + 1) / 30, 1, (1 - step / steps) / 0.7 + 0.01)
        features, states = map(np.array, zip(*(examples.one() for _ in range(_BATCH)), strict=True))
        counts += np.bincount(states[states != UNKNOWN], minlength=_OUTPUTS)
        network.zero_grad()
        odds = network(torch.from_numpy(features)).flatten(0, 1)
        nn.functional.cross_entropy(odds, torch.from_numpy(states).flatten(), label_smoothing=0.03).backward()
        adam.param_groups[0]["lr"] = 4e-3 * pace
        adam.step()
        with torch.no_grad():
            for matrix, momentum in zip(matrices, momenta, strict=True):
                momentum.mul_(0.9).add_(matrix.grad)
                update = _orthogonalised(matrix.grad + 0.9 * momentum)
                matrix.mul_(1 - 1.5e-3 * pace).sub_(update, alpha=0.025 * pace)
    return network.tables() | {"log_priors": np.log(counts / counts.sum()).astype(np.float32)}
