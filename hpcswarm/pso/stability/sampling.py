"""What the Monte Carlo methods share. An index of their maps is a block of `WIDTH` samples."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hpcswarm.numerics.arrays import Array, Floats
from hpcswarm.numerics.compiler import compiled, inlined
from hpcswarm.numerics.elementary import direction
from hpcswarm.numerics.keyed import Purpose, uniform
from hpcswarm.numerics.lanes import WIDTH, Lanes, load
from hpcswarm.numerics.streams import Streams, streams, uniform_pair
from hpcswarm.parallel.team import Team


class Sampled(NamedTuple):
    """A value, its standard error, and the seed that gives it again."""

    value: float
    error: float
    seed: int


def each_sample(team: Team, work: Callable[..., Array], samples: int, *arguments: Any) -> Floats:
    """One number per sample, from work that gives a row per block."""
    return team.map(work, math.ceil(samples / WIDTH), *arguments).ravel()[:samples]


@compiled
def pulls_of(seed: int, block: int) -> Streams:
    """The source of r1 and r2 for each sample of a block."""
    return streams(seed, Purpose.PARTICLE_SWARM.value, 0, block * WIDTH)


@compiled
def on_unit_circle(seed: int, block: int) -> tuple[Lanes, Lanes]:
    """The first x and v of each sample of a block."""
    starts = np.empty((2, WIDTH))
    for k in range(WIDTH):
        turn = uniform(seed, Purpose.START_HEADING.value, 0, block * WIDTH + k)
        point = direction(math.tau * turn)
        starts[0, k], starts[1, k] = point.real, point.imag
    return load(starts, 0), load(starts, 1)


@inlined
def draw_pulls(state: Streams, alpha1: float, alpha2: float) -> tuple[Lanes, Lanes, Streams]:
    """α1·r1, α2·r2, and the next state."""
    first, second, state = uniform_pair(state)
    return alpha1 * first, alpha2 * second, state
