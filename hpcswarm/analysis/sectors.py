"""Opacity in the plane, one eye at a time: for periodic boxes, samples and crowds.

The circle is cut into sectors that are narrower than any arc. The arcs that start in one sector
then all overlap, so their union needs only the first start and the last end, and no sort.
"""

import math

import numpy as np

from hpcswarm.analysis.offsets import offsets_from, padded_rows
from hpcswarm.analysis.periodic import Box, three_sides
from hpcswarm.numerics.arcs import MARGIN
from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.numerics.compiler import inlined, kernel
from hpcswarm.numerics.lanes import (
    WIDTH,
    Lanes,
    minimum,
    sqrt,
    store,
    to_float32,
    trailing_zeros,
    where,
)
from hpcswarm.numerics.tree import Sides
from hpcswarm.numerics.views import TURN_BITS, arctangent, bearing_of

_TURN, _MOST_BITS = 1 << TURN_BITS, 22


def covered_fractions(centres: Floats, tangent: bool, eyes: Integers, box: Box = None) -> Floats:
    """For some discs of radius 1, the part of the view from the centre that the others cover."""
    needed = math.pi * (math.hypot(*np.ptp(centres, axis=0)) + 2)
    # In a swarm over a million radii wide, a far disc may count for a whole sector.
    bits = min(max(math.ceil(math.log2(needed)), 6), _MOST_BITS)
    return _look_from(eyes, padded_rows(centres), three_sides(box), tangent, bits)


@kernel
def _look_from(eyes: Integers, rows: Floats, sides: Sides, tangent: bool, bits: int) -> Floats:
    fractions, number = np.empty(len(eyes)), rows.shape[1] - WIDTH
    starts, ends = np.empty(number + WIDTH, np.int32), np.empty(number + WIDTH, np.int32)
    # Each sector has a turn less its first start, and its last end, so that 0 stands for none.
    sectors, used = np.zeros((1 << bits, 2), np.int32), np.zeros(1 << bits - 6, np.int64)
    for row, eye in enumerate(eyes):
        for first in range(0, number, WIDTH):
            x, y = (
                offsets_from(rows, 0, first, eye, sides),
                offsets_from(rows, 1, first, eye, sides),
            )
            start, end = _arcs(x, y, tangent)
            store(starts, first, start)
            store(ends, first, end)
        ends[eye], farthest = starts[eye], 0
        for k in range(number):
            if starts[k] < ends[k]:
                sector = np.uint64(starts[k] >> TURN_BITS - bits)
                sectors[sector, 0] = max(sectors[sector, 0], _TURN - starts[k])
                sectors[sector, 1] = max(sectors[sector, 1], ends[k])
                used[sector >> np.uint64(6)] |= 1 << (np.int64(sector) & 63)
                farthest = max(farthest, ends[k])
        fractions[row] = _swept(sectors, used, max(farthest - _TURN, 0)) / _TURN
    return fractions


@inlined
def _arcs(x: Lanes, y: Lanes, tangent: bool) -> tuple[Lanes, Lanes]:
    """Starts within the first turn, and their ends."""
    squared = x * x + y * y
    # Both half-widths are atan(1 / leg): the leg is the distance, or the tangent's length.
    leg = sqrt(to_float32(abs(squared - tangent)))
    half = arctangent(minimum(1 / leg, leg), _TURN)
    half = where(leg < 1, _TURN // 4 - half, half)
    half = where(squared <= (tangent + MARGIN) ** 2, tangent * _TURN // 2, half)
    start = bearing_of(to_float32(x) + 1e-30, to_float32(y), _TURN) - half & _TURN - 1
    return start, start + 2 * half


@inlined
def _swept(sectors: Integers, used: Integers, overhang: int) -> int:
    """The length of the union, given how far arcs pass the full turn. This clears the sectors."""
    covered = reach = overhang
    for word in range(len(used)):
        bits, used[word] = used[word], 0
        while bits:
            sector, bits = np.uint64(64 * word + trailing_zeros(bits)), bits & bits - 1
            start, end = _TURN - sectors[sector, 0], max(min(sectors[sector, 1], _TURN), reach)
            covered, reach = covered + end - max(start, reach), end
            sectors[sector, 0] = sectors[sector, 1] = 0
    return covered
