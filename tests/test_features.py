"""The feature kernels against plain NumPy, at sizes that do not fill their lanes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from support import RATE, frames, python, sound

from streamauth.features.convolution import Convolution, ConvolutionalNetwork
from streamauth.features.face import Face
from streamauth.features.faceprint import mirror_orders, textures
from streamauth.features.geometry import MIRRORED, inverse, moved
from streamauth.features.gradients import direction_sums, histograms
from streamauth.features.linear import Layer, Network, affine, with_bias
from streamauth.features.sampling import planes, sampled
from streamauth.features.spectrum import power_spectra
from streamauth.features.speech import SpeechAnalyser
from streamauth.features.tracker import Tracker
from streamauth.features.voiceprint import new_channel, without_channel

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)


@given(seeds, st.integers(0, 3), st.integers(1, 70), st.integers(0, 9), st.sampled_from(["f4", "i2", "i1"]))
def test_a_product(rng, count, size, rows, kind):
    inputs, weights = rng.normal(size=(count, size)).astype("f4"), rng.uniform(-99, 99, (rows, size + 1)).astype(kind)
    literal = inputs.astype(float) @ weights[:, :-1].T + weights[:, -1]
    np.testing.assert_allclose(affine(inputs, weights), literal, atol=1e-3)
    np.testing.assert_allclose(Layer(weights.astype("f4"))(inputs), literal, atol=0.05)


def test_features_of_the_wrong_size_are_an_error_and_nan_passes_through_a_network():
    with pytest.raises(ValueError, match="differ in size"):
        affine(np.zeros((1, 40), "f4"), np.zeros((3, 5), "f4"))
    network = Network({"n0": np.ones((3, 3), "f4"), "n1": -np.ones((1, 4), "f4")}, "n")
    found = network(np.array([[1, 1], [-5, 1], [np.nan, 0]], "f4"))
    np.testing.assert_allclose(found[:, 0], [-10, -1, np.nan], rtol=1e-4)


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


@given(seeds, st.integers(0, 3))
def test_power_spectra(rng, count):
    windows = rng.normal(size=(count, 513)).astype("f4")
    emphasised = windows[:, 1:] - 0.97 * windows[:, :-1] - 0.03 * windows.mean(1, keepdims=True)
    literal = np.abs(np.fft.rfft(emphasised * np.hamming(512))) ** 2
    np.testing.assert_allclose(power_spectra(windows), literal, rtol=1e-3, atol=1e-3)


@given(seeds, st.integers(5, 12), st.integers(1, 2), st.integers(0, 2))
def test_a_convolutional_network(rng, size, step, padding):
    values, kernels = rng.normal(size=(size, 7, 2)).astype("f4"), rng.normal(size=(4, 3, 5, 2))
    windows = sliding_window_view(np.pad(values, ((0, 0), (padding, padding), (0, 0))), (3, 5, 2))[::step, ::2, 0]
    hidden = np.maximum(np.einsum("rcijk,oijk->rco", windows, kernels) + 0.5, 0).reshape(len(windows), -1)
    last = rng.normal(size=(3, hidden.shape[1]))
    network = Network({"n0": with_bias(kernels.reshape(4, -1), 0.5), "n1": with_bias(last, -1)}, "n")
    found = ConvolutionalNetwork(network, (Convolution(4, (3, 5), (step, 2), (0, padding)),))(values)
    np.testing.assert_allclose(found, hidden @ last.T - 1, atol=0.01)


def test_a_microphones_colour_fades_from_the_voices_features():
    frames, usual = SpeechAnalyser()(sound("visit")), np.zeros(64)
    colour = np.sin(np.arange(64, dtype="f4") / 3) * 2 + 5
    plain, coloured = (without_channel(frames.log_bands + c, frames.quality, new_channel(usual)) for c in (0, colour))
    assert np.abs(plain - coloured)[0].max() > 0.5
    assert np.abs(plain - coloured)[250:].max() < 0.06


def test_a_mirror_images_textures_are_a_reordering():
    picture = frames("visit")[0]
    face = Face(picture, Tracker()(picture, 0))
    own = textures(face.crop, face.crop_landmarks)
    flipped = textures(face.crop[:, ::-1].copy(), face.crop_landmarks[MIRRORED] * [-1, 1] + [127, 0])
    for name, order in mirror_orders().items():
        assert np.corrcoef(own[name][order], flipped[name])[0, 1] > 0.999
    assert face.print @ face.mirrored().print > 0.99


def test_digital_silence_does_not_hide_the_speech_after_it():
    speech, void = sound("visit"), np.zeros(RATE, "f4")
    plain = SpeechAnalyser()(speech).is_speech
    for before in (void, np.concatenate([speech, void, void, void])):
        found = SpeechAnalyser()(np.concatenate([before, speech])).is_speech[-len(plain) :]
        assert (found & plain).sum() > 0.96 * plain.sum()


def test_a_cached_kernel_follows_an_edit_to_one_that_it_calls(tmp_path):
    head = "from streamauth.jit import kernel\n"
    (tmp_path / "outer.py").write_text(f"{head}from inner import two\n@kernel\ndef twice(): return 2 * two()\n")
    for value in (2, 30):
        (tmp_path / "inner.py").write_text(f"{head}@kernel\ndef two(): return {value}\n")
        assert python("-c", "import outer; print(outer.twice())", cwd=tmp_path).stdout == f"{2 * value}\n"
