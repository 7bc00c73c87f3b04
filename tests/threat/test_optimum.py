import math

import numpy as np
import pytest
from scipy import special

from hpcswarm import threat
from hpcswarm.threat.adjoint import CORRECTIONS, capture_with_gradient
from hpcswarm.threat.expansion import Expansion

# α, v(0), the capture probability, E, J, β, and the true J of the approximate optimum.
OPTIMA = [
    (1, 2.153695, 0.8194435, 0.2178796, -1.9295909, 1.745740, -1.937353),
    (0.05, 14.73371, 0.2790828, 8.148773, -0.7346697, 12.40739, -0.738892),
    (1e-2, 24.26114, 7.125741e-2, 18.66229, -0.2605466, 30.03241, -0.444581),
    (1e-3, 37.36071, 7.669326e-3, 35.80066, -4.349955e-2, 99.24825, -0.480018),
    (1e-4, 49.86324, 7.854993e-4, 53.55794, -6.141602e-3, 318.2574, -0.493592),
    (1e-5, 62.06666, 7.99961e-5, 71.67558, -7.967551e-4, 1010.866, -0.497965),
    (1e-6, 74.110, 8.1295e-6, 90.1181, -9.824764e-5, 3201.100, -0.499356),
    (1e-8, 97.935, 8.353e-8, 127.864, -1.362166e-6, 32029.59, -0.499936),
]
NUMBERS = ("initial_speed", "capture_probability", "energy", "fitness")


def numbers(escape):
    return np.array([getattr(escape, name) for name in NUMBERS])


@pytest.mark.parametrize("row", OPTIMA)
def test_reference_optima(row):
    full, approximate = threat.optimal_escape(0.2, row[0]), threat.approximate_escape(0.2, row[0])
    assert numbers(full) == pytest.approx(row[1:5], rel=1e-4, abs=0)
    assert full.fitness == pytest.approx(row[4], rel=1e-6, abs=0)
    assert approximate.initial_speed == pytest.approx(row[5], rel=1e-6)
    assert approximate.fitness == pytest.approx(row[6], abs=1e-6)


@pytest.mark.parametrize(
    ("x0", "speed", "captured"),
    [
        (0.05, 59.0568, 0.386928),
        (0.1, 29.5165, 0.335199),
        (0.5, 5.81974, 0.197429),
        (1, 2.76321, 0.129351),
        (2, 1.05919, 0.057147),
    ],
)
def test_reference_optima_at_other_distances(x0, speed, captured):
    assert numbers(threat.optimal_escape(x0, 0.05))[:2] == pytest.approx([speed, captured], 1e-5)


def test_the_error_covers_the_distance_to_a_closer_solution():
    for x0, alpha in 10 ** np.random.default_rng(0).uniform([-1.5, -8], [1.3, 3], (12, 2)):
        closer = threat.optimal_escape(x0, alpha, tolerance=1e-8)
        for tolerance in (1e-3, 1e-6):
            found = threat.optimal_escape(x0, alpha, tolerance=tolerance)
            apart = abs(numbers(found) / numbers(closer) - 1).max()
            assert apart - 1e-8 <= found.relative_error <= tolerance


def test_no_change_to_the_drift_improves_the_fitness():
    best = threat.optimal_escape(0.3, 0.02)
    times = np.linspace(0, 1, 200_001) ** 2
    for wave in (np.ones_like, np.cos, lambda t: np.exp(-30 * t), lambda t: t**8):
        for size in (-0.02, 0.02):
            drift = lambda t: best.drift(t) + size * wave(t)  # noqa: B023, E731
            survival = 1 - threat.capture_probability(0.3, drift, tolerance=1e-9)
            assert math.log(survival) - 0.02 * np.trapezoid(drift(times) ** 2, times) < best.fitness


def test_the_drift_falls_from_the_initial_speed_to_nothing():
    best = threat.optimal_escape(0.2, 0.05)
    assert best.drift(0) == pytest.approx(best.initial_speed, rel=1e-8)
    assert (np.diff(best.drift(np.linspace(0, 1, 200))) < 0).all()
    assert abs(best.drift(1)) < 1e-3


@pytest.mark.parametrize("find", [threat.optimal_escape, threat.approximate_escape])
def test_units_only_rescale(find):
    scaled = find(0.2 * 6e-6, 0.05 / 4e-13, diffusivity=4e-13, duration=90)
    expected = numbers(find(0.2, 0.05)) * [6e-6 / 90, 1, 4e-13, 1]
    assert numbers(scaled) == pytest.approx(expected, rel=2e-6, abs=0)


@pytest.mark.parametrize(("x0", "alpha"), [(0.2, 1e7), (1e-3, 1e8), (25, 1)])
def test_a_weak_optimum_is_the_approximate_one(x0, alpha):
    full, approximate = threat.optimal_escape(x0, alpha), threat.approximate_escape(x0, alpha)
    assert numbers(full) == pytest.approx(numbers(approximate), rel=2e-6, abs=0)


def test_a_tolerance_out_of_reach_gives_no_optimum():
    with pytest.raises(threat.ToleranceError):
        threat.optimal_escape(1e-11, 1)


def test_the_adjoint_is_the_derivative():
    mesh = Expansion(4e-4).mesh(100, 3)
    point = np.array([0.2 + mesh.climbs.sum(axis=0), mesh.speeds.sum(axis=0)])
    step = 1e-7 * np.random.default_rng(0).normal(size=point.shape)
    up, down, here = (capture_with_gradient(*mesh[:2], *point + k * step) for k in (1, -1, 0))
    assert (np.array(here[1:]) * step).sum() == pytest.approx(
        (up[0] - down[0]) / 2, rel=1e-6, abs=0
    )


def test_the_corrections_cancel_the_square_root():
    orders = np.arange(6) + 0.5
    sums = np.arange(1, 7) ** orders[:, None] @ CORRECTIONS
    assert sums == pytest.approx(-special.zeta(-orders), abs=1e-11)
