"""A test function as data, so that one compiled kernel serves them all.

A function is one part, or a blend of several. A part takes a point through the same stages:
shift and scale, a linear map, a warp, a second linear map, an offset, and a landscape.
"""

import enum
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hpcswarm.numerics.arrays import Array, Floats


class Landscape(enum.IntEnum):
    """The last stage, which turns a point into a number."""

    SQUARES = enum.auto()
    POWERS = enum.auto()
    ROSENBROCK = enum.auto()
    SCHAFFER_F7 = enum.auto()
    ACKLEY = enum.auto()
    WEIERSTRASS = enum.auto()
    GRIEWANK = enum.auto()
    RASTRIGIN = enum.auto()
    SCHWEFEL = enum.auto()
    KATSUURA = enum.auto()
    LUNACEK = enum.auto()
    GRIEWANK_ROSENBROCK = enum.auto()
    SCHAFFER_F6 = enum.auto()


class Warp(enum.IntEnum):
    """The stage that breaks a landscape's symmetry."""

    NONE = enum.auto()
    OSCILLATE = enum.auto()
    SKEW = enum.auto()
    OSCILLATE_SKEW = enum.auto()
    ROUND_OSCILLATE_SKEW = enum.auto()


class Part(NamedTuple):
    """The stages of one part. A number in place of a vector stands for every coordinate.

    Attributes:
        first, second: The linear maps: a matrix, its diagonal, or None for the identity.
        skew: The strength of the skew in the last coordinate; it is 0 in the first.
        weights: Of the coordinates in `Landscape.SQUARES`.
        factor, level: The part's value is factor·landscape + level.
        reach: How far from its shift the part dominates a blend.
    """

    landscape: Landscape
    scale: float | Floats = 1.0
    first: Floats | None = None
    warp: Warp = Warp.NONE
    skew: float = 0.0
    second: Floats | None = None
    offset: float = 0.0
    weights: float | Floats = 1.0
    shift: float | Floats = 0.0
    factor: float = 1.0
    level: float = 0.0
    reach: float = 1.0


class Problem(NamedTuple):
    """Parts as kernels read them, with a row for each.

    Attributes:
        settings: Records of the parts' numbers. `first` and `second` count the maps' axes.
        vectors: (parts, 4, dim), indexed by SHIFT, SCALE, SKEW and WEIGHTS.
        maps: (parts, 2, dim, dim). A diagonal map fills every row.
    """

    settings: Array
    vectors: Floats
    maps: Floats


SHIFT, SCALE, SKEW, WEIGHTS = range(4)
_SETTINGS = np.dtype(
    [(name, np.int64) for name in ("landscape", "warp", "first", "second")]
    + [(name, np.float64) for name in ("offset", "factor", "level", "reach")]
)


def problem_of(parts: Sequence[Part], dim: int) -> Problem:
    """The parts, packed."""
    # Without maps there is no need for dim² numbers.
    side = dim * any(part.first is not None or part.second is not None for part in parts)
    problem = Problem(
        np.zeros(len(parts), _SETTINGS),
        np.zeros((len(parts), 4, dim)),
        np.zeros((len(parts), 2, side, side)),
    )
    for k, part in enumerate(parts):
        maps = (part.first, part.second)
        stages = (part.landscape, part.warp, *(0 if m is None else m.ndim for m in maps))
        problem.settings[k] = (*stages, part.offset, part.factor, part.level, part.reach)
        skews = part.skew * np.arange(dim) / max(dim - 1, 1)
        problem.vectors[k] = np.broadcast_arrays(part.shift, part.scale, skews, part.weights)
        for place, linear in zip(problem.maps[k], maps, strict=True):
            place[:] = 0 if linear is None else linear
    return problem
