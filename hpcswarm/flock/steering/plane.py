"""Points of the plane as x + iy. numpy's own complex products and lengths depend on the CPU."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from hpcswarm.numerics.arrays import Complexes, Floats
from hpcswarm.numerics.elementary import directions


class Pose(NamedTuple):
    """A place, and the unit vector of a heading."""

    place: complex
    facing: complex

    @classmethod
    def of(cls, x: float, y: float, degrees: float) -> Self:
        """From coordinates and a heading."""
        return cls(complex(x, y), complex(directions(np.array([math.radians(degrees)]))[0]))


def dot(a: Any, b: Any) -> Any:
    """The scalar product."""
    return a.real * b.real + a.imag * b.imag


def cross(a: Any, b: Any) -> Any:
    """Positive if b points to the left of a."""
    return a.real * b.imag - a.imag * b.real


def length(a: Any) -> Any:
    """The Euclidean length."""
    return np.sqrt(dot(a, a))


def unit(a: Any) -> Any:
    """The direction of a."""
    return a * (1 / length(a))


def turned(a: Any, facing: Any) -> Any:
    """a, turned by the angle of a unit vector."""
    return a * facing.real + 1j * a * facing.imag


def angle(a: complex) -> float:
    """In radians, rounded: the arctangent's last bits depend on the CPU."""
    return round(math.atan2(a.imag, a.real), 6)


def distances_along(points: Complexes) -> Floats:
    """The length of a line up to each of its points."""
    return np.append(0.0, np.cumsum(length(np.diff(points))))


def shown(place: complex) -> str:
    """A place in a message."""
    return f"({place.real:.5g}, {place.imag:.5g})"
