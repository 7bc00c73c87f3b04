import numpy as np
import pytest
from numpy.testing import assert_allclose

from hpcswarm.flock.definitions import sensor_pattern
from hpcswarm.flock.optics import Optics
from hpcswarm.flock.sensors import read_sensors
from hpcswarm.numerics.arcs import obstacle_arcs, within
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.lanes import WIDTH
from hpcswarm.numerics.obstacles import Cluttered
from hpcswarm.numerics.views import Discs, Eyes


@kernel
def patterns(eyes, bodies, optics):
    return read_sensors(eyes, bodies, optics)


def test_an_obstacle_covers_its_outline_and_unites_with_discs():
    arcs = obstacle_arcs(np.array([1j]), np.array([10, -8 + 0j]), np.array([5, 32**0.5]), 0, False)
    assert_allclose(arcs[[0, -1]], [[0, 1 / 12], [11 / 12, 1]], atol=1e-15)
    assert_allclose(np.diff(arcs).sum(), 1 / 6 + 1 / 2)


def assert_references(eyes, bodies, optics, centres, radii):
    (found,) = patterns(eyes, bodies, optics)
    discs = (bodies.x + 1j * bodies.y)[0, : bodies.number]
    for k, eye in enumerate((eyes.x + 1j * eyes.y)[0]):
        heading = eyes.headings[0, k] + optics.origin * 2 * np.pi
        arcs = obstacle_arcs(discs - eye, centres - eye, radii, heading, optics.tangent)
        on = sensor_pattern(
            within(arcs, optics.span, optics.span), optics.sensors, optics.threshold
        )
        bits = np.unpackbits(found[:, k].copy().view(np.uint8), bitorder="little")
        assert np.array_equal(bits, np.pad(on, (0, -len(on) % 32)))


def any_optics(rng):
    span = float(rng.choice([1, 1, 1, 0.999, 0.71, 0.25, 1 / 360]))
    sensors = int(rng.choice([40, 40, 1, 3, 32, 60, 61, 64, 250, 1000, 4096]))
    threshold = float(rng.choice([0.5, 0.5, 0, 0.1, 1 / 3, 0.999, 0.99999]))
    return Optics(
        1.0, 1.0, bool(rng.integers(2)), (span < 1) * -span / 2, span, sensors, threshold, 0, 0
    )


def tile(x, y, headings):
    return Eyes(x, y, headings, np.array([0]), np.array([WIDTH]))


@pytest.mark.slow
def test_sensors_are_the_references():
    rng = np.random.default_rng(1)
    for _ in range(3000):
        number, spread = int(rng.choice([1, 7, 49, 120, 400])), 10 ** rng.uniform(0.5, 3.5)
        discs = rng.normal(0, spread, (2, 1, 400)) * rng.choice([1, 1, 0.05], (2, 1, 1))
        discs += rng.normal(0, spread, (2, 1, 1)) * rng.choice([0, 1, 100])
        eyes = rng.normal(0, 10 ** rng.uniform(-1, 1), (3, 1, WIDTH))
        if rng.random() < 0.2:
            discs, eyes = discs.round(), eyes.round() * [[[1]], [[1]], [[np.pi / 4]]]
        none = np.empty(0, complex), np.empty(0)
        assert_references(tile(*eyes), Discs(*discs, number), any_optics(rng), *none)


@pytest.mark.slow
def test_sensors_among_obstacles_are_the_references():
    rng = np.random.default_rng(1)
    for _ in range(1000):
        eyes = tile(*rng.uniform(-3, 3, (3, 1, WIDTH)))
        radii = 10 ** rng.uniform(-3, rng.uniform(0, 6), rng.choice([1, 3, 40]))
        centres = (radii + 5.3 + rng.exponential(30)) * np.exp(7j * rng.random(len(radii)))
        discs, number = rng.normal(0, 40, (2, 1, WIDTH)), int(rng.choice([0, 5, WIDTH]))
        bodies = Cluttered(*discs, number, centres, radii)
        assert_references(eyes, bodies, any_optics(rng), centres, radii)
