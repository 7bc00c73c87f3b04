"""Random numbers keyed by (seed, purpose, step, index), and never by rank or call order."""

import enum
import math
from typing import Any

import numpy as np

from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.compiler import compiled, inlined, kernel
from hpcswarm.numerics.elementary import direction, log


class Purpose(enum.IntEnum):
    """What a number is drawn for. The values decide every seeded result, so they never change."""

    START_POSITION = 1
    START_HEADING = 2
    TIE = 3
    HEADING_NOISE = 4
    PARTICLE_SWARM = 5
    START_VELOCITY = 6
    PARTICLE_NOISE = 7
    STRAY = 8
    SPECIES = 9
    GROWTH = 10
    PREDICTION = 11
    ROLL_OUT = 12
    MIMIC = 13
    TRAINING = 14
    MAZE = 15
    WALK = 16
    PATH_SAMPLE = 17
    LAVA = 18
    BROWNIAN = 19
    PREDICTION_ERROR = 20


@inlined
def _folded(word: Any, places: int) -> Any:
    # Lanes shift with their sign, which the mask removes.
    return word ^ ((word >> np.uint64(places)) & np.uint64((1 << (64 - places)) - 1))


@inlined
def absorb(state: Any, word: int) -> Any:
    """Output number `word` of the SplitMix64 generator that `state` seeds: uint64, or lanes."""
    mixed = state + np.uint64(word + 1) * np.uint64(0x9E3779B97F4A7C15)
    mixed = _folded(mixed, 30) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = _folded(mixed, 27) * np.uint64(0x94D049BB133111EB)
    return _folded(mixed, 31)


@kernel
def key(seed: int, purpose: int) -> Any:
    """The uint64 from which `absorb(key, step)` gives each step's stream."""
    return absorb(absorb(np.uint64(0), seed), purpose)


@compiled
def uniform(seed: int, purpose: int, step: int, index: int) -> float:
    """A number in [0, 1)."""
    stream = absorb(key(seed, purpose), step)
    return float(absorb(stream, index) >> np.uint64(11)) / 2.0**53


@compiled
def normal(seed: int, purpose: int, step: int, index: int) -> float:
    """A standard normal number, by the Box-Muller transform."""
    length = math.sqrt(-2 * log(1 - uniform(seed, purpose, step, 2 * index)))
    return length * direction(math.tau * uniform(seed, purpose, step, 2 * index + 1)).real


@kernel
def uniforms(seed: int, purpose: int, step: int, count: int) -> Floats:
    """`uniform` for the indices below `count`."""
    result = np.empty(count)
    for index in range(count):
        result[index] = uniform(seed, purpose, step, index)
    return result


@kernel
def normals(seed: int, purpose: int, step: int, count: int) -> Floats:
    """`normal` for the indices below `count`."""
    result = np.empty(count)
    for index in range(count):
        result[index] = normal(seed, purpose, step, index)
    return result
