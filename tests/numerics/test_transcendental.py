import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from hpcswarm.numerics import lanes, transcendental
from hpcswarm.numerics.compiler import kernel

NAMES = ["sin", "cos", "abs_sin_pi", "exp", "log", "power"]
SPECIAL = [0.0, 5e-324, 1e-310, 0.5, 1.0, 2.0, 1e5, 1.7e308, math.inf]
SPECIAL = np.array([*SPECIAL, *np.negative(SPECIAL), math.nan])
PI = 4 * np.arctan(np.longdouble(1))

# The C library's long double functions are the oracle.
extended = pytest.mark.skipif(np.finfo(np.longdouble).eps > 1e-18, reason="needs long doubles")


@kernel
def _all_functions(xs, ys, results):
    for start in range(0, len(xs), lanes.WIDTH):
        x = lanes.load(xs, start)
        lanes.store(results[0], start, transcendental.sin(x))
        lanes.store(results[1], start, transcendental.cos(x))
        lanes.store(results[2], start, transcendental.abs_sin_pi(x))
        lanes.store(results[3], start, transcendental.exp(x))
        lanes.store(results[4], start, transcendental.log(x))
        lanes.store(results[5], start, transcendental.power(x, lanes.load(ys, start)))


def ours(name, x, y=1.0):
    size = len(x) + -len(x) % lanes.WIDTH
    results = np.empty((len(NAMES), size))
    _all_functions(np.resize(x, size), np.resize(y, size), results)
    return results[NAMES.index(name), : len(x)]


def ulps(values, exact):
    return abs(values - exact) / np.spacing(abs(exact).astype(float))


def uniform(low, high, seed=0):
    return np.random.default_rng(seed).uniform(low, high, 100_000)


@extended
@pytest.mark.parametrize("name", ["sin", "cos"])
def test_waves_are_within_three_ulps_even_beside_their_zeros(name):
    zeros = np.arange(-600_000, 600_000, 7) * (math.pi / 2)
    x = np.concatenate([uniform(-7, 7), uniform(-1e6, 1e6), 10 ** uniform(-300, 0), zeros])
    assert ulps(ours(name, x), getattr(np, name)(x.astype(np.longdouble))).max() < 3


@extended
@pytest.mark.parametrize("name", ["sin", "cos"])
def test_waves_are_right_at_every_magnitude(name):
    x = np.concatenate([2 ** uniform(0, 1024), -(2 ** uniform(30, 60))])
    assert abs(ours(name, x) - getattr(np, name)(x.astype(np.longdouble))).max() < 1e-15


@extended
def test_abs_sin_pi_is_within_three_ulps():
    x = np.concatenate([uniform(-0.5, 0.5), uniform(-1e9, 1e9)])
    exact = abs(np.sin(PI * (x - np.round(x))))
    assert ulps(ours("abs_sin_pi", x), exact).max() < 3
    assert_array_equal(ours("abs_sin_pi", [-3.0, 1e300, 2.5, math.inf]), [0, 0, 1, math.nan])


@extended
def test_exp_is_within_two_ulps_down_to_subnormal_results():
    x = np.concatenate([uniform(-1, 1), uniform(-746, 709.78), uniform(-746, -700)])
    assert ulps(ours("exp", x), np.exp(x.astype(np.longdouble))).max() < 2


@extended
def test_log_is_within_three_ulps_from_subnormal_arguments_up():
    x = np.concatenate([uniform(0.5, 2), 1 + uniform(-1e-9, 1e-9), 2 ** uniform(-1074, 1024)])
    assert ulps(ours("log", x), np.log(x.astype(np.longdouble))).max() < 3


@extended
@pytest.mark.parametrize(("octaves", "most"), [(1, 1000), (10, 100), (1000, 1)])
def test_the_error_of_a_power_grows_only_with_the_exponent(octaves, most):
    x, y = 2 ** uniform(-octaves, octaves), uniform(-most, most, seed=1)
    assert (ulps(ours("power", x, y), x.astype(np.longdouble) ** y) < 2 + 2 * abs(y)).all()


@pytest.mark.parametrize("name", ["sin", "cos", "exp", "log"])
def test_special_arguments_agree_with_numpy(name):
    with np.errstate(all="ignore"):
        expected = getattr(np, name)(SPECIAL)
    np.testing.assert_allclose(ours(name, SPECIAL), expected, rtol=1e-13, atol=0)


def test_special_powers_agree_with_numpy():
    x, y = np.array(list(itertools.product(abs(SPECIAL), SPECIAL))).T
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(ours("power", x, y), x**y, rtol=1e-13, atol=0)
    assert np.isnan(ours("power", [-2.0, -math.inf], 0.5)).all()


def test_exact_values_are_exact():
    assert [ours(name, [0.0])[0] for name in ("sin", "cos", "exp")] == [0, 1, 1]
    assert ours("log", [1.0]) == 0
    exponents = np.arange(-1074.0, 1024)
    assert_array_equal(ours("power", np.full(len(exponents), 2.0), exponents), 2**exponents)


@pytest.mark.parametrize("name", NAMES)
def test_special_neighbours_change_no_bit(name):
    x, y = uniform(0, 50), uniform(-9, 9, seed=1)
    mixed = x.copy()
    mixed[::2] = np.resize(SPECIAL, len(x) // 2)
    assert_array_equal(ours(name, mixed, y)[1::2], ours(name, x, y)[1::2])
