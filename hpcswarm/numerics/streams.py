"""Long runs of random numbers, a vector at a time. Each lane is a keyed stream of its own.

The generator is Doty-Humphrey's SFC64, which needs no multiplication and which numpy has too.
"""

import math
from typing import TypeAlias

import numpy as np

from hpcswarm.numerics.compiler import compiled, inlined
from hpcswarm.numerics.keyed import uniform
from hpcswarm.numerics.lanes import WIDTH, Lanes, load, sqrt, to_float64
from hpcswarm.numerics.transcendental import cos, log, sin

Streams: TypeAlias = tuple[Lanes, Lanes, Lanes, int]
"""Three words per lane, and a count of the draws."""

SPAN = 2.0**32
"""How many values each number of a `pair` can take."""

_WARM_UP = 12


@compiled
def streams(seed: int, purpose: int, step: int, first: int) -> Streams:
    """The streams of the `WIDTH` indices from `first` on. Each depends on its own key alone."""
    words = np.empty((3, WIDTH), np.int64)
    for word in range(3):
        for k in range(WIDTH):
            words[word, k] = uniform(seed, purpose, step, 3 * (first + k) + word) * 2.0**53
    state = load(words, 0), load(words, 1), load(words, 2), 1
    for _ in range(_WARM_UP):
        state = _advance(state)[1]
    return state


@inlined
def _advance(state: Streams) -> tuple[Lanes, Streams]:
    a, b, c, count = state
    bits = a + b + count
    # The masks undo the sign that a shift to the right carries along.
    rotated = (c << 24) | ((c >> 40) & (2**24 - 1))
    return bits, (b ^ ((b >> 11) & (2**53 - 1)), c + (c << 3), rotated + bits, count + 1)


@inlined
def pair(state: Streams) -> tuple[Lanes, Lanes, Streams]:
    """Two whole numbers per lane, as floats in [-SPAN/2, SPAN/2), and the next state."""
    bits, state = _advance(state)
    return to_float64(bits >> 32), to_float64((bits << 32) >> 32), state


@inlined
def uniform_pair(state: Streams) -> tuple[Lanes, Lanes, Streams]:
    """Two numbers per lane in (0, 1), of 32 bits each, and the next state."""
    first, second, state = pair(state)
    middle = 0.5 + 0.5 / SPAN
    return first * (1 / SPAN) + middle, second * (1 / SPAN) + middle, state


@inlined
def normal_pair(state: Streams, deviation: float) -> tuple[Lanes, Lanes, Streams]:
    """Two normal numbers per lane, by the Box-Muller transform, and the next state."""
    first, second, state = uniform_pair(state)
    length = deviation * sqrt(-2 * log(first))
    return length * cos(math.tau * second), length * sin(math.tau * second), state
