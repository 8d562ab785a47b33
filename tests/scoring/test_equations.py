"""The kernels against slow, literal forms of the equations in docs/how-it-works.md."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal

from streamauth.scoring import discriminant, fusion, recent, reliability
from streamauth.scoring.mixture import Mixture
from streamauth.scoring.weights import RULES, acting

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


def compared(blocks, keep=0.8, slope=2.0):
    """The coverage and deviation after each block of one model's scores."""
    moments = np.zeros((4, 1))
    for scores in blocks:
        coverage, deviation = np.ones(1), np.zeros(1)
        reliability.compare(moments, np.array(scores, "f4")[:, None], slope / 6, keep, 0.0, coverage, deviation)
        yield coverage.item(), deviation.item()


@given(seeds, sizes)
def test_equation_5(rng, block):
    blocks, earlier, weights = rng.normal(2, 3, (8, block)).astype("f4"), [], np.empty(0)
    for scores, found in zip(blocks, compared(blocks), strict=True):
        weights = weights * 0.8
        for match in 2 * scores.astype(float):
            mean = np.average(earlier, weights=weights) if earlier else match
            spread = math.sqrt(np.average((np.array(earlier) - mean) ** 2, weights=weights)) if earlier else 0
            fall = max(mean - match, 0)
            literal = 1 / (1 + (fall / 6) ** 4), min(fall / max(spread, 0.27 * 6), 10)
            earlier, weights = [*earlier, match], np.append(weights, max(literal[0], 0.08))
        assert found == pytest.approx(literal, rel=1e-5, abs=1e-9)


def test_lasting_damage_goes_on_deviating_and_a_recovery_does_not():
    *_, damaged, recovered = compared([[8]] * 10 + [[0]] * 10 + [[8]], keep=0.92)
    assert damaged[0] < 0.1 < 1.5 < damaged[1]
    assert recovered == (1, 0)


@given(seeds, sizes, sizes)
def test_equations_2_and_3(rng, streams, people):
    coverage, deviation = rng.uniform(0.01, 1, (streams, people)), rng.exponential(1, (streams, people))
    active = rng.random(streams) < 0.7

    def share(values):
        values = values * active[:, None]
        return values / values.sum(0) if active.any() else values

    phi, psi = share(coverage), share(1 / (1 + (deviation / 1.7) ** 4))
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
    assert RULES[name].weigh(even, 3 * uneven, both)[0] < 0.4
    assert RULES[name].weigh(even, np.array([[0.0], [1.0]]), both)[0] < 0.7


def test_a_streams_standing_worth_and_its_weight_make_its_part():
    shares, parts = acting(np.array([[0.5, 0.8], [0.5, 0.2], [0, 0]]), np.array([3.0, 1, 0]))
    np.testing.assert_allclose(shares, [[1, 1], [1, 1 / 3], [1, 1]])
    np.testing.assert_allclose(parts, [[0.75, 0.9], [0.25, 0.1], [0, 0]])


@pytest.mark.parametrize("weight", [-0.1, math.nan, math.inf])
def test_a_rule_that_gives_no_weight_is_an_error(weight):
    with pytest.raises(ValueError, match="weight"):
        acting(np.array([[weight], [0.5]]), np.ones(2))


@given(seeds, sizes, st.sampled_from([0, 5, 40]))
def test_sums_become_evidence(rng, people, cohort):
    scores, quality = rng.normal(size=(9, people + cohort)).astype("f4"), rng.uniform(0.1, 1, 9).astype("f4")
    shares = np.hstack([rng.uniform(0.2, 1, (9, people)), np.ones((9, cohort))]).astype("f4")
    seconds, sides = np.full(9, 0.04, "f4"), rng.random(9, "f4")
    parts = recent.component_sums(scores, shares[:, :people].copy(), quality, quality**2, seconds, sides)
    weights = shares * quality[:, None] ** 2
    z, means = np.average(scores, 0, weights), np.average(scores, 0, quality**2)
    if cohort:
        z = (means[:people] - np.sort(means[people:])[-max(cohort // 10, 1) :].mean()) / means[people:].std()
    q, share = (
        np.average(values * np.ones_like(weights), 0, weights)[:people] for values in (quality[:, None], shares)
    )
    grown = 1 / (1 + 0.3 / (0.5 * 0.04 * shares.sum(0)[:people]))
    literal = grown * np.exp(-0.2 + 0.7 * q) * (z + 1 - 2 * q - 0.5 * grown)
    observed = recent.blended(parts, np.zeros_like(parts[0]), np.full(2, -np.inf), 1.0, people)
    found = fusion.evidence(observed, 0.5, np.array([0.3, -0.2, 0.7, -1, 2, 0.5]), np.inf, np.inf)
    np.testing.assert_allclose(found, np.minimum(literal, literal * share), rtol=1e-3, atol=1e-4)


@given(seeds)
def test_the_components_part_two_sources_and_find_no_odds_for_it_in_one(rng):
    noise, weights = rng.normal(size=(60, 200)).astype("f4"), np.ones(60, "f4")

    def parted(points):
        return recent.sides(points, weights, np.zeros(200, "f4"), 8)

    half, few = ((rng.permutation(60) < count)[:, None] for count in (30, 6))
    side, odds = parted(noise + 2 * half.astype("f4"))
    assert (odds.tolist(), abs(np.corrcoef(side, half[:, 0])[0, 1]) > 0.95) == ([0, 0], True)
    assert parted(noise + 9 * few.astype("f4"))[1].min() < -5
    assert parted(noise)[1].max() < -7
    assert parted(noise[[0] * 60])[1].max() == -np.inf


def test_evidence_grows_at_half_the_rate_past_the_knee_and_stops_at_the_limit():
    np.testing.assert_array_equal(fusion.bounded(np.array([-9.0, 2, 6, 99, np.nan]), 2.0, 7.0), [-9, 2, 4, 7, np.nan])
