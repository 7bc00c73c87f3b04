"""Voronoi neighbours the quick way, which suits most particles. Consecutive slots are the lanes.

From a particle's nearest other, each next neighbour is the one that ends their common side soonest.
A lane gives up if anything is nearly a tie, or if a particle that it has not seen might matter.
"""

import numpy as np

from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.numerics.compiler import borrowing, inlined
from hpcswarm.numerics.lanes import (
    Lanes,
    any_lane,
    fma,
    gather,
    maximum,
    minimum,
    nearest,
    store,
    to_int32,
    where,
)
from hpcswarm.numerics.tree import Tree
from hpcswarm.particles.vicsek.blocks import LANES, gaps, load_lanes

MOST_SIDES, MOST_SEEN = 12, 256

# Within the margin there is a tie, and beyond the flat shift three particles are in line.
_MARGIN, _FLAT = 1e-6, 1e5
# Lanes look about three spacings far, and a node of a few dozen particles tells the spacing.
_SIGHT, _SMALL_NODE = 12.0, 32
_NUMBERS = np.arange(float(LANES))


@borrowing
def wrap(own: Floats, tree: Tree, box: float, seen: Floats, stack: Integers, found: Floats) -> None:
    """Fill `found` with the slots of each lane's neighbours, and then -1. If it gave up, -1 alone.

    `own` is as in `put_in_lanes`, and `seen` is room of the shape (3, MOST_SEEN * LANES).
    """
    count, horizon = _look(own, tree, box, seen, stack)
    zero = load_lanes(_NUMBERS, 0) * 0.0
    least, start = zero + np.inf, zero
    for k in range(count):
        x, y = load_lanes(seen[0], k * LANES), load_lanes(seen[1], k * LANES)
        square = where(load_lanes(own, 3) == seen[2, k], np.inf, fma(x, x, y * y))
        least, start = minimum(square, least), where(square < least, k, start)
    here, is_open, is_sure = start, zero == 0.0, least > 0.0
    for side in range(MOST_SIDES):
        store(found, side, where(is_open, gather(seen[2], to_int32(here)), -1.0))
        if not any_lane(is_open & is_sure):
            break
        here, diameter, is_clear = _next(here, seen, count)
        is_sure &= ~is_open | (is_clear & (diameter * (1 + _MARGIN) < horizon))
        is_open &= ~(here == start)
    store(found, 0, where(is_sure & ~is_open, load_lanes(found, 0), -1.0))


@inlined
def _next(here: Lanes, seen: Floats, count: int) -> tuple[Lanes, Lanes, Lanes]:
    """The next neighbour anticlockwise, the squared diameter of their circle, and if no tie."""
    places = to_int32(here * LANES + load_lanes(_NUMBERS, 0))
    ax, ay = gather(seen[0], places), gather(seen[1], places)
    best, second = ax * 0.0 + np.inf, ax * 0.0 + _FLAT
    for k in range(count):
        x, y = load_lanes(seen[0], k * LANES), load_lanes(seen[1], k * LANES)
        # Without fma, the product of a vector with itself is exactly 0.
        left = ax * y - ay * x
        # How far to the left of the line to a the circle's centre lies, in halves of that line.
        shift = where(left > 0.0, fma(x, x - ax, y * (y - ay)) / left, np.inf)
        second, here = minimum(second, maximum(best, shift)), where(shift < best, k, here)
        best = minimum(best, shift)
    is_clear = second - best > fma(best, best, 1.0) * _MARGIN
    return here, fma(ax, ax, ay * ay) * fma(best, best, 1.0), is_clear


@inlined
def _look(own: Floats, tree: Tree, box: float, seen: Floats, stack: Integers) -> tuple[int, Lanes]:
    """Note the particles near the lanes: their offsets, and their slots.

    Returns their number, and the squared distance within which each lane has missed none.
    """
    nodes, boxes, x, y = tree.nodes, tree.boxes, load_lanes(own, 0), load_lanes(own, 1)
    node, count, horizon = 0, 0, x * 0.0 + box * box / 4
    while nodes[node, 2] and nodes[node, 1] - nodes[node, 0] > _SMALL_NODE:
        node = nodes[node, 2] + (own[3, LANES // 2] >= nodes[nodes[node, 2], 1])
    sight = _SIGHT * (boxes[node, 3] ** 2 + boxes[node, 4] ** 2) / (nodes[node, 1] - nodes[node, 0])
    stack[0], waiting = 0, 1
    while waiting:
        waiting -= 1
        node = stack[waiting]
        gap, child = gaps(tree, node, own, box), nodes[node, 2]
        is_full = not child and count + nodes[node, 1] - nodes[node, 0] > MOST_SEEN
        if is_full or not any_lane(gap < sight):
            horizon = minimum(horizon, gap)
        elif child:
            stack[waiting], stack[waiting + 1] = child, child + 1
            waiting += 2
        else:
            for other in range(nodes[node, 0], nodes[node, 1]):
                store(seen[0], count * LANES, _shortest(tree.points[other, 0] - x, box))
                store(seen[1], count * LANES, _shortest(tree.points[other, 1] - y, box))
                seen[2, count] = other
                count += 1
    return count, horizon


@inlined
def _shortest(offset: Lanes, box: float) -> Lanes:
    return offset - nearest(offset * (1 / box)) * box if box < np.inf else offset
