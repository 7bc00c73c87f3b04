"""A swarm as the kernels see it: one run alone, or a run in each lane.

With a run in each lane, every array has a last axis of `WIDTH`. The kernels are the same either
way, since `read` gives a vector of one lane from an array without that axis.
"""

import math
import typing
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hpcswarm.numerics.arrays import Array, Floats
from hpcswarm.numerics.compiler import inlined
from hpcswarm.numerics.keyed import Purpose, key
from hpcswarm.numerics.lanes import Lanes, load, loader, minimum
from hpcswarm.pso.parameters import HISTORIES, Boundary, Metric, Rules, Squash

# The rows of `Swarm.status`. They begin with `HISTORIES`.
BEST, OMEGA, ALPHA1, ALPHA2, METRIC, SIZE, GAP, IMPROVEMENTS, EVALUATIONS = range(len(HISTORIES))
ITERATIONS, IMPROVED_AT, DIVERGED, EPSILON, SIGMA, SPAN, _ROWS = range(9, 16)

# The choices in `Setting`, in the order of their names.
NONE, PENALTY, BOUNCE = range(3)
SPEED, CENTROID, PAIRS = range(3)
TANH, LINEAR, STEP = range(3)

_load_one = loader(1)


class Swarm(NamedTuple):
    """All that changes in a run, or differs from lane to lane.

    Attributes:
        position, velocity, personal: x, v and p, in row `axis * particles + particle`.
        cost: Each particle's latest. While that is awaited, 0 if it is wanted and ∞ if not.
        personal_cost: The cost at each p.
        best: g, with a row for each axis.
        centroid: Room to work in, like `best`.
        status: The run's single numbers.
        key: One row, from which the random numbers come.
    """

    position: Floats
    velocity: Floats
    personal: Floats
    cost: Floats
    personal_cost: Floats
    best: Floats
    centroid: Floats
    status: Floats
    key: Array


class Setting(NamedTuple):
    """What the lanes have in common. `bounds` and `start` have a row (low, high) for each axis."""

    bounds: Floats
    start: Floats
    limit: float
    boundary: int
    metric: int
    squash: int


def setting_of(rules: Rules, bounds: Floats, start: Floats) -> Setting:
    """The setting for a search of `bounds` that begins within `start`."""
    return Setting(
        np.array(bounds, np.float64, order="C"),
        np.array(start, np.float64, order="C"),
        rules.limit or 1e10 * float(np.abs(bounds).max()),
        typing.get_args(Boundary).index(rules.settled.boundary),
        typing.get_args(Metric).index(rules.metric),
        typing.get_args(Squash).index(rules.squash),
    )


def new_swarm(runs: Sequence[Rules], seeds: Sequence[int], bounds: Floats) -> Swarm:
    """A swarm that has yet to be scattered, for one run or for `WIDTH` of them."""
    lanes, particles, dim = (len(runs),) * (len(runs) > 1), runs[0].settled.particles, len(bounds)
    lengths = *[dim * particles] * 3, particles, particles, dim, dim, _ROWS
    keys = keys_of(seeds)
    swarm = Swarm._make(
        [*(_aligned(length, *lanes) for length in lengths), keys.reshape(1, *lanes)]
    )
    sides = np.ptp(bounds, axis=1).tolist()
    widest, diagonal = max(sides) or 1.0, math.sqrt(math.fsum(s * s for s in sides)) or 1.0
    for rules, status in zip(runs, swarm.status.reshape(_ROWS, -1).T, strict=True):
        status[OMEGA], status[ALPHA1], status[ALPHA2] = rules.weights
        status[EPSILON] = rules.epsilon if rules.method == "crips" else 0
        status[SIGMA] = rules.sigma or (diagonal if rules.settled.diagonal else widest)
        status[BEST], status[SPAN] = math.inf, rules.velocity_span
    return swarm


def keys_of(seeds: Sequence[int]) -> Array:
    """Each seed's key."""
    return np.array([key(seed, int(Purpose.PARTICLE_SWARM)) for seed in seeds], np.uint64)


def _aligned(*shape: int) -> Floats:
    """Zeros, of which no vector straddles two cache lines."""
    memory = np.zeros(math.prod(shape) + 8)
    skipped = -memory.ctypes.data % 64 // 8
    return memory[skipped : skipped + math.prod(shape)].reshape(shape)


@inlined
def read(array: Array, row: int) -> Lanes:
    """One row, with a lane for each run. `lanes.store` writes it back."""
    if array.ndim == 1:
        return _load_one(array, row)
    return load(array, row)


@inlined
def zeros(swarm: Swarm) -> Lanes:
    """0 for each run."""
    return minimum(abs(read(swarm.status, 0)), 0.0)
