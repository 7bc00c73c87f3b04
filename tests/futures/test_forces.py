import math

import numpy as np
import pytest

from hpcswarm import InputError
from hpcswarm.futures import entropic_drift, entropic_force

# Z and F by quadrature of the transfer matrix, for the default box.
EXACT = {0.1: (0.30580302, 7.4897052), 0.25: (0.60178777, 2.6526684), 0.4: (0.77272646, 0.8565631)}


def in_square(points):
    return ((points > 0) & (points < 1)).all(axis=1)


@pytest.mark.parametrize("x", EXACT)
def test_the_force_in_a_box(x):
    found, (survival, force) = entropic_force(x, samples=10**6, seed=1, threads=1), EXACT[x]
    assert found.error[0] < 0.05
    assert found.force[0] == pytest.approx(force, abs=4 * found.error[0])
    assert found.entropy == pytest.approx(math.log(survival), abs=4 * found.entropy_error)


@pytest.mark.parametrize("region", [1, in_square])
def test_axes_multiply(region):
    found = entropic_force([0.1, 0.75], region, samples=10**5, seed=1, threads=1)
    assert (abs(found.force - [EXACT[0.1][1], -EXACT[0.25][1]]) < 4 * found.error).all()
    survival = EXACT[0.1][0] * EXACT[0.25][0]
    assert found.entropy == pytest.approx(math.log(survival), abs=4 * found.entropy_error)


def test_a_box_and_its_function_see_the_same_paths():
    options = {"samples": 1001, "path_steps": 7, "seed": 2}
    box, function = (entropic_force(0.3, region, **options) for region in (1, in_square))
    assert box.survivors == function.survivors
    assert box.force == pytest.approx(function.force, rel=1e-12)


def test_units_scale_out():
    plain = entropic_force(0.25, seed=1)
    scaled = entropic_force(2.5, 10, diffusivity=25, horizon=0.2, temperature=3, seed=1)
    assert scaled.force == pytest.approx(0.3 * plain.force)


def test_errors_are_the_scatter_between_seeds():
    found = [entropic_force(0.1, samples=1000, seed=seed, threads=1) for seed in range(400)]
    for value, error in (("force", "error"), ("entropy", "entropy_error")):
        values, errors = ([getattr(each, name) for each in found] for name in (value, error))
        assert np.std(values) == pytest.approx(np.mean(errors), rel=0.15)


def test_a_particle_settles_in_the_middle():
    track = entropic_drift(0.1, samples=2000, moves=500, seed=1, threads=1).positions[:, 0]
    assert track[:50].max() > 0.45
    assert track[100:].mean() == pytest.approx(0.5, abs=0.01)
    assert track[100:].std() == pytest.approx(0.01, abs=0.004)


def test_without_survivors_there_is_no_force():
    found = entropic_force([0.5, 0.5], [1, 100], horizon=10, samples=100, seed=1)
    assert np.isnan(found.force).all()
    assert (found.survivors[0], found.entropy) == (0, -math.inf)
    with pytest.raises(InputError, match=r"no path from 0\.5 survives"):
        entropic_drift(0.5, horizon=10, samples=100, seed=1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: entropic_force(1.5), "within the walls"),
        (lambda: entropic_force([0.1, 0.2], [1, 1, 1]), "for each axis"),
        (lambda: entropic_force(0.1, lambda points: True), "one flag for each point"),
        (lambda: entropic_drift(0.1, mobility=1, seed=1), "would end in a wall"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(InputError, match=message):
        call()
