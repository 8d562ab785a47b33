"""A face's local texture, projected so that light, pose and expression matter little."""

from functools import cache

import cv2
import numpy as np

from streamauth.core.arrays import Array, Arrays
from streamauth.core.jit import kernel
from streamauth.numerics.linear import scaled
from streamauth.vision.geometry import MIRRORED, halved
from streamauth.vision.gradients import DIRECTIONS, direction_sums, histograms

_INNER = np.array([*range(14), 20, 21, 22, 23])  # All landmarks but the outline.
_SIZE, _STRIDE = 64, 4
# So small an inverse transform is quickest as a product, which can also leave out the grid's rim.
_WAVES = np.fft.ifft(np.eye(_SIZE // _STRIDE, dtype=np.complex64))[:, 2:-2].copy()


def landmark_texture(crop: Array, points: Array) -> Array:
    """Gradient histograms at two scales around the landmarks, which follow pose and expression."""
    sums = direction_sums(crop)
    return np.concatenate((histograms(sums, points[_INNER], 4, 4.0).ravel(), histograms(sums, points, 3, 9.0).ravel()))


@cache
def _gabor_bank() -> tuple[Array, Array, Array]:
    """Four scales by eight directions, as sparse gains: (frequency bin, the bin it folds into, gain)."""
    down, across = np.meshgrid(np.fft.fftfreq(_SIZE), np.fft.fftfreq(_SIZE), indexing="ij")
    centres = [(f, f * np.cos(a), f * np.sin(a)) for f in (0.33, 0.22, 0.145, 0.095) for a in np.arange(8) * np.pi / 8]
    gains = np.array([np.exp(-8 * ((across - x) ** 2 + (down - y) ** 2) / f**2) for f, x, y in centres])
    band, row, column = np.nonzero(gains > 0.02)
    folded = _SIZE // _STRIDE
    shift = np.exp(2j * np.pi * (3 * row + 1.5 * (column - _SIZE * (column >= _SIZE // 2))) / _SIZE)
    targets = (band * folded + row % folded) * folded + column % folded
    return (
        (row * _SIZE + column).astype(np.uint16),
        targets.astype(np.uint16),
        (gains[band, row, column] * shift).astype(np.complex64),
    )


@kernel
def _folded(spectrum: Array, sources: Array, targets: Array, gains: Array) -> Array:
    """Filter, and alias on purpose: the small inverse transform then gives every fourth pixel of the large one."""
    out = np.zeros(32 * (_SIZE // _STRIDE) ** 2, np.complex64)
    for n in range(len(sources)):
        out[targets[n]] += spectrum[sources[n]] * gains[n]
    return out.reshape(32, _SIZE // _STRIDE, _SIZE // _STRIDE)


@kernel
def _relative_sizes(responses: Array) -> Array:
    """Each filter's magnitude, against those of all the filters at the same place and over the whole face."""
    bands, places = responses.shape
    sizes, local = np.empty((bands, places), np.float32), np.zeros(places, np.float32)
    for band in range(bands):
        for n in range(places):
            sizes[band, n] = np.sqrt(responses[band, n].real ** 2 + responses[band, n].imag ** 2)
            local[n] += sizes[band, n]
    floor = np.float32(0.3 * local.sum() / sizes.size + 1e-6)
    for band in range(bands):
        for n in range(places):
            sizes[band, n] = np.sqrt(sizes[band, n] / (np.float32(0.7 / bands) * local[n] + floor))
    return sizes.ravel()


def grid_texture(crop: Array) -> Array:
    """Gabor magnitudes on a fixed grid, which also see where the face's parts lie."""
    tones = np.log(halved(crop) + np.float32(cv2.mean(crop)[0] * 0.3 + 1))
    spectrum = cv2.dft(tones, flags=cv2.DFT_COMPLEX_OUTPUT).view(np.complex64).ravel()
    responses = _WAVES.T @ _folded(spectrum, *_gabor_bank()) @ _WAVES
    return _relative_sizes(responses.reshape(len(responses), -1))


def textures(crop: Array, points: Array) -> dict[str, Array]:
    return {"landmark": landmark_texture(crop, points), "grid": grid_texture(crop)}


@cache
def mirror_orders() -> dict[str, Array]:
    """The mirror image's textures are those of the face itself, in these orders."""

    def cells(points: Array, count: int) -> Array:
        places = np.arange(len(points) * count**2 * DIRECTIONS).reshape(len(points), count, count, DIRECTIONS)
        directions = (DIRECTIONS // 2 - np.arange(DIRECTIONS)) % DIRECTIONS
        return places[np.searchsorted(points, MIRRORED[points]), :, ::-1][..., directions].ravel()

    fine, side = cells(_INNER, 4), _WAVES.shape[1]
    grid = np.arange(32 * side**2).reshape(4, 8, side, side)[:, -np.arange(8), :, ::-1]
    landmark = np.concatenate([fine, len(fine) + cells(np.arange(len(MIRRORED)), 3)])
    return {"landmark": landmark.astype(np.uint16), "grid": grid.ravel().astype(np.uint16)}


@cache
def _mirror_pairs() -> dict[str, Array]:
    places = {name: np.flatnonzero(np.arange(len(order)) <= order) for name, order in mirror_orders().items()}
    return {name: np.array([places[name], order[places[name]]], np.uint16) for name, order in mirror_orders().items()}


@kernel
def _paired_sums(texture: Array, pairs: Array) -> Array:
    out = np.empty(pairs.shape[1], np.float32)
    for n in range(len(out)):
        out[n] = texture[pairs[0, n]] + texture[pairs[1, n]]
    return out


def even_textures(crop: Array, points: Array) -> Arrays:
    """Each plus the mirror image's. Light from one side, and a turn of the head, partly cancel."""
    return {name: _paired_sums(texture, _mirror_pairs()[name]) for name, texture in textures(crop, points).items()}


def _projected(features: Array, mean: Array, axes: Array, scales: Array, share: float) -> Array:
    out = scaled((features - mean).reshape(1, -1), axes, scales, -np.inf)[0]
    return out * np.float32(np.sqrt(share / max(float(out @ out), 1e-24)))


def projected(features: Arrays, model: Arrays, shares: dict[str, float]) -> Array:
    """The named `features` on their axes in `model`, end to end. Each part's squared length is its share."""
    tables = {name: [model[f"{name}_{key}"] for key in ("mean", "axes", "scales")] for name in shares}
    return np.concatenate(
        [_projected(features[name], mean, axes, scales, shares[name]) for name, (mean, axes, scales) in tables.items()]
    )


def faceprint(crop: Array, points: Array, model: Arrays) -> Array:
    """A unit vector for a grey `CROP` and the landmarks in it."""
    return projected(even_textures(crop, points), model, {"landmark": 0.4, "grid": 0.6})
