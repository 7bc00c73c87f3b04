"""From the sums of the neighbours' directions to new directions, with noise."""

import math
from typing import NamedTuple

import numpy as np

from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.numerics.compiler import inlined, kernel
from hpcswarm.numerics.keyed import absorb, key
from hpcswarm.numerics.lanes import WIDTH, Lanes, load, maximum, padded, sqrt, store, where
from hpcswarm.numerics.transcendental import cos, sin


class Noise(NamedTuple):
    """The noise of one step.

    Attributes:
        strength: Angular noise's full width in radians, or vectorial noise's length.
        seed, purpose, step: As in `keyed.uniform`. Particle i draws the indices 2i and 2i + 1.
    """

    strength: float
    is_vectorial: bool
    seed: int
    purpose: int
    step: int


@kernel
def turned(sums: Floats, particles: Integers, noise: Noise, dimensions: int) -> Floats:
    """Unit vectors (particles, dimensions), from sums (4, particles) of x, y, z and 1."""
    stream, count = absorb(key(noise.seed, noise.purpose), noise.step), len(particles)
    rows, directions = np.ones((6, WIDTH)), np.empty((count, dimensions))
    for first in range(0, padded(count), WIDTH):
        size = min(WIDTH, count - first)
        for row in range(4):
            for k in range(size):
                rows[row, k] = sums[row, first + k]
        for draw in range(dimensions - 1):
            for k in range(size):
                bits = absorb(stream, 2 * np.int64(particles[first + k]) + draw)
                rows[4 + draw, k] = np.int64(bits >> np.uint64(11)) * 2.0**-53
        x, y, z = _turn(rows, noise, dimensions == 3)
        store(rows, 0, x)
        store(rows, 1, y)
        store(rows, 2, z)
        for axis in range(dimensions):
            for k in range(size):
                directions[first + k, axis] = rows[axis, k]
    return directions


@inlined
def _turn(rows: Floats, noise: Noise, solid: bool) -> tuple[Lanes, Lanes, Lanes]:
    x, y, z, second = load(rows, 0), load(rows, 1), load(rows, 2), load(rows, 5)
    # Directions that cancel exactly leave no preference, so the noise gets the whole circle.
    width = where(x * x + y * y + z * z > 0.0, load(rows, 3) * 0.0 + noise.strength, math.tau)
    if noise.is_vectorial or solid:
        angle = (load(rows, 4) - 0.5) * math.tau
    else:
        angle = (load(rows, 4) - 0.5) * width
    # The noise is the unit vector (a, b, c), and in space it is uniform over a cap round c.
    a, b, c = cos(angle), sin(angle), second * 0.0
    if solid:
        c = 1.0 - second * (2.0 + c if noise.is_vectorial else 1.0 - cos(width * 0.5))
        across = sqrt(maximum(1.0 - c * c, 0.0))
        a, b = a * across, b * across
    if noise.is_vectorial:
        length = load(rows, 3) * noise.strength + 1e-100
        x, y, z = x + length * a, y + length * b, z + length * c
    x, y, z = _unit(x, y, z)
    if noise.is_vectorial:
        return x, y, z
    if not solid:
        return a * x - b * y, a * y + b * x, z
    # The reflection that takes the farther pole to (x, y, z) brings the cap along.
    pole = where(z < 0.0, z * 0.0 + 1.0, -1.0)
    along = (a * x + b * y + pole * c * (z - pole)) / (1.0 - pole * z)
    return a - along * x, b - along * y, pole * c - along * (z - pole)


@inlined
def _unit(x: Lanes, y: Lanes, z: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    square = x * x + y * y + z * z
    scale = 1.0 / sqrt(where(square > 0.0, square, 1.0))
    return where(square > 0.0, x * scale, 1.0), y * scale, z * scale
