"""Voronoi neighbours the quick way, which suits most particles. Consecutive slots are the lanes.

From a particle's nearest other, each next neighbour is the one that ends their common side soonest.
Offsets are float32, in units of how far the lanes look. A lane gives up if anything is nearly a
tie, and notes each circle that may hold a particle that it has not seen.
"""

import math
from typing import NamedTuple

import numpy as np

from hpcswarm.analysis.offsets import nearest_image
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.numerics.compiler import borrowing, compiled, inlined
from hpcswarm.numerics.lanes import (
    Lanes,
    any_lane,
    bitmask,
    fma,
    gather,
    maximum,
    minimum,
    store,
    to_float32,
    where,
)
from hpcswarm.numerics.tree import Tree
from hpcswarm.particles.vicsek.blocks import LANES, gaps, load_lanes

MOST_SIDES = 12

_MOST_SEEN = 256
# Rounding moves a point's power with respect to a circle by less than the margin, if the circle's
# squared diameter is at most the widest.
_MARGIN, _WIDEST = 1e-5, 16.0
# Lanes look a few spacings far, and a node of a few dozen particles tells the spacing.
_SIGHT, _SMALL_NODE = 16.0, 32
_NUMBERS = np.arange(LANES, dtype=np.int32)


class Wraps(NamedTuple):
    """What `wrap` finds, and its working memory.

    Attributes:
        found: (MOST_SIDES + 1, LANES). Each lane's neighbours anticlockwise, and then -1. If it
            gave up, -1 alone.
        unchecked: For each side, a bit for each lane that has not seen all round the circle
            through it, that side's neighbour and the next.
        x, y, slots: The particles near the lanes. An offset to oneself is NaN.
    """

    found: Integers
    unchecked: Integers
    x: Array
    y: Array
    slots: Integers


@compiled
def room_for_wraps() -> Wraps:
    """What `wrap` writes to."""
    found, offsets = (
        np.empty((MOST_SIDES + 1, LANES), np.int32),
        np.empty((2, _MOST_SEEN * LANES), np.float32),
    )
    return Wraps(
        found,
        np.empty(MOST_SIDES, np.int64),
        offsets[0],
        offsets[1],
        np.empty(_MOST_SEEN, np.int32),
    )


@borrowing
def wrap(own: Floats, tree: Tree, box: float, stack: Integers, wraps: Wraps) -> None:
    """Find the neighbours of the particles that `put_in_lanes` has put in `own`."""
    count, horizon = _look(own, tree, box, stack, wraps)
    start = load_lanes(_NUMBERS, 0) * 0
    least = to_float32(start) + np.inf
    for k in range(count):
        x, y = load_lanes(wraps.x, k * LANES), load_lanes(wraps.y, k * LANES)
        square = fma(x, x, y * y)
        least, start = minimum(square, least), where(square < least, k, start)
    here, is_open, is_sure = start, start == start, least < np.inf
    x, y = _offsets(wraps, here)
    for side in range(MOST_SIDES + 1):
        store(wraps.found, side, where(is_open, gather(wraps.slots, here), -1))
        if side == MOST_SIDES or not any_lane(is_open & is_sure):
            break
        here, x, y, diameter, is_clear = _next(x, y, wraps, count)
        is_sure &= ~is_open | (is_clear & (diameter < _WIDEST))
        wraps.unchecked[side] = bitmask(~(diameter * 1.001 < horizon))
        is_open &= ~(here == start)
    store(wraps.found, 0, where(is_sure & ~is_open, load_lanes(wraps.found, 0), -1))


@inlined
def _next(ax: Lanes, ay: Lanes, wraps: Wraps, count: int) -> tuple[Lanes, ...]:
    """The neighbour after a, its offset, the squared diameter of their circle, and if no tie."""
    index = which = load_lanes(_NUMBERS, 0) * 0
    best = second = to_float32(index) + np.inf
    for k in range(count):
        x, y = load_lanes(wraps.x, k * LANES), load_lanes(wraps.y, k * LANES)
        dx, dy = x - ax, y - ay
        left = fma(ax, dy, -(ay * dx))
        # How far at least the circle's centre lies left of the line to a, in halves of that line.
        shift = where(left > 0, fma(x, dx, fma(y, dy, -_MARGIN)) / left, np.inf)
        second, which = minimum(second, maximum(best, shift)), where(shift < best, index, which)
        best, index = minimum(best, shift), index + 1
    x, y = _offsets(wraps, which)
    at_most = best + 2 * _MARGIN / fma(ax, y - ay, -(ay * (x - ax)))
    diameter = fma(ax, ax, ay * ay) * (1 + maximum(best * best, at_most * at_most))
    return which, x, y, diameter, at_most < second


@inlined
def _offsets(wraps: Wraps, which: Lanes) -> tuple[Lanes, Lanes]:
    places = which * LANES + load_lanes(_NUMBERS, 0)
    return gather(wraps.x, places), gather(wraps.y, places)


@inlined
def _look(own: Floats, tree: Tree, box: float, stack: Integers, wraps: Wraps) -> tuple[int, Lanes]:
    """Note the particles near the lanes.

    Returns their number, and the squared distance within which each lane has missed none.
    """
    nodes, boxes, x, y = tree.nodes, tree.boxes, load_lanes(own, 0), load_lanes(own, 1)
    node, count, horizon = 0, 0, x * 0.0 + box * box / 4
    while nodes[node, 2] and nodes[node, 1] - nodes[node, 0] > _SMALL_NODE:
        node = nodes[node, 2] + (own[3, LANES // 2] >= nodes[nodes[node, 2], 1])
    sight = _SIGHT * (boxes[node, 3] ** 2 + boxes[node, 4] ** 2) / (nodes[node, 1] - nodes[node, 0])
    scale, stack[0], waiting = 1 / math.sqrt(sight), 0, 1
    while waiting:
        waiting -= 1
        node = stack[waiting]
        gap, child = gaps(tree, node, own, box, 2), nodes[node, 2]
        is_full = not child and count + nodes[node, 1] - nodes[node, 0] > _MOST_SEEN
        if is_full or not any_lane(gap < sight):
            horizon = minimum(horizon, gap)
        elif child:
            stack[waiting], stack[waiting + 1] = child, child + 1
            waiting += 2
        else:
            for other in range(nodes[node, 0], nodes[node, 1]):
                dx = where(load_lanes(own, 3) == other, np.nan, tree.points[other, 0] - x)
                dy = tree.points[other, 1] - y
                store(wraps.x, count * LANES, to_float32(nearest_image(dx, box) * scale))
                store(wraps.y, count * LANES, to_float32(nearest_image(dy, box) * scale))
                wraps.slots[count] = other
                count += 1
    return count, to_float32(horizon / sight)
