"""How moments of the state grow: generalised exponents L(q), and exponents over finite times."""

import math
from typing import NamedTuple

import numpy as np

from hpcswarm.analysis.averages import mean_and_error
from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.numerics.compiler import borrowing, inlined, kernel
from hpcswarm.numerics.keyed import Purpose, uniform
from hpcswarm.numerics.lanes import WIDTH, Lanes, fill, highest, lane, load, sqrt, store, where
from hpcswarm.numerics.streams import Streams
from hpcswarm.numerics.transcendental import exp, log
from hpcswarm.parallel.team import Comm, team_of
from hpcswarm.pso.stability.parameters import Particle, Population, Sampling
from hpcswarm.pso.stability.recursion import Recursion, portable
from hpcswarm.pso.stability.sampling import (
    Sampled,
    draw_pulls,
    each_sample,
    on_unit_circle,
    pulls_of,
)

_POPULATIONS = 16


class FiniteTime(NamedTuple):
    """The growth of particles that start at random on the unit circle of the (x, v) plane.

    Attributes:
        exponents: log|z_t| / t of each particle.
        mean, error: Their mean, which tends to λ, and its standard error.
        of_mean: log⟨|z_t|⟩ / t, which is eq. 3.14 and tends to L(1), given enough particles.
        growing: The share of particles that end farther out than they began.
    """

    exponents: Floats
    mean: float
    error: float
    of_mean: float
    growing: float
    seed: int


def mean_square_exponent(omega: float, alpha1: float, alpha2: float) -> float:
    """L(2) exactly: the growth per step of log E|z|²."""
    recursion = Recursion.of(Particle(omega=omega, alpha1=alpha1, alpha2=alpha2))
    trace, determinant = recursion.trace, recursion.determinant
    if not recursion.variance:
        # Eigenvalues that coincide would lose two thirds of their digits below.
        return portable(2 * math.log(max(1, abs(omega))))
    # The step of the means of x², x·x_before and x_before².
    step: list[list[float]] = [
        [trace * trace + recursion.variance, -2 * trace * determinant, determinant * determinant],
        [trace, -determinant, 0],
        [1, 0, 0],
    ]
    return portable(math.log(abs(np.linalg.eigvals(step)).max()) + 2 * math.log(recursion.unit))


def generalised_exponent(
    omega: float,
    alpha1: float,
    alpha2: float,
    order: float,
    *,
    walkers: int = 1024,
    steps: int = 2500,
    seed: int | None = None,
    comm: Comm = None,
    threads: int | None = None,
) -> Sampled:
    """L(q), the growth per step of log E|z|^q, by the resampled Monte Carlo of appendix E.

    Args:
        order: q, from -20 to 20.
        walkers, steps: The size of each of 16 independent populations, and how long it runs.
        seed, comm, threads: As in `lyapunov`.
    """
    with team_of(comm, threads) as team:

        def plan() -> Sampled:
            recursion = Recursion.of(Particle(omega=omega, alpha1=alpha1, alpha2=alpha2))
            asked = Population(order=order, walkers=walkers, steps=steps, seed=seed)
            size, chosen = math.ceil(asked.walkers / WIDTH), asked.chosen_seed()
            arguments = recursion, asked.order, size, asked.steps, chosen
            mean, error = mean_and_error(team.map(_resampled, _POPULATIONS, *arguments))
            # A population's growth is unbiased, so its logarithm is low by half its variance.
            bias = asked.steps * _POPULATIONS * error * error / 2
            return Sampled(mean + bias, math.sqrt(error * error + bias * bias / 4), chosen)

        return team.lead(plan)


