import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from hpcswarm.flock.optics import Optics
from hpcswarm.flock.reference import sensor_pattern
from hpcswarm.flock.sensors import read_sensors
from hpcswarm.numerics.arcs import obstacle_arcs
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.lanes import WIDTH
from hpcswarm.numerics.obstacles import Cluttered
from hpcswarm.numerics.views import Eyes


@kernel
def patterns(eyes, bodies, optics):
    return read_sensors(eyes, bodies, optics)


def test_an_obstacle_covers_its_outline_and_unites_with_discs():
    arcs = obstacle_arcs(np.array([1j]), np.array([10, -8 + 0j]), np.array([5, 32**0.5]), 0, False)
    assert_allclose(arcs[[0, -1]], [[0, 1 / 12], [11 / 12, 1]], atol=1e-15)
    assert_allclose(np.diff(arcs).sum(), 1 / 6 + 1 / 2)


@pytest.mark.slow
def test_sensors_among_obstacles_are_the_references():
    rng = np.random.default_rng(1)
    for _ in range(1000):
        x, y = rng.uniform(-3, 3, (2, 1, WIDTH))
        eyes = Eyes(x, y, rng.uniform(-7, 7, (1, WIDTH)), np.array([0]), np.array([WIDTH]))
        radii = 10 ** rng.uniform(-3, rng.uniform(0, 6), rng.choice([1, 3, 40]))
        centres = (radii + 5.3 + rng.exponential(30)) * np.exp(7j * rng.random(len(radii)))
        discs, number = rng.normal(0, 40, (2, 1, WIDTH)), int(rng.choice([0, 5, WIDTH]))
        sensors, tangent = int(rng.choice([40, 4096])), bool(rng.integers(2))
        optics = Optics(1.0, 1.0, tangent, 0.0, 1.0, sensors, 0.5, 0, 0)
        (found,) = patterns(eyes, Cluttered(*discs, number, centres, radii), optics)
        for k, eye in enumerate((x + 1j * y)[0]):
            offsets = (discs[0] + 1j * discs[1])[0, :number] - eye
            arcs = obstacle_arcs(offsets, centres - eye, radii, eyes.headings[0, k], tangent)
            bits = np.unpackbits(found[:, k].copy().view(np.uint8), bitorder="little")
            assert_array_equal(bits[:sensors], sensor_pattern(arcs, sensors, 0.5))
