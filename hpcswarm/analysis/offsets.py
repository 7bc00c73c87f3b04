"""Offsets between agents, a vector at a time."""

import math

import numpy as np

from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.compiler import inlined
from hpcswarm.numerics.lanes import WIDTH, Lanes, load, nearest
from hpcswarm.numerics.tree import Sides


def padded_rows(positions: Floats) -> Floats:
    """A row for each axis, with WIDTH places to spare."""
    rows = np.zeros((positions.shape[1], len(positions) + WIDTH))
    rows[:, :-WIDTH] = positions.T
    return rows


@inlined
def offsets_from(rows: Floats, axis: int, first: int, eye: int, sides: Sides) -> Lanes:
    """Along one axis, from an agent to the nearest images of those from `first` on."""
    return nearest_image(load(rows[axis], first) - rows[axis, eye], sides[axis])


@inlined
def nearest_image(offsets: Lanes, side: float) -> Lanes:
    """`periodic.shortest` along one axis, whose side is infinite in open space."""
    return offsets - side * nearest(offsets * (1 / side)) if side < math.inf else offsets
