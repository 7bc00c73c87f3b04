"""When a straight flight meets a sphere or leaves an arena. In the plane, z is 0."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.compiler import inlined, kernel
from hpcswarm.numerics.elementary import direction

Vector: TypeAlias = tuple[float, float, float]

_AXES = (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)


class Arena(NamedTuple):
    """The points within `radius` of the centre, and within `halves` of it along each axis."""

    centre: Vector = (0.0, 0.0, 0.0)
    radius: float = math.inf
    halves: Vector = (math.inf, math.inf, math.inf)


def in_space(vectors: Floats) -> Floats:
    """Vectors with three coordinates."""
    padded = np.zeros((*vectors.shape[:-1], 3))
    padded[..., : vectors.shape[-1]] = vectors
    return padded


@inlined
def row_of(vectors: Floats, row: int) -> Vector:
    """The first three numbers of a row."""
    return vectors[row, 0], vectors[row, 1], vectors[row, 2]


@inlined
def dot(a: Vector, b: Vector) -> float:
    """The scalar product."""
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def plus(a: Vector, factor: float, b: Vector) -> Vector:
    """a + factor·b."""
    return a[0] + factor * b[0], a[1] + factor * b[1], a[2] + factor * b[2]


@inlined
def meeting(offset: Vector, travel: Vector, contact: float) -> float:
    """The part of its travel after which an offset is shorter than `contact`, or else infinity.

    One that is shorter already may part, if it lengthens from the start and ends up clear.
    """
    excess, closing = dot(offset, offset) - contact * contact, -dot(offset, travel)
    if excess < 0:
        return 0.0 if closing > 0 or excess - 2 * closing + dot(travel, travel) < 0 else math.inf
    discriminant = closing * closing - dot(travel, travel) * excess
    if closing <= 0 or discriminant <= 0:
        return math.inf
    return excess / (closing + math.sqrt(discriminant))


@inlined
def leaving(start: Vector, travel: Vector, arena: Arena, radius: float) -> tuple[float, Vector]:
    """The part of its travel after which a body meets the arena's wall, and a normal there."""
    offset, soonest, normal = plus(start, -1.0, arena.centre), math.inf, travel
    for axis in range(3):
        if travel[axis]:
            wall = math.copysign(arena.halves[axis] - radius, travel[axis])
            part = (wall - offset[axis]) / travel[axis]
            if part < soonest:
                soonest, normal = part, _AXES[axis]
    squared, outward = dot(travel, travel), dot(offset, travel)
    if arena.radius < math.inf and squared:
        room = max((arena.radius - radius) ** 2 - dot(offset, offset), 0.0)
        soonest = (math.sqrt(outward * outward + squared * room) - outward) / squared
        normal = plus(offset, soonest, travel)
    return max(soonest, 0.0), normal


@kernel
def angle_of(x: float, y: float) -> float:
    """atan2 by Newton's method, from a guess so rough that every CPU makes the same."""
    angle = round(8 * math.atan2(y, x)) / 8
    for _ in range(3):
        rest = complex(x, y) * direction(-angle)
        angle += rest.imag / (rest.real + 1e-300)
    return angle
