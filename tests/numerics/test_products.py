"""Matrix products and small networks against plain NumPy, at awkward sizes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

from streamauth.numerics.convolution import Convolution, ConvolutionalNetwork
from streamauth.numerics.linear import Layer, Network, affine, with_bias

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


@given(seeds, st.integers(5, 12), st.integers(1, 2), st.integers(0, 2))
def test_a_convolutional_network(rng, size, step, padding):
    values, kernels = rng.normal(size=(size, 7, 2)).astype("f4"), rng.normal(size=(4, 3, 5, 2))
    windows = sliding_window_view(np.pad(values, ((0, 0), (padding, padding), (0, 0))), (3, 5, 2))[::step, ::2, 0]
    hidden = np.maximum(np.einsum("rcijk,oijk->rco", windows, kernels) + 0.5, 0).reshape(len(windows), -1)
    last = rng.normal(size=(3, hidden.shape[1]))
    network = Network({"n0": with_bias(kernels.reshape(4, -1), 0.5), "n1": with_bias(last, -1)}, "n")
    found = ConvolutionalNetwork(network, (Convolution(4, (3, 5), (step, 2), (0, padding)),))(values)
    np.testing.assert_allclose(found, hidden @ last.T - 1, atol=0.01)
