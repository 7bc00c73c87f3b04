"""Exponents and curves, against values from an independent prototype and against exact results."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate

from hpcswarm import InputError
from hpcswarm.pso import stability
from hpcswarm.pso.stability import lyapunov, products

# ω, α, then λ and L(2), each for α1 = α2 and for α1 = 0.
EXPONENTS = [
    (-0.8, 0.5, -0.08532, -0.08735, -0.163902, -0.160367),
    (-0.5, 1, -0.33702, -0.32723, -0.651493, -0.609910),
    (-0.5, 3, 0.23746, 0.14447, 0.748200, 0.869302),
    (0, 2, -1.5, -1, -1.791759, -1.098612),
    (0, 4, -0.26406, -0.17604, 0.510826, 0.847298),
    (0.3, 3, -0.45725, -0.30699, -0.597260, -0.136202),
    (0.55, 4, -0.14893, -0.00113, 0.022949, 0.482375),
    (0.55, 5, -0.01759, 0.16958, 0.518168, 1.028689),
    (0.7, 2, -0.14211, -0.10386, -0.213027, -0.073100),
    (0.7, 4, -0.06621, 0.05218, 0.116584, 0.509487),
    (0.815, 2, -0.06995, -0.03531, -0.076637, 0.048513),
    (0.9, 4, 0.03178, 0.12308, 0.257962, 0.581838),
    (1.1, 1, 0.05902, 0.07073, 0.140552, 0.185512),
]
PARTICLES = [
    ((omega, split * alpha, (1 - split) * alpha), values[k], values[2 + k])
    for omega, alpha, *values in EXPONENTS
    for k, split in enumerate((0.5, 0))
]
# ω, then the α at λ = 0 and at L(2) = 0, each for α1 = α2 and for α1 = 0.
EDGES = np.array(
    [
        (-0.8, 0.8157, 0.8338, 0.7855, 0.7714),
        (-0.5, 2.1421, 2.3676, 1.8947, 1.8000),
        (0, 4.6391, 4.5911, 3.4286, 3.0000),
        (0.3, 5.1211, 4.3843, 3.9709, 3.2118),
        (0.55, 5.1047, 4.0070, 3.9388, 2.8862),
        (0.7, 4.7729, 3.5549, 3.4971, 2.3538),
        (0.9, 3.0352, 1.7587, 1.8240, 1.0364),
    ]
)
ROUGH = {"tolerance": 1e-3, "seed": 1, "threads": 1}

moderate = st.tuples(st.floats(-1.5, 1.5), st.floats(-3, 5), st.floats(-3, 5))
anything = st.tuples(*3 * [st.floats(allow_nan=False, allow_infinity=False)])


@pytest.mark.parametrize(("particle", "exponent", "mean_square"), PARTICLES)
def test_the_measure_and_the_second_moment_match_the_table(particle, exponent, mean_square):
    result = lyapunov(*particle, method="measure")
    assert result.exponent == pytest.approx(exponent, abs=1e-4)
    assert result.mean_square_exponent == pytest.approx(mean_square, abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize(("particle", "exponent", "_"), PARTICLES)
def test_monte_carlo_matches_the_table_by_default(particle, exponent, _):
    assert lyapunov(*particle, seed=1).exponent == pytest.approx(exponent, abs=1e-4)


@pytest.mark.parametrize("method", ["monte-carlo", "measure"])
def test_unequal_pulls_match_the_prototype(method):
    assert lyapunov(0.6, 1, 3, method=method, seed=1).exponent == pytest.approx(-0.08262, abs=1e-4)


def test_the_errors_of_monte_carlo_are_honest():
    results = [
        lyapunov(*particle, tolerance=2e-4, seed=k) for k, (particle, *_) in enumerate(PARTICLES)
    ]
    scores = [(r.exponent - row[1]) / r.error for r, row in zip(results, PARTICLES, strict=True)]
    # The 99.9% interval for the root mean square of 26 standard normal numbers.
    assert 0.57 < math.sqrt(np.mean(np.square(scores))) < 1.48


@pytest.mark.parametrize(("column", "split"), [(1, 0.5), (2, 0)])
def test_the_curves_match_the_table(column, split):
    curves = stability.critical_curves(EDGES[:, 0], split, threads=1)
    assert curves.critical == pytest.approx(EDGES[:, column], abs=1e-3)
    assert curves.mean_square == pytest.approx(EDGES[:, column + 2], abs=1e-4)


@pytest.mark.parametrize(("omega", "split"), [(0.6, 0.25), (0.2, -1), (0.99, 0.5), (-0.99, 0.5)])
def test_monte_carlo_changes_sign_at_the_edge_of_any_split(omega, split):
    edge = stability.critical_alpha(omega, split)
    for factor, verdict in ((0.98, "stable"), (1.02, "unstable")):
        pulls = factor * edge * split, factor * edge * (1 - split)
        result = lyapunov(omega, *pulls, tolerance=1e-4, seed=1)
        assert result.verdict == verdict
        assert result.margin == pytest.approx((1 - factor) * edge, rel=1e-3)


@given(st.floats(-0.99, 0.99), st.floats(-2, 3))
def test_the_second_moment_is_level_on_its_curve(omega, split):
    alpha = stability.mean_square_alpha(omega, split)
    assert abs(stability.mean_square_exponent(omega, split * alpha, (1 - split) * alpha)) < 1e-8


@given(moderate)
def test_the_second_moment_is_that_of_the_mean_kronecker_square(particle):
    omega, alpha1, alpha2 = particle
    # Two Gauss points in each of r1 and r2 integrate a quadratic exactly.
    nodes = 0.5 + np.array([-1, 1]) / math.sqrt(12)
    steps = [
        [[omega, -s], [omega, 1 - s]] for s in np.add.outer(alpha1 * nodes, alpha2 * nodes).flat
    ]
    radius = abs(np.linalg.eigvals(np.mean([np.kron(m, m) for m in steps], axis=0))).max()
    assert stability.mean_square_exponent(*particle) == pytest.approx(math.log(radius), abs=3e-5)


@settings(max_examples=40)
@given(moderate | anything)
def test_both_methods_agree_and_keep_within_the_exact_bounds(particle):
    sampled, solved = lyapunov(*particle, **ROUGH), stability.invariant_measure(*particle)
    assert abs(sampled.exponent - solved.exponent) < 5 * sampled.error + 1e-4
    slack = 5 * sampled.error + 1e-5
    assert sampled.exponent < sampled.mean_square_exponent / 2 + slack
    assert not particle[0] or sampled.exponent > math.log(abs(particle[0])) / 2 - slack
    assert solved.density.min() >= 0
    assert solved.density.mean() * math.tau == pytest.approx(1)


@pytest.mark.parametrize("method", ["monte-carlo", "measure"])
@pytest.mark.parametrize(
    ("particle", "exponent"),
    [
        ((0.5, 0, 0), 0),
        ((1, 0, 0), 0),
        ((-1, 0, 0), 0),
        ((-3, 0, 0), math.log(3)),
        ((1.7e308, 1, 1), math.log(1.7e308)),
        # E log r = -1, and E log(r1 + r2) = log 4 - 3/2.
        ((0.5, 0, -1e300), math.log(1e300) - 1),
        ((0, 1.7e308, 1.7e308), math.log(1.7e308) + math.log(4) - 1.5),
        ((0, 0, -1), integrate.quad(math.log1p, 0, 1)[0]),
    ],
)
def test_extreme_parameters_give_the_exact_exponent(particle, exponent, method):
    result = lyapunov(*particle, method=method, tolerance=1e-4, seed=1)
    assert result.exponent == pytest.approx(exponent, abs=4 * result.error + 1e-7)


@pytest.mark.parametrize("omega", [-0.01, 0.003])
def test_the_measure_resolves_a_slight_inertia(omega):
    sampled = lyapunov(omega, 2.3, 2.3, tolerance=1e-4, seed=1)
    solved = stability.invariant_measure(omega, 2.3, 2.3)
    assert solved.exponent == pytest.approx(sampled.exponent, abs=4e-4)


def test_a_slow_turn_is_not_mistaken_for_growth():
    # One turn takes 200,000 steps, and shrinks the state by √ω at each.
    result = lyapunov(0.99999, 1e-9, 1e-9, **ROUGH)
    assert result.exponent == pytest.approx(math.log(0.99999) / 2, rel=0.01)
    assert result.verdict == "stable"


def test_a_run_stops_at_the_first_block_that_meets_the_tolerance():
    result = lyapunov(0.7, 2, 2, tolerance=5e-5, seed=3)
    blocks, recursion = result.steps // products.BLOCK_STEPS, products.Recursion.of(result.particle)
    rows = products.product_exponents(np.arange(blocks), recursion, 3, 0)
    errors = [rows[:n].std(ddof=1) / math.sqrt(rows[:n].size) for n in range(16, blocks + 1)]
    assert errors[-1] <= 5e-5 < min(errors[:-1])
    assert (result.exponent, result.error) == pytest.approx((rows.mean(), errors[-1]), rel=1e-9)


def test_a_drawn_seed_gives_the_same_numbers_again():
    first, second = (lyapunov(0.7, 2, 2, tolerance=1e-3) for _ in range(2))
    assert first.exponent != second.exponent
    assert lyapunov(0.7, 2, 2, tolerance=1e-3, seed=first.seed) == first


@pytest.mark.parametrize(
    ("particle", "phrases"),
    [
        ((0.7, 1, 1), ["Stable", "2.77 inside the edge", "4.773"]),
        ((0.7, 2, 2), ["Stable", "0.773 inside", "variance", "3.497"]),
        ((0.7, 0, 4), ["Unstable", "0.445 beyond the edge", "3.555"]),
        ((0, 0, 4.59112), ["Critical"]),
        ((0.7, 0, 0), ["Critical", "from 0 to 4.773"]),
        ((0.7, -1, -1), ["Unstable", "from 0 to 4.773"]),
        ((1.1, 0.5, 0.5), ["Unstable", "between -1 and 1"]),
    ],
)
def test_the_verdict_is_in_plain_words(particle, phrases):
    text = str(lyapunov(*particle, **ROUGH))
    assert all(phrase in text for phrase in phrases)
    assert ("variance" in text) == ("variance" in phrases)


@pytest.mark.parametrize(
    ("call", "complaint"),
    [
        (lambda: lyapunov(math.nan, 1, 1), "omega = nan"),
        (lambda: lyapunov(0.7, 1, math.inf), "alpha2 = inf"),
        (lambda: lyapunov(0.7, 1, 1, tolerance=0), "tolerance = 0"),
        (lambda: lyapunov(0.7, 1, 1, tolerance=1e-300), "ask for .* or more"),
        (lambda: lyapunov(0.7, 1, 1, tolerence=1), "did you mean 'tolerance'"),
        (lambda: stability.critical_curves([]), "one or more"),
        (lambda: stability.critical_curves([0.5, math.nan]), "omega = nan"),
        (lambda: stability.generalised_exponent(0.7, 1, 1, 100), "order = 100"),
        (lambda: stability.finite_time_exponents(0.7, 1, 1, 10**9), "would take hours"),
        (lambda: stability.escape_probability(0.7, 1, 1, near=2), "near = 2"),
        (lambda: stability.neutral_alpha(0.7, -1), "gap = -1"),
        (lambda: stability.neutral_alpha(1.5, 1, samples=0), "samples = 0"),
    ],
)
def test_bad_input_is_named(call, complaint):
    with pytest.raises(InputError, match=complaint):
        call()


def test_pulls_that_all_but_cancel_have_their_edge_too():
    edge = stability.critical_alpha(0.5, 1e6) * 1e6
    assert lyapunov(0.5, 0.98 * edge, -0.98 * edge, **ROUGH).verdict == "stable"
    assert lyapunov(0.5, 1.02 * edge, -1.02 * edge, **ROUGH).verdict == "unstable"