def finite_time_exponents(
    omega: float,
    alpha1: float,
    alpha2: float,
    steps: int = 200,
    *,
    samples: int = 10_000,
    seed: int | None = None,
    comm: Comm = None,
    threads: int | None = None,
) -> FiniteTime:
    """Follow `samples` particles for `steps` steps. The other arguments are as in `lyapunov`."""
    with team_of(comm, threads) as team:

        def plan() -> FiniteTime:
            recursion = Recursion.of(Particle(omega=omega, alpha1=alpha1, alpha2=alpha2))
            asked = Sampling(samples=samples, steps=steps, seed=seed)
            chosen = asked.chosen_seed()
            exponents = each_sample(team, _growth, asked.samples, recursion, asked.steps, chosen)
            most = exponents.max()
            of_mean = most + math.log(np.exp(asked.steps * (exponents - most)).mean()) / asked.steps
            growing = float((exponents > 0).mean())
            return FiniteTime(
                exponents, *mean_and_error(exponents), portable(of_mean), growing, chosen
            )

        return team.lead(plan)


@inlined
def _step_on_circle(
    x: Lanes, v: Lanes, state: Streams, recursion: Recursion
) -> tuple[Lanes, Lanes, Streams, Lanes]:
    """One step, projected back on to the unit circle, and the logarithm of its stretch."""
    pull1, pull2, state = draw_pulls(state, recursion.alpha1, recursion.alpha2)
    v = recursion.omega * v - (pull1 + pull2) * x
    x = x * (1 / recursion.unit) + v
    size = sqrt(x * x + v * v)
    # As in `product_exponents`, a state of exactly 0 starts again.
    ended = size == 0.0
    size = where(ended, 1.0, size)
    return where(ended, 1.0, x / size), v / size, state, log(size)


@kernel
def _growth(blocks: Integers, recursion: Recursion, steps: int, seed: int) -> Floats:
    exponents = np.empty((len(blocks), WIDTH))
    for row in range(len(blocks)):
        x, v = on_unit_circle(seed, blocks[row])
        state, total = pulls_of(seed, blocks[row]), fill(0.0)
        for _ in range(steps):
            x, v, state, growth = _step_on_circle(x, v, state, recursion)
            total += growth
        store(exponents, row, total / steps + log(fill(recursion.unit)))
    return exponents


@kernel
def _resampled(
    populations: Integers, recursion: Recursion, order: float, size: int, steps: int, seed: int
) -> Floats:
    """L(q) from each population of `size` vectors of walkers. A tenth more steps come first."""
    exponents, count = np.empty(len(populations)), size * WIDTH
    walkers, moved, weights = np.empty((2, count)), np.empty((2, count)), np.empty(count)
    xs, vs, moved_xs, moved_vs = walkers[0], walkers[1], moved[0], moved[1]
    for row, population in enumerate(populations):
        state, total = pulls_of(seed, population), 0.0
        for k in range(size):
            x, v = on_unit_circle(seed, population * size + k)
            store(xs, k * WIDTH, x)
            store(vs, k * WIDTH, v)
        for step in range(steps + steps // 10):
            most = -np.inf
            for k in range(0, count, WIDTH):
                x, v, state, growth = _step_on_circle(load(xs, k), load(vs, k), state, recursion)
                store(moved_xs, k, x)
                store(moved_vs, k, v)
                store(weights, k, order * growth)
                most = max(most, highest(order * growth))
            for k in range(0, count, WIDTH):
                store(weights, k, exp(load(weights, k) - most))
            offset = uniform(seed, Purpose.TIE.value, step, population)
            mean_weight = _resample(moved, weights, offset, walkers)
            if step >= steps // 10:
                total += most + lane(log(fill(mean_weight)), 0)
        exponents[row] = total / steps + order * lane(log(fill(recursion.unit)), 0)
    return exponents


@borrowing
def _resample(moved: Floats, weights: Floats, offset: float, walkers: Floats) -> float:
    """Choose walkers at even steps through the partial sums, and return the mean weight."""
    count = len(weights)
    for k in range(1, count):
        weights[k] += weights[k - 1]
    mean, parent = weights[-1] / count, 0
    for child in range(count):
        while parent < count - 1 and weights[parent] < (child + offset) * mean:
            parent += 1
        walkers[0, child], walkers[1, child] = moved[0, parent], moved[1, parent]
    return float(mean)
