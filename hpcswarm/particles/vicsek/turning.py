"""From the sums of the neighbours' directions to new directions, with noise."""

import math
from typing import NamedTuple

import numpy as np

from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.numerics.compiler import borrowing, inlined, kernel
from hpcswarm.numerics.keyed import absorb, key
from hpcswarm.numerics.lanes import WIDTH, Lanes, fill, load, maximum, sqrt, store, where
from hpcswarm.numerics.transcendental import cos, sin
from hpcswarm.particles.vicsek.blocks import BLOCK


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
def turn(
    blocks: Integers, sums: Floats, order: Integers, noise: Noise, speed: float, new: Floats
) -> None:
    """Fill `new`, of the shape (blocks, dimensions, BLOCK), with velocities from their sums."""
    stream, draws = absorb(key(noise.seed, noise.purpose), noise.step), np.zeros((2, BLOCK))
    for row, block in enumerate(blocks):
        particles = order[block * BLOCK : (block + 1) * BLOCK]
        _turn_block(sums[row], particles, stream, draws, noise, speed, new[row])


@borrowing
def _turn_block(
    sums: Floats,
    particles: Integers,
    stream: int,
    draws: Floats,
    noise: Noise,
    speed: float,
    new: Floats,
) -> None:
    for draw in range(len(new) - 1):
        for k in range(len(particles)):
            bits = absorb(stream, 2 * int(particles[k]) + draw)
            draws[draw, k] = np.int64(bits >> np.uint64(11)) * 2.0**-53
    for k in range(0, BLOCK, WIDTH):
        x, y, z = _turned(sums, draws, k, noise, speed, len(new) == 3)
        store(new[0], k, x * speed)
        store(new[1], k, y * speed)
        if len(new) == 3:
            store(new[2], k, z * speed)


@inlined
def _turned(
    sums: Floats, draws: Floats, k: int, noise: Noise, speed: float, solid: bool
) -> tuple[Lanes, Lanes, Lanes]:
    x, y, z, count = load(sums[0], k), load(sums[1], k), load(sums[2], k), load(sums[3], k)
    first, second = load(draws[0], k), load(draws[1], k)
    # Where directions cancel exactly, any new one is as likely as another.
    width = where(x * x + y * y + z * z > 0.0, fill(noise.strength), math.tau)
    angle = (first - 0.5) * (fill(math.tau) if noise.is_vectorial or solid else width)
    # The noise is the unit vector (a, b, c), and in space it is uniform over a cap round c.
    a, b, c = cos(angle), sin(angle), fill(0.0)
    if solid:
        c = 1.0 - second * (fill(2.0) if noise.is_vectorial else 1.0 - cos(width * 0.5))
        across = sqrt(maximum(1.0 - c * c, 0.0))
        a, b = a * across, b * across
    if noise.is_vectorial:
        length = count * (noise.strength * speed) + 1e-100
        x, y, z = x + length * a, y + length * b, z + length * c
    x, y, z = _unit(x, y, z)
    if noise.is_vectorial:
        return x, y, z
    if not solid:
        return a * x - b * y, a * y + b * x, z
    # The reflection that takes the farther pole to (x, y, z) brings the cap along.
    pole = where(z < 0.0, fill(1.0), -1.0)
    along = (a * x + b * y + pole * c * (z - pole)) / (1.0 - pole * z)
    return a - along * x, b - along * y, pole * c - along * (z - pole)


@inlined
def _unit(x: Lanes, y: Lanes, z: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    square = x * x + y * y + z * z
    scale = 1.0 / sqrt(where(square > 0.0, square, 1.0))
    return where(square > 0.0, x * scale, 1.0), y * scale, z * scale
