"""Particle swarms and their Lyapunov exponents."""

import functools
import math
from collections.abc import Callable

import numba
import numpy as np

from benchmarks.tables import BESIDE, Table, beside
from benchmarks.timing import fresh_seed, least_cpu, race
from hpcswarm import pso
from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.lanes import WIDTH

PSO = Table("pso", "Task", *BESIDE)

_PARTICLES, _ITERATIONS, _STEPS = 25, 300, 1_000_000


@PSO.cases(
    "An iteration of `minimize`, {} particles in {} dimensions",
    (25, 2),
    (25, 10),
    (37, 50),
    (100, 100),
)
def _vectorised(particles: int, dim: int) -> list[str]:
    import minionpy
    from pyswarms.single import GlobalBestPSO

    def sphere(points: Floats) -> Floats:
        return np.asarray(np.square(points).sum(axis=1))

    def with_pyswarms() -> None:
        weights, bounds = {"w": 0.73, "c1": 1.5, "c2": 1.5}, tuple(np.transpose(box))
        GlobalBestPSO(particles, dim, weights, bounds).optimize(sphere, _ITERATIONS, verbose=False)

    def with_minion() -> None:
        options = {"population_size": particles, "x_tol": -1, "f_tol": -1}
        minionpy.PSO(sphere, box, maxevals=particles * _ITERATIONS, options=options).optimize()

    box = [(-5.0, 5.0)] * dim
    ours = functools.partial(_minimize, sphere, box, particles=particles, vectorized="rows")
    return beside(*race(ours, {"pyswarms": with_pyswarms, "minionpy": with_minion}, _ITERATIONS))


@PSO.cases("The same a point at a time, {} in {}", (25, 10))
def _pointwise(particles: int, dim: int) -> list[str]:
    import colonyx
    import pygmo

    def distance(point: Floats) -> float:
        return math.hypot(*point[:2])

    class Problem:
        def fitness(self, point: Floats) -> list[float]:
            return [distance(point)]

        def get_bounds(self) -> Floats:
            return np.transpose(box)

    box = [(-5.0, 5.0)] * dim
    colony = colonyx.AutoColony(mode="pso", n_iterations=_ITERATIONS, n_particles=particles)
    population, swarm = (
        pygmo.population(Problem(), particles),
        pygmo.algorithm(pygmo.pso(_ITERATIONS)),
    )
    peers = {
        "colonyx": lambda: colony.fit(distance, bounds=box),
        "pygmo": lambda: swarm.evolve(population),
    }
    return beside(*race(lambda: _minimize(distance, box, particles=particles), peers, _ITERATIONS))


def _minimize(
    function: Callable[[Floats], object], box: list[tuple[float, float]], **options: object
) -> None:
    pso.minimize(function, box, seed=fresh_seed(), maxiter=_ITERATIONS - 1, **options)


@functools.cache
def _updates(dim: int) -> Floats:
    """For each function, the time of an update here and in pygmo. Both use the same weights."""
    import pygmo

    times, iterations, seeds = [], 3000 // dim, fresh_seed() + np.arange(WIDTH)
    rules = {"method": "pso", "boundary": "none", "particles": _PARTICLES}
    for number in range(1, 29):
        population = pygmo.population(pygmo.cec2013(number, dim), _PARTICLES)
        theirs = functools.partial(pygmo.algorithm(pygmo.pso(iterations)).evolve, population)
        ours = functools.partial(
            pso.trials, pso.cec2013(number, dim), seeds, iterations=iterations, **rules
        )
        # An abandoned run would make fewer updates than it is credited with.
        assert not ours().diverged.any()
        times.append(least_cpu(ours, theirs, budget=0.03))
    return np.array(times) / [WIDTH, 1] / (_PARTICLES * iterations)


@PSO.cases("A particle's update in `trials`, over CEC2013 in {} dimensions", (10,), (30,), (50,))
def _whole_suite(dim: int) -> list[str]:
    ours, theirs = _updates(dim).mean(axis=0)
    return beside(ours, {"pygmo": theirs}, target=30)


@PSO.cases("The same on the function that gains least, in {}", (10,), (30,), (50,))
def _worst_function(dim: int) -> list[str]:
    ours, theirs = min(_updates(dim), key=lambda pair: pair[1] / pair[0])
    return beside(ours, {"pygmo": theirs}, target=5)


@numba.njit
def _plain_loop(omega: float, alpha1: float, alpha2: float) -> float:
    x, v, total = 1.0, 0.0, 0.0
    for _ in range(_STEPS):
        v = omega * v - (alpha1 * np.random.random() + alpha2 * np.random.random()) * x
        x += v
        size = math.sqrt(x * x + v * v)
        x, v, total = x / size, v / size, total + math.log(size)
    return total / _STEPS


def _numpy_loop(omega: float, alpha1: float, alpha2: float) -> float:
    random, (x, v, total) = np.random.default_rng().random, np.ones((3, 1000))
    for _ in range(_STEPS // len(x)):
        v = omega * v - (alpha1 * random(len(x)) + alpha2 * random(len(x))) * x
        x = x + v
        size = np.sqrt(x * x + v * v)
        x, v, total = x / size, v / size, total + np.log(size)
    return float((total - 1).sum() / _STEPS)


@PSO.cases("A step of the Lyapunov product, ω = {}, α = {} + {}", (0.7, 2.0, 2.0), (-0.5, 0.0, 3.0))
def _lyapunov(*particle: float) -> list[str]:
    ours = functools.partial(pso.lyapunov, *particle, tolerance=5e-5, seed=fresh_seed(), threads=1)
    found = ours()
    np.testing.assert_allclose(_plain_loop(*particle), found.exponent, atol=0.01)
    loops = {"plain numba": lambda: _plain_loop(*particle), "numpy": lambda: _numpy_loop(*particle)}
    own, peers = race(ours, loops, _STEPS)
    return beside(own * _STEPS / found.steps, peers)
