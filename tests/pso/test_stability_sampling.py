"""The kernels against their reference, and what is sampled against exact results."""

import math

import numpy as np
import pytest

from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.lanes import WIDTH, store
from hpcswarm.numerics.streams import uniform_pair
from hpcswarm.pso import stability
from hpcswarm.pso.stability import fates, products, reference
from hpcswarm.pso.stability.recursion import Recursion
from hpcswarm.pso.stability.sampling import on_unit_circle, pulls_of

SEED = 5
PARTICLES = [(0.7, 2.0, 2.0), (-0.4, 0.5, 3.0), (0.0, 1.0, 1.5), (1.2, -0.5, 1.0)]


@kernel
def _drawn(seed, block, steps):
    starts, draws = np.empty((2, WIDTH)), np.empty((2, steps, WIDTH))
    x, v = on_unit_circle(seed, block)
    store(starts, 0, x)
    store(starts, 1, v)
    state = pulls_of(seed, block)
    for step in range(steps):
        r1, r2, state = uniform_pair(state)
        store(draws[0], step, r1)
        store(draws[1], step, r2)
    return starts, draws


def samples(block, steps):
    """Each sample's start, and its rows (r1, r2)."""
    (x, v), draws = _drawn(SEED, block, steps)
    return list(zip(x + 1j * v, draws.T, strict=True))


def recursion(omega, alpha1, alpha2):
    return Recursion.of(stability.Particle(omega=omega, alpha1=alpha1, alpha2=alpha2))


@pytest.mark.parametrize("particle", PARTICLES)
def test_a_product_grows_as_the_reference_does(particle):
    skipped = products.SKIPPED * products.STRETCH
    steps = skipped + products.COUNTED * products.STRETCH
    ours = products.product_exponents(np.array([1]), recursion(*particle), SEED, 2)[0]
    for lane in (0, WIDTH - 1):
        start, draws = samples(3, steps)[lane]
        total, early = (
            n * reference.exponent(*particle, start, draws[:n]) for n in (steps, skipped)
        )
        # The two norms differ at each end by a factor of a few, where other draws would give 50.
        assert ours[lane] * (steps - skipped) == pytest.approx(total - early, abs=3)


def test_a_product_that_reaches_zero_goes_on():
    # Without noise, a pull of 1 at ω = 0 lands on g at every step.
    dead = recursion(0, 1, 1)._replace(alpha1=0.0, alpha2=0.0)
    assert np.isfinite(products.product_exponents(np.array([0]), dead, SEED, 0)).all()


@pytest.mark.parametrize("particle", PARTICLES)
def test_finite_time_exponents_are_the_references(particle):
    expected = np.array(
        [reference.exponent(*particle, *s) for b in (0, 1) for s in samples(b, 40)]
    )[:20]
    growth = stability.finite_time_exponents(*particle, 40, samples=20, seed=SEED)
    assert growth.exponents == pytest.approx(expected, abs=1e-10)
    assert growth.of_mean == pytest.approx(math.log(np.exp(40 * expected).mean()) / 40, abs=1e-8)
    assert growth.growing == (expected > 0).mean()


@pytest.mark.parametrize(("p", "near", "far"), [(0.0, 0.1, 5.0), (0.7, 0.0, 1e150)])
@pytest.mark.parametrize("particle", PARTICLES)
def test_each_particle_stops_where_the_reference_does(particle, p, near, far):
    expected = []
    for sample in samples(4, 30):
        x, v = reference.path(*particle, p, *sample).T
        distances = np.hypot(x - np.clip(x, 0, p), v)
        expected.append(next((d for d in distances if not near <= d < far), distances[-1]))
    ours = fates.last_squares(np.array([4]), (*particle, p), near, far, 30, SEED)[0]
    assert np.sqrt(ours) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("particle", [(0.7, 0, 2.5), (-0.5, 1.5, 1.5)])
def test_the_measure_is_where_the_reference_spends_its_time(particle):
    draws = np.random.default_rng(1).random((400, 300, 2))
    x, v = np.concatenate([reference.path(*particle, 0, 1 + 0j, d)[50:] for d in draws]).T
    seen = np.histogram(np.arctan2(v, x) % math.pi, 36, (0, math.pi))[0] / len(x)
    measure = stability.invariant_measure(*particle)
    solved = np.histogram(measure.angles % math.pi, 36, (0, math.pi), weights=measure.density)[0]
    assert solved * math.radians(1) == pytest.approx(seen, abs=0.005)


def test_resampling_finds_the_exact_second_moment():
    found = stability.generalised_exponent(0.7, 2, 2, 2, seed=1)
    assert abs(found.value - 0.116584) < 4 * found.error < 0.005


@pytest.mark.parametrize("order", [-0.25, 0, 1, 3])
def test_without_inertia_any_order_has_its_exact_value(order):
    # s is uniform on [0, 4], and L(q) = log E|1 - s|^q.
    exact = math.log((1 + 3 ** (order + 1)) / (4 * (order + 1)))
    found = stability.generalised_exponent(0, 0, 4, order, walkers=512, steps=500, seed=1)
    assert abs(found.value - exact) <= 4 * found.error < 0.01


def test_a_small_population_is_corrected_for_its_bias():
    found = stability.generalised_exponent(0, 0, 4, 2, walkers=16, steps=20_000, seed=1)
    # Uncorrected, 16 walkers fall short by about 0.05, or 80 standard errors.
    assert abs(found.value - math.log(7 / 3)) < 3 * found.error


def test_finite_time_exponents_tend_to_the_lyapunov_exponent():
    growth = stability.finite_time_exponents(0.7, 2, 2, 20_000, samples=320, seed=1)
    assert abs(growth.mean + 0.06621) < 4 * growth.error < 1e-3


@pytest.mark.parametrize(
    ("particle", "shares"),
    [
        ((0.7, 1, 1), (0, 1, 0)),
        ((1.1, 1, 1), (1, 0, 0)),
        ((0.5, 0, 0), (0, 0, 1)),
        ((1.7e308, 1.7e308, -1.7e308), (1, 0, 0)),
    ],
)
def test_far_from_the_edge_every_particle_has_the_same_fate(particle, shares):
    assert stability.escape_probability(*particle, samples=50, steps=5000, seed=1)[:3] == shares


@pytest.mark.parametrize(("far", "escaped"), [(1e20, 1 / 2), (1e60, 1 / 4)])
def test_on_the_edge_escape_is_a_fair_gamblers_ruin(far, escaped):
    sizes = {"steps": 10**7, "samples": 2000, "seed": 1}
    fate = stability.escape_probability(0, 0, 4.59112, near=1e-20, far=far, **sizes)
    assert abs(fate.escaped - escaped) < 4 * fate.error < 0.05
    assert fate.undecided == 0


def test_the_neutral_edge_starts_at_the_critical_one_and_moves_in_with_the_gap():
    edges = [stability.neutral_alpha(0.55, gap, samples=4000, seed=1) for gap in (0, 0.1, 1, 2.5)]
    assert edges[0].value == pytest.approx(5.1047, rel=0.01)
    assert (np.diff([edge.value for edge in edges]) < -0.1).all()
    # Other random numbers confirm that half converge there.
    share = stability.convergence_probability(0.55, *2 * [edges[2].value / 2], 1, seed=2)
    assert share.value == pytest.approx(0.5, abs=0.035)
    assert math.isnan(stability.neutral_alpha(1.1, 1, seed=1).value)
