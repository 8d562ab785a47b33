"""The picture kernels against plain NumPy."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from support import frames

from streamauth.vision.face import Face
from streamauth.vision.faceprint import mirror_orders, textures
from streamauth.vision.geometry import MIRRORED, inverse, moved
from streamauth.vision.gradients import direction_sums, histograms
from streamauth.vision.sampling import planes, sampled
from streamauth.vision.tracker import Tracker

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)


@given(seeds, st.integers(2, 40), st.integers(2, 40), st.sampled_from([(), (3,)]), st.integers(1, 20))
def test_a_view_is_the_mean_of_four_pixels_and_repeats_the_edge(rng, rows, columns, channels, size):
    picture = rng.integers(256, size=(rows, columns, *channels), dtype="u1")
    picture.reshape(-1)[-4:] = 77  # The last bytes are read as one word.
    a, b, x, y = rng.integers(-40, 40, 4) / 8
    matrix = np.array([[a, -b, x + 10.01], [b, a, y + 10.01]])
    fine = np.stack(np.meshgrid(*[np.arange(2 * size) / 2 - 0.25] * 2), -1).reshape(-1, 2)
    across, down = np.clip(np.round(moved(fine, matrix)), 0, [columns - 1, rows - 1]).astype(int).T
    greys = picture[down, across] @ [29, 150, 77] / 256 if channels else picture[down, across]
    literal = greys.reshape(size, 2, size, 2).mean((1, 3))
    np.testing.assert_allclose(sampled(planes(picture), matrix, size), literal, atol=0.51)
    if a or b:
        np.testing.assert_allclose(moved(moved(fine, matrix), inverse(matrix)), fine, atol=1e-9)


@given(seeds, st.integers(14, 30))
def test_histograms_sum_the_gradients_in_each_cell(rng, size):
    picture = rng.integers(256, size=(size, size + 3), dtype="u1")
    padded = np.pad(picture.astype(float), ((1, 1), (0, 0)), "edge")
    left, right, up, under = padded[1:-1, :-2], padded[1:-1, 2:], padded[:-2, 1:-1], padded[2:, 1:-1]
    slopes = (right - left + 1j * (under - up)) / (left + right + up + under + 2 * picture.mean() + 4)
    along = (slopes[..., None] * np.exp(-2j * np.pi * np.arange(8) / 8)).real - 0.7071 * np.abs(slopes)[..., None]
    cells = np.maximum(along, 0)[1:13, 1:13].reshape(3, 4, 3, 4, 8).sum((1, 3)).ravel()
    found = histograms(direction_sums(picture), np.array([[7.5, 6.5], [-99, 999]]), 3, 4.0)
    np.testing.assert_allclose(found[0] ** 2, cells / (cells.sum() + 5e-4 * 144), atol=1e-5)
    assert not found[1].any()


def test_a_mirror_images_textures_are_a_reordering():
    picture = frames("visit")[0]
    face = Face(picture, Tracker()(picture, 0))
    own = textures(face.crop, face.crop_landmarks)
    flipped = textures(face.crop[:, ::-1].copy(), face.crop_landmarks[MIRRORED] * [-1, 1] + [127, 0])
    for name, order in mirror_orders().items():
        assert np.corrcoef(own[name][order], flipped[name])[0, 1] > 0.999
    assert face.print @ face.mirrored().print > 0.99
