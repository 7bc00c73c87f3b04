"""Walls are straight and thin: an array (walls, 2) of their ends, as x + iy."""

import math
from pathlib import Path

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.flock.steering.parameters import SHIPPED_WALLS
from hpcswarm.numerics.arrays import Complexes, Flags, Floats
from hpcswarm.numerics.compiler import kernel
from hpcswarm.tables import read_columns

MOST_WALLS = 10_000


def read_walls(source: str) -> Complexes:
    """The shipped walls of that name, or those in a table of x1, y1, x2, y2."""
    path = Path(source).expanduser()
    if source.lower() in SHIPPED_WALLS:
        path = Path(__file__).with_name(f"{source.lower()}.txt")
    elif not path.exists():
        raise InputError(f"walls = {source}: give {', '.join(SHIPPED_WALLS)} or a file that exists")
    table = read_columns(path, ("x1", "y1", "x2", "y2"))
    walls = np.stack([table["x1"] + 1j * table["y1"], table["x2"] + 1j * table["y2"]], axis=1)
    if len(walls) > MOST_WALLS or abs(walls).max() > 1e12:
        raise InputError(f"{source}: the limit is {MOST_WALLS:,} walls, within 1e12 of the origin")
    return walls


@kernel
def clearances(points: Complexes, walls: Complexes) -> Floats:
    """Each point's distance from the nearest wall."""
    result = np.empty(len(points))
    for k in range(len(points)):
        least = math.inf
        for wall in range(len(walls)):
            span, offset = walls[wall, 1] - walls[wall, 0], points[k] - walls[wall, 0]
            along = (offset * span.conjugate()).real / max((span * span.conjugate()).real, 1e-100)
            gap = offset - min(max(along, 0.0), 1.0) * span
            least = min(least, (gap * gap.conjugate()).real)
        result[k] = math.sqrt(least)
    return result


@kernel
def cross_walls(starts: Complexes, ends: Complexes, walls: Complexes) -> Flags:
    """Which straight moves pass through a wall. A point on a wall counts as to its right."""
    result = np.empty(len(starts), np.bool_)
    for k in range(len(starts)):
        move, crosses = (ends[k] - starts[k]).conjugate(), False
        for wall in range(len(walls)):
            a, b = walls[wall, 0], walls[wall, 1]
            span = (b - a).conjugate()
            if (((starts[k] - a) * span).imag > 0) != (((ends[k] - a) * span).imag > 0):
                crosses |= ((a - starts[k]) * move).imag * ((b - starts[k]) * move).imag <= 0
        result[k] = crosses
    return result
