"""What one eye sees of discs of radius 1, or of ellipses, in float64: the reference for `views`."""

import math

import numpy as np

from hpcswarm.numerics.arrays import Array, Complexes, Floats
from hpcswarm.numerics.compiler import borrowing, inlined, kernel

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
    arcs = np.empty((len(offsets) + 1, 2))
    return arcs[: _cover_discs(arcs.ravel(), 0, offsets, heading, tangent) // 2]


@kernel
def obstacle_arcs(
    offsets: Complexes, centres: Complexes, radii: Floats, heading: float, tangent: bool
) -> Floats:
    """Like `covered_arcs`, among round obstacles too. These always cover their true outlines."""
    arcs = np.empty((len(offsets) + len(centres) + 1, 2))
    scaled = np.empty(len(centres), np.complex128)
    for k in range(len(centres)):
        scaled[k] = complex(centres[k].real / radii[k], centres[k].imag / radii[k])
    count = _cover_discs(arcs.ravel(), 0, scaled, heading, True)
    return arcs[: _cover_discs(arcs.ravel(), count, offsets, heading, tangent) // 2]


@borrowing
def _cover_discs(
    edges: Floats, count: int, offsets: Complexes, heading: float, tangent: bool
) -> int:
    for offset in offsets:
        start, end = disc_arc(offset, heading, tangent)
        if end > 1:
            count, end = cover(edges, count, 0.0, end - 1), 1.0
        count = cover(edges, count, start, end)
    return count


@kernel
def ellipse_arcs(
    offsets: Complexes, facings: Complexes, along: float, across: float, heading: float
) -> Floats:
    """Like `covered_arcs` with `tangent`, for these semi-axes about the unit vectors `facings`.

    Long bodies hide most of each other, so only the edges that stay in sight become angles.
    """
    edges, count = np.empty(2 * len(offsets) + 2), 0
    into_frame = complex(math.cos(heading), -math.sin(heading))
    for k in range(len(offsets)):
        # Scaled along its axes, the ellipse is a unit circle about this centre.
        offset, facing = offsets[k] * facings[k].conjugate(), facings[k] * into_frame
        centre = complex(offset.real / along, offset.imag / across)
        squared = centre.real**2 + centre.imag**2
        start, end = 0.0, 1.0
        if squared > (1 + MARGIN) ** 2:
            leg = math.sqrt(squared - 1)
            right, left = centre * complex(leg, -1), centre * complex(leg, 1)
            start = _rank(complex(right.real * along, right.imag * across) * facing)
            end = _rank(complex(left.real * along, left.imag * across) * facing)
        if end < start - 0.25:
            count, end = cover(edges, count, 0.0, end), 1.0
        count = cover(edges, count, start, end)
    for k in range(count):
        x = abs(4 * edges[k] - 2) - 1
        turns = math.atan2(1 - abs(x), x) / math.tau
        edges[k] = turns if edges[k] < 0.5 else 1 - turns
    return edges[:count].reshape(-1, 2)


@inlined
def _rank(vector: complex) -> float:
    """Stands in for an angle: it runs evenly from 0 to 1 round the square |x| + |y| = 1."""
    half = (1 - vector.real / (abs(vector.real) + abs(vector.imag))) / 4
    return half if vector.imag >= 0 else 1 - half


@borrowing
def cover(edges: Array, count: int, start: float, end: float) -> int:
    """Add an arc to the disjoint ones that `count` ascending edges bound. Returns the new count."""
    first = last = 0
    for k in range(count):
        first, last = first + (edges[k] < start), last + (edges[k] <= end)
    # An edge at an even place lies in a gap, and stays.
    opens, closes = 1 - first % 2, 1 - last % 2
    if start >= end or (first == last and not opens):
        return count
    shift = first + opens + closes - last
    later, moved = edges[last:], edges[last + shift :]
    if shift < 0:
        for k in range(count - last):
            moved[k] = later[k]
    elif shift:
        for k in range(count - last - 1, -1, -1):
            moved[np.uint64(k)] = later[np.uint64(k)]
    if opens:
        edges[first] = start
    if closes:
        edges[first + opens] = end
    return count + shift


@kernel
def within(arcs: Floats, span: float, unit: float) -> Floats:
    """In place, cut arcs off where a field of `span` turns ends, and divide them by `unit`."""
    for k in range(len(arcs)):
        arcs[k, 0], arcs[k, 1] = min(arcs[k, 0], span) / unit, min(arcs[k, 1], span) / unit
    return arcs
