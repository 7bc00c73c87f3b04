"""Where agents face: a heading in the plane, and in space a row of heading and elevation."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from hpcswarm.numerics.arrays import Complexes, Floats, as_pairs
from hpcswarm.numerics.elementary import directions

if TYPE_CHECKING:
    from hpcswarm.model import State


def angles_of(state: State) -> Floats:
    """The agents' angles: (agents,), or (agents, 2)."""
    if "elevation" not in state:
        return state["heading"]
    return np.column_stack([state["heading"], state["elevation"]])


def named_angles(angles: Floats) -> State:
    """The inverse of `angles_of`."""
    if angles.ndim == 1:
        return {"heading": angles}
    return {"heading": angles[:, 0].copy(), "elevation": angles[:, 1].copy()}


def courses(angles: Floats) -> Floats:
    """The unit vector of each agent's angles."""
    if angles.ndim == 1:
        return as_pairs(directions(angles))
    flat, slope = (as_pairs(directions(column.copy())) for column in angles.T)
    return np.column_stack([flat * slope[:, :1], slope[:, 1]])


def from_above(vectors: Floats) -> Complexes:
    """The first two coordinates of any array of vectors, as x + iy."""
    return np.ascontiguousarray(vectors[..., :2]).view(np.complex128)[..., 0]
