"""What one eye sees of discs of radius 1, in float64: the reference for `views`."""

import math

import numpy as np

from hpcswarm.numerics.arrays import Complexes, Floats
from hpcswarm.numerics.compiler import kernel

MARGIN = 1e-9
"""Keeps rounding from deciding what is an exact tie on paper, as on a lattice."""


@kernel
def covered_arcs(offsets: Complexes, heading: float, tangent: bool) -> Floats:
    """The directions that discs cover.

    Args:
        offsets: The discs' centres relative to the eye, in radii.
        heading: The direction that angles are measured from, in radians.
        tangent: Whether a disc at distance d has the half-width asin(1/d), and not atan(1/d).

    Returns:
        Disjoint arcs in order, as rows (start, end) in turns anticlockwise, within [0, 1].
    """
    # An arc that passes the heading is cut there. The last place collects the cut-off parts.
    starts, ends = np.zeros(len(offsets) + 1), np.zeros(len(offsets) + 1)
    for k, offset in enumerate(offsets):
        distance = math.sqrt(offset.real**2 + offset.imag**2)
        if tangent and distance <= 1 + MARGIN:
            ends[-1] = 1.0
        elif distance > MARGIN:
            half = math.asin(1 / distance) if tangent else math.atan(1 / distance)
            start = (math.atan2(offset.imag, offset.real) - heading - half) / math.tau
            start -= math.floor(start)
            end = start + half / math.pi
            starts[k], ends[k], ends[-1] = start, min(end, 1.0), max(ends[-1], end - 1)

    # A union needs no pairs: it has a gap wherever as many arcs have ended as have started.
    starts.sort()
    ends.sort()
    arcs, count = np.empty((len(starts), 2)), 0
    for k in range(len(starts)):
        if count and starts[k] <= arcs[count - 1, 1]:
            arcs[count - 1, 1] = ends[k]
        elif starts[k] < ends[k]:
            arcs[count, 0], arcs[count, 1] = starts[k], ends[k]
            count += 1
    return arcs[:count]
