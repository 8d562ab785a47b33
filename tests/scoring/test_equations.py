"""The kernels against slow, literal forms of the equations in docs/how-it-works.md."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from streamauth.scoring import discriminant, fusion, reliability
from streamauth.scoring.mixture import Mixture
from streamauth.scoring.weights import RULES

seeds = st.integers(0, 2**32 - 1).map(np.random.default_rng)
sizes = st.integers(1, 6)


def mixture(rng, components, size):
    shape = (components, size)
    return Mixture(rng.dirichlet(np.ones(components)), rng.normal(size=shape), rng.uniform(0.3, 2, shape))


def log_densities(frame, model):
    parts = zip(model.weights, model.means, model.variances, strict=True)
    return np.array([math.log(w) + multivariate_normal.logpdf(frame, m, np.diag(v)) for w, m, v in parts])


@given(seeds, sizes, sizes, sizes, st.booleans(), st.sampled_from([1, 3, 17]))
def test_equation_1(rng, people, components, size, transformed, count):
    models = [mixture(rng, components, size) for _ in range(people)]
    transforms = rng.normal(size=(people, size, size)) if transformed else np.tile(np.eye(size), (people, 1, 1))
    frames = rng.normal(size=(count, size)).astype("f4")
    given_transforms = transforms.astype("f4")[: people * transformed]
    found = discriminant.best_component(frames, np.array([m.table for m in models]), given_transforms)
    literal = [[log_densities(t @ x, m).max() for m, t in zip(models, transforms, strict=True)] for x in frames]
    np.testing.assert_allclose(found, literal, rtol=1e-4, atol=1e-4)


def test_a_frame_that_is_not_a_number_does_not_get_a_score():
    table = mixture(np.random.default_rng(0), 20, 3).table[None]
    assert np.isnan(discriminant.best_component(np.array([[0, np.nan, 0]], "f4"), table, np.empty((0, 0, 0), "f4")))


@given(seeds, sizes, sizes)
def test_shift_scores_are_the_slope_of_the_likelihood_ratio(rng, components, size):
    anyone, shift, step = mixture(rng, components, size), rng.normal(size=(components, size)), 1e-5
    person = Mixture(anyone.weights, anyone.means + step * shift * anyone.spreads, anyone.variances)
    frames = rng.normal(size=(4, size)).astype("f4")
    ratios = [
        np.logaddexp.reduce(log_densities(x, person)) - np.logaddexp.reduce(log_densities(x, anyone)) for x in frames
    ]
    exact = np.exp([log_densities(x, anyone) for x in frames])
    exact /= exact.sum(1, keepdims=True)
    np.testing.assert_allclose(discriminant.memberships(frames, anyone.table), exact, atol=0.04)
    found = discriminant.shift_scores(frames[None], exact[None], anyone.means, anyone.spreads, shift[..., None])
    assert found.item() == pytest.approx(sum(ratios) / step, rel=1e-2, abs=1e-3)


@given(seeds, sizes, sizes)
def test_equation_4(rng, components, size):
    centres, counts = np.zeros((4, size), "f4"), np.zeros(4)
    literal = [[np.zeros(size), 0.0] for _ in range(4)]
    for block in rng.normal(size=(12, 2, size)).astype("f4"):
        reliability.follow(centres, counts, block, 0.7)
        literal = [[centre, count * 0.7] for centre, count in literal]
        for frame in block:
            part = min(literal, key=lambda part: part[1])
            if part[1] < 0.5:
                part[1] = 0
            else:
                part = min(literal, key=lambda part: np.linalg.norm(part[0] - frame))
            part[:] = (part[0] * part[1] + frame) / (part[1] + 1), part[1] + 1
    weights = np.array([count for _, count in literal])
    recent = Mixture(weights / weights.sum(), np.array([centre for centre, _ in literal]), np.full((4, size), 1.7))
    model, peak = mixture(rng, components, size), multivariate_normal.logpdf(np.zeros(size), cov=1.7 * np.eye(size))
    phi = sum(alpha * log_densities(mean, recent).max() for alpha, mean in zip(model.weights, model.means, strict=True))
    found = reliability.coverage(centres, counts, model.means[None].astype("f4"), model.weights[None], 1.7)
    assert found.item() == pytest.approx(math.exp((phi - peak) / size), rel=1e-4)


def test_varied_frames_cover_more_than_frames_at_one_component():
    means = np.array([[[-3, 0], [3, 0], [0, 3]]], "f4")

    def covered(frames):
        centres, counts = np.zeros((4, 2), "f4"), np.zeros(4)
        reliability.follow(centres, counts, frames, 1.0)
        return reliability.coverage(centres, counts, means, np.full((1, 3), 1 / 3), 1.0).item()

    assert 0 < covered(means[0, [0] * 30]) < 0.1 < 0.4 < covered(means[0, [0, 1, 2] * 10]) <= 1


@given(seeds, sizes)
def test_equation_5(rng, block):
    moments, earlier, weights = np.zeros((3, 1)), [], np.empty(0)
    for scores in rng.normal(2, 3, (8, block, 1)).astype("f4"):
        weights, literal = weights * 0.8, []
        for score in scores[:, 0].astype(float):
            if weights.sum() < 1.5:
                literal.append(1)
            else:
                mean = np.average(earlier, weights=weights)
                spread = math.sqrt(np.average((np.array(earlier) - mean) ** 2, weights=weights))
                literal.append(min(abs(score - mean) / spread, 10))
            earlier, weights = [*earlier, score], np.append(weights, 1)
        assert reliability.deviation(moments, scores, 0.8).item() == pytest.approx(np.mean(literal), rel=1e-5)


def test_a_repeated_score_is_not_rewarded_as_steady():
    assert reliability.deviation(np.zeros((3, 1)), np.full((50, 1), 3.3, "f4"), 1.0).item() == pytest.approx(1)


@given(seeds, sizes, sizes)
def test_equations_2_and_3(rng, streams, people):
    coverage, deviation = rng.uniform(0.01, 1, (streams, people)), rng.exponential(1, (streams, people))
    active = rng.random(streams) < 0.7

    def share(values):
        values = values * active[:, None]
        return values / values.sum(0) if active.any() else values

    phi, psi = share(coverage), share(1 / (1 + deviation))
    literal = {
        "reliability": (phi + psi) / 2,
        "product": share(phi * psi),
        "coverage": phi,
        "deviation": psi,
        "fixed": share(np.ones_like(phi)),
    }
    assert literal.keys() == RULES.keys()
    for name, rule in RULES.items():
        np.testing.assert_allclose(rule.weigh(coverage, deviation, active), literal[name], atol=1e-8)


@pytest.mark.parametrize("name", ["reliability", "product"])
def test_weight_goes_to_more_coverage_and_less_deviation(name):
    both, even, uneven = np.ones(2, bool), np.full((2, 1), 0.5), np.array([[0.9], [0.1]])
    assert RULES[name].weigh(uneven, even, both)[0] > 0.6
    assert RULES[name].weigh(even, uneven, both)[0] < 0.45
    assert RULES[name].weigh(even, np.array([[0.0], [1.0]]), both)[0] < 0.7


@given(seeds, sizes, st.sampled_from([0, 5, 40]))
def test_sums_become_evidence(rng, people, cohort):
    scores, quality = rng.normal(size=(9, people + cohort)).astype("f4"), rng.uniform(0.1, 1, 9).astype("f4")
    shares, sums = rng.uniform(0.2, 2, (9, people + cohort)), np.zeros((4, people + cohort))
    for n in range(9):
        fusion.accumulate(sums, scores[n : n + 1], quality[n : n + 1], quality[n : n + 1] ** 2, shares[n], 0.04)
    weights = shares * quality[:, None] ** 2
    z = means = np.average(scores, 0, weights)
    if cohort:
        z = (means[:people] - np.sort(means[people:])[-max(cohort // 10, 1) :].mean()) / means[people:].std()
    q = (weights * quality[:, None]).sum(0)[:people] / weights.sum(0)[:people]
    grown = 1 / (1 + 0.3 / (0.04 * shares.sum(0)[:people]))
    literal = grown * np.exp(-0.2 + 0.7 * q) * (z - 1 - 2 * q - 0.5 * grown)
    found = fusion.evidence(
        sums, fusion.standardised(sums, people), np.array([0.3, -0.2, 0.7, 1, 2, 0.5]), np.inf, np.inf
    )
    np.testing.assert_allclose(found, literal, rtol=1e-4, atol=1e-5)


def test_evidence_grows_at_half_the_rate_past_the_knee_and_stops_at_the_limit():
    np.testing.assert_array_equal(fusion.bounded(np.array([-9.0, 2, 6, 99, np.nan]), 2.0, 7.0), [-9, 2, 4, 7, np.nan])
