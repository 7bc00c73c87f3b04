"""The k nearest neighbours. Consecutive slots are the lanes, and search the tree together."""

import numpy as np

from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.numerics.compiler import borrowing, inlined, kernel
from hpcswarm.numerics.lanes import any_lane, fma, lowest, maximum, minimum, store, where
from hpcswarm.numerics.tree import Tree
from hpcswarm.particles.vicsek.blocks import (
    BLOCK,
    LANES,
    add_to_sums,
    gaps,
    load_lanes,
    offset,
    put_in_lanes,
)


@kernel
def nearest_sums(blocks: Integers, tree: Tree, velocities: Floats, side: float, k: int) -> Floats:
    """The sums for some blocks. `side` is infinite in open space, and k others exist."""
    sums, stack = np.zeros((len(blocks), 4, BLOCK)), np.empty(tree.depth + 1, np.int64)
    own, squares, found = np.empty((4, LANES)), np.empty((k, LANES)), np.empty((k, LANES))
    for row, block in enumerate(blocks):
        for first in range(block * BLOCK, min((block + 1) * BLOCK, len(tree.order)), LANES):
            if k:
                _search(first, tree, side, own, squares, found, stack)
            for lane in range(min(LANES, len(tree.order) - first)):
                column = first + lane - block * BLOCK
                add_to_sums(sums, row, column, velocities, first + lane)
                for place in range(k):
                    add_to_sums(sums, row, column, velocities, int(found[place, lane]))
    return sums


@borrowing
def _search(
    first: int,
    tree: Tree,
    side: float,
    own: Floats,
    squares: Floats,
    found: Floats,
    stack: Integers,
) -> None:
    """Fill `found` with the slots of each lane's neighbours, in order of distance."""
    points, nodes, last = tree.points, tree.nodes, len(squares) - 1
    put_in_lanes(first, points, own)
    for lane in range(LANES):
        for place in range(last + 1):
            squares[place, lane] = np.inf
    # Lanes may lie in distant branches. The slots next to theirs give each a short reach at once.
    low = max(first - len(squares), 0)
    high = min(first + LANES + len(squares), len(points))
    _offer(low, high, points, side, own, squares, found)
    stack[0], waiting = 0, 1
    while waiting:
        waiting -= 1
        node = stack[waiting]
        if not any_lane(gaps(tree, node, own, side, 3) < load_lanes(squares, last)):
            continue
        start, end, child = nodes[node, 0], nodes[node, 1], nodes[node, 2]
        if child:
            to_first, to_second = (
                gaps(tree, child, own, side, 3),
                gaps(tree, child + 1, own, side, 3),
            )
            second_is_nearer = lowest(to_second) < lowest(to_first)
            stack[waiting] = child + 1 - second_is_nearer
            stack[waiting + 1] = child + second_is_nearer
            waiting += 2
        else:
            _offer(start, min(end, low), points, side, own, squares, found)
            _offer(max(start, high), end, points, side, own, squares, found)


@inlined
def _offer(
    start: int, end: int, points: Floats, side: float, own: Floats, squares: Floats, found: Floats
) -> None:
    """Sort the particles of some slots into each lane's list, from which the farthest drop out."""
    x, y, z, slots = load_lanes(own, 0), load_lanes(own, 1), load_lanes(own, 2), load_lanes(own, 3)
    for other in range(start, end):
        dx, dy = offset(x - points[other, 0], side), offset(y - points[other, 1], side)
        dz = offset(z - points[other, 2], side)
        square = where(slots == other, np.inf, fma(dz, dz, fma(dy, dy, dx * dx)))
        place = len(squares) - 1
        here = load_lanes(squares, place)
        if not any_lane(square < here):
            continue
        while place:
            nearer = load_lanes(squares, place - 1)
            who = where(square < here, other, load_lanes(found, place))
            store(found, place, where(square < nearer, load_lanes(found, place - 1), who))
            store(squares, place, maximum(nearer, minimum(square, here)))
            here, place = nearer, place - 1
        store(found, 0, where(square < here, other, load_lanes(found, 0)))
        store(squares, 0, minimum(square, here))
