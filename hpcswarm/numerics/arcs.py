"""What one eye sees of discs of radius 1, or of ellipses, in float64: the reference for `views`."""

import math

import numpy as np

from hpcswarm.numerics.arrays import Complexes, Floats
from hpcswarm.numerics.compiler import compiled, inlined, kernel

MARGIN = 1e-9
"""Keeps rounding from deciding what is an exact tie on paper, as on a lattice."""


@inlined
def disc_arc(offset: complex, heading: float, tangent: bool) -> tuple[float, float]:
    """One disc's start and end in turns from the heading. The start is below 1."""
    distance = math.sqrt(offset.real**2 + offset.imag**2)
    if tangent and distance <= 1 + MARGIN:
        return 0.0, 1.0
    if distance <= MARGIN:
        return 0.0, 0.0
    half = math.asin(1 / distance) if tangent else math.atan(1 / distance)
    start = (math.atan2(offset.imag, offset.real) - heading - half) / math.tau
    start -= math.floor(start)
    return start, start + half / math.pi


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
    starts, ends = np.zeros(len(offsets) + 1), np.zeros(len(offsets) + 1)
    for k, offset in enumerate(offsets):
        _place(starts, ends, k, *disc_arc(offset, heading, tangent))
    return _united(starts, ends)


@kernel
def ellipse_arcs(
    offsets: Complexes, facings: Complexes, along: float, across: float, heading: float
) -> Floats:
    """Like `covered_arcs` with `tangent`, for these semi-axes about the unit vectors `facings`."""
    starts, ends = np.zeros(len(offsets) + 1), np.zeros(len(offsets) + 1)
    for k in range(len(offsets)):
        # Scaled along its axes, the ellipse is a unit circle about this centre.
        offset = offsets[k] * facings[k].conjugate()
        centre = complex(offset.real / along, offset.imag / across)
        squared = centre.real**2 + centre.imag**2
        if squared <= (1 + MARGIN) ** 2:
            ends[-1] = 1.0
        else:
            leg = math.sqrt(squared - 1)
            right, left = centre * complex(leg, -1), centre * complex(leg, 1)
            right = complex(right.real * along, right.imag * across) * facings[k]
            left = complex(left.real * along, left.imag * across) * facings[k]
            between = left * right.conjugate()
            start = (math.atan2(right.imag, right.real) - heading) / math.tau
            start -= math.floor(start)
            width = math.atan2(abs(between.imag), between.real) / math.tau
            _place(starts, ends, k, start, start + width)
    return _united(starts, ends)


@inlined
def _place(starts: Floats, ends: Floats, k: int, start: float, end: float) -> None:
    """An arc that passes the heading is cut there. The last place collects the cut-off parts."""
    starts[k], ends[k], ends[-1] = start, min(end, 1.0), max(ends[-1], end - 1)


@compiled
def _united(starts: Floats, ends: Floats) -> Floats:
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


@kernel
def within(arcs: Floats, span: float, unit: float) -> Floats:
    """In place, cut arcs off where a field of `span` turns ends, and divide them by `unit`."""
    for k in range(len(arcs)):
        arcs[k, 0], arcs[k, 1] = min(arcs[k, 0], span) / unit, min(arcs[k, 1], span) / unit
    return arcs
