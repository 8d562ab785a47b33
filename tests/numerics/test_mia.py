import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamauth import mia
from streamauth.core.arrays import unit

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)
counts = st.integers(1, 8)


@given(seeds, counts, st.booleans(), st.sampled_from([1e-150, 1, 1e150]))
def test_equal_correlation_with_every_input_and_within_their_span(rng, count, is_complex, scale):
    inputs = rng.normal(size=(count, 20)) + (1j * rng.normal(size=(count, 20)) if is_complex else 0)
    found = mia(inputs * scale)
    products = inputs.conj() @ found
    np.testing.assert_allclose(products, abs(products[0]))
    np.testing.assert_allclose(inputs.T @ np.linalg.lstsq(inputs.T, found)[0], found, atol=1e-9)
    assert np.linalg.norm(found) == pytest.approx(1)


@given(seeds, counts, st.floats(0, 10))
def test_it_is_the_papers_formula(rng, count, ridge):
    x = rng.normal(size=(20, count))
    literal = x @ np.linalg.inv(x.T @ x + ridge * np.diag(x.T @ x).mean() * np.eye(count)) @ np.ones(count)
    np.testing.assert_allclose(mia(x.T, ridge), unit(literal), atol=1e-9)


@given(seeds, st.integers(2, 8))
def test_it_recovers_a_planted_common_part_where_the_mean_does_not(rng, count):
    basis = np.linalg.qr(rng.normal(size=(30, count)))[0].T
    inputs = basis[0] + 20 * (np.vstack([np.eye(count - 1), -0.1 * np.ones(count - 1)]) @ basis[1:])
    assert mia(inputs) @ basis[0] == pytest.approx(1)
    assert unit(inputs.mean(0)) @ basis[0] < 0.5


@given(seeds, counts, st.sampled_from(["f4", "f8"]))
def test_dependent_inputs_change_nothing(rng, count, precision):
    inputs = rng.normal(size=(count, 40))
    dependent = np.vstack([inputs, inputs[0], rng.dirichlet(np.ones(count)) @ inputs]).astype(precision)
    np.testing.assert_allclose(mia(dependent), mia(inputs), atol=1e-4)


def test_edge_cases():
    assert mia([[1, 2], [-1, -2]]).tolist() == mia([[0, 0]]).tolist() == [0, 0]
    assert mia([[3, 4]]) == pytest.approx([0.6, 0.8])
    assert mia([[1, 0], [0, 3]], ridge=1e12) == pytest.approx(unit(np.array([1, 3])))
    stack = np.random.default_rng(0).normal(size=(3, 4, 9))
    np.testing.assert_allclose(mia(stack)[1], mia(stack[1]))


@pytest.mark.parametrize(("inputs", "ridge"), [([1, 2], 0), ([[]], 0), ([["a"]], 0), ([[np.nan]], 0), ([[1]], -1)])
def test_bad_input_is_named(inputs, ridge):
    with pytest.raises(ValueError, match=r"MIA|ridge"):
        mia(inputs, ridge)
