"""The acceleration that their neighbours give the members of a squad, each of whom has a lane."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from hpcswarm.numerics.arrays import Array, Floats
from hpcswarm.numerics.compiler import compiled, inlined
from hpcswarm.numerics.lanes import (
    Lanes,
    bitmask,
    fma,
    highest,
    lane,
    lowest,
    maximum,
    trailing_zeros,
    where,
)
from hpcswarm.particles.chemistry.layout import BLOCK, HIGHEST, LANES, LOWEST, Layout, load, zeros

Vector: TypeAlias = tuple[Any, Any, Any]
"""Lanes or numbers along x, y and z. In the plane, the compiler drops the work on z."""

# A coincident neighbour has no offset, so any finite weight gives it no force. Added to a squared
# distance above 1e-84, this changes nothing.
_TINY = 1e-100
_LONG_RUN = 12 * BLOCK
_AT_ONCE = 60


class Sums(NamedTuple):
    """Over the particles within the radius, oneself included.

    Attributes:
        repulsions: Offsets divided by their squared lengths.
    """

    seen: Lanes
    offsets: Vector
    velocities: Vector
    repulsions: Vector


@compiled
def room_for_lists(layout: Layout, runs: Array) -> Array:
    """For the runs that all members see whole, and for those that must be tested one by one."""
    return np.empty((2, layout.boxes.shape[2] + 2 * len(runs), 2), np.uint32)


@inlined
def sums_over(
    layout: Layout, runs: Array, count: int, at: Vector, reach: float, lists: Array, solid: bool
) -> Sums:
    """Look at `count` runs from the points `at`, as far as the squared radius `reach`."""
    whole, doubtful, wholes, doubts = lists[0], lists[1], 0, 0
    for run in range(count):
        first, end = runs[run, 0], runs[run, 1]
        if end - first >= _LONG_RUN:
            begin, stop = (first + BLOCK - 1) // BLOCK, end // BLOCK
            doubts = _listed(doubtful, doubts, first, begin * BLOCK)
            for block in range(begin, stop, _AT_ONCE):
                inside, cut = _classified(layout.boxes, block, stop, at, reach, solid)
                wholes = _listed_blocks(whole, wholes, block, inside)
                doubts = _listed_blocks(doubtful, doubts, block, cut)
            first = stop * BLOCK
        doubts = _listed(doubtful, doubts, first, end)
    # In this order, the sums of one loop do not take the registers of the other.
    seen, offsets, velocities, repulsions = _over_whole(layout, whole, wholes, at, solid)
    for k in range(doubts):
        for slot in range(np.uint64(doubtful[k, 0]), np.uint64(doubtful[k, 1])):
            offset = _offset(layout.grid.points, slot, at, solid)
            squared = _squared(offset, solid)
            one = where(squared < reach, zeros() + 1.0, 0.0)
            seen = seen + one
            offsets = _added(offsets, one, offset, solid)
            velocities = _added(velocities, one, _column(layout.velocities, slot, solid), solid)
            repulsions = _added(repulsions, one / squared, offset, solid)
    return Sums(seen, offsets, velocities, repulsions)


@inlined
def _over_whole(layout: Layout, runs: Array, count: int, at: Vector, solid: bool) -> Sums:
    """Only the repulsion needs each particle, and two particles can share its division."""
    points, repulsions, seen = layout.grid.points, (zeros(), zeros(), zeros()), 0
    positions = velocities = zeros()
    for k in range(count):
        for block in range(runs[k, 0] // np.uint64(BLOCK), runs[k, 1] // np.uint64(BLOCK)):
            for pair in range(BLOCK // 2):
                slot = np.int64(block) * BLOCK + 2 * pair
                a = _offset(points, np.uint64(slot), at, solid)
                b = _offset(points, np.uint64(slot + 1), at, solid)
                a2, b2 = _squared(a, solid), _squared(b, solid)
                both = _added((a[0] * b2, a[1] * b2, a[2] * b2), a2, b, solid)
                repulsions = _added(repulsions, 1.0 / (a2 * b2), both, solid)
            positions = positions + load(layout.totals, 2 * np.int64(block))
            velocities = velocities + load(layout.totals, 2 * np.int64(block) + 1)
            seen += BLOCK
    offsets = _added(_for_all_members(positions), zeros() - seen, at, solid)
    return Sums(zeros() + seen, offsets, _for_all_members(velocities), repulsions)


@inlined
def _classified(
    boxes: Floats, first: int, stop: int, at: Vector, reach: float, solid: bool
) -> tuple[int, int]:
    """A bit for each block that all members see whole, and for each that the radius may cut.

    Rounding is monotonic, so these bounds never contradict the test of a single distance.
    """
    low = lowest(at[0]), lowest(at[1]), lowest(at[2])
    high = highest(at[0]), highest(at[1]), highest(at[2])
    count, inside, touched = min(stop - first, _AT_ONCE), 0, 0
    for k in range(0, count, LANES):
        x = _bounds(boxes, 0, first + k, low[0], high[0])
        y = _bounds(boxes, 1, first + k, low[1], high[1])
        z = _bounds(boxes, 2, first + k, low[2], high[2]) if solid else x
        touched |= bitmask(_squared((x[0], y[0], z[0]), solid) < reach) << k
        inside |= bitmask(_squared((x[1], y[1], z[1]), solid) < reach) << k
    real = (1 << count) - 1
    return inside & real, touched & ~inside & real


@inlined
def _bounds(boxes: Floats, axis: int, block: int, low: float, high: float) -> tuple[Lanes, Lanes]:
    """The least and greatest distance along an axis between the squad and some blocks."""
    below, above = load(boxes[LOWEST, axis], block), load(boxes[HIGHEST, axis], block)
    return maximum(maximum(below - high, low - above), 0.0), maximum(above - low, high - below)


@inlined
def _listed_blocks(runs: Array, count: int, first: int, bits: int) -> int:
    """List each stretch of set bits as a run of slots."""
    edges = bits ^ (bits << 1)
    while edges:
        begin, edges = first + trailing_zeros(edges), edges & (edges - 1)
        end, edges = first + trailing_zeros(edges), edges & (edges - 1)
        count = _listed(runs, count, BLOCK * begin, BLOCK * end)
    return count


@inlined
def _listed(runs: Array, count: int, first: int, end: int) -> int:
    runs[np.uint64(count), 0], runs[np.uint64(count), 1] = first, end
    return count + 1


@inlined
def _column(rows: Floats, slot: Any, solid: bool) -> Vector:
    return rows[0, slot], rows[1, slot], rows[2, slot] if solid else 0.0


@inlined
def _offset(points: Floats, slot: Any, at: Vector, solid: bool) -> Vector:
    x, y, z = _column(points, slot, solid)
    return x - at[0], y - at[1], z - at[2]


@inlined
def _squared(v: Vector, solid: bool) -> Lanes:
    flat = fma(v[1], v[1], fma(v[0], v[0], _TINY))
    return fma(v[2], v[2], flat) if solid else flat


@inlined
def _added(sums: Vector, weight: Lanes, v: Vector, solid: bool) -> Vector:
    z = fma(weight, v[2], sums[2]) if solid else sums[2]
    return fma(weight, v[0], sums[0]), fma(weight, v[1], sums[1]), z


@inlined
def _for_all_members(components: Lanes) -> Vector:
    x, y, z = lane(components, 0), lane(components, 1), lane(components, 2)
    return zeros() + x, zeros() + y, zeros() + z
