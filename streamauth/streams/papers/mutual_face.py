"""Mutual faces: the MIA paper's row and column recipe (its section 3.1), and its two-part score."""

import cv2
import numpy as np

from streamauth.core.arrays import Array, unit
from streamauth.numerics.mia import mia


def _lines(pictures: Array) -> Array:
    """Each row centred and of unit length."""
    return unit(pictures - pictures.mean(-1, keepdims=True))


def _by_rows(spectra: Array, ridge: float) -> Array:
    # The paper does not say which window. A tapered one would take off the low frequencies, which lie at the ends.
    window = np.hanning(spectra.shape[-1] + 2)[1:-1] ** 0.05
    return mia((_lines(spectra) * window).swapaxes(0, 1), ridge)


def mutual_face(pictures: Array, ridge: float = 1.0) -> Array:
    """What aligned grey `pictures` (n, rows, columns) of one face have in common, as a picture."""
    spectra = np.fft.fft2(np.asarray(pictures, float))
    return np.fft.ifft2(_by_rows(spectra, ridge) + _by_rows(spectra.swapaxes(1, 2), ridge).T).real


def face_lines(picture: Array) -> Array:
    """A flat vector: the picture's rows and then its columns, scaled so that a product gives their mean cosines."""
    halves = [_lines(side).ravel() / np.sqrt(len(side)) for side in (picture, picture.T)]
    return np.concatenate(halves, dtype=np.float32)


def two_part_scores(probes: Array, faces: Array) -> Array:
    """(n, m) from the `face_lines` of n probes and m faces: the root sum of squares of the two mean cosines.

    The paper's form would reward a negative cosine, so each square keeps its sign.
    """
    half = probes.shape[1] // 2
    parts = [np.einsum("nd,md->nm", probes[:, side], faces[:, side]) for side in (slice(half), slice(half, None))]
    total = sum(part * np.abs(part) for part in parts)
    return np.sign(total) * np.sqrt(np.abs(total))


def without_lighting(picture: Array) -> Array:
    """Gamma, a difference of Gaussians and a soft limit on contrast, with Tan and Triggs's usual constants."""
    toned = (np.asarray(picture, np.float32) + 1) ** 0.2
    detail = cv2.GaussianBlur(toned, (0, 0), 1) - cv2.GaussianBlur(toned, (0, 0), 2)
    detail /= np.mean(np.abs(detail) ** 0.1) ** 10 + 1e-9
    return np.tanh(detail / 10)
