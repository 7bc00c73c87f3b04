"""The k nearest neighbours."""

import numpy as np

from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.numerics.compiler import borrowing, inlined, kernel
from hpcswarm.numerics.tree import Tree, apart, squared_distance
from hpcswarm.particles.vicsek.blocks import BLOCK, add_to_sums


@kernel
def nearest_sums(blocks: Integers, tree: Tree, velocities: Floats, side: float, k: int) -> Floats:
    """The sums for some blocks. `side` is infinite in open space, and k others exist."""
    sums, found, squares = (
        np.zeros((len(blocks), 4, BLOCK)),
        np.empty(k + 1, np.int64),
        np.empty(k + 1),
    )
    stack, gaps = np.empty(tree.depth + 1, np.int64), np.empty(tree.depth + 1)
    for row, block in enumerate(blocks):
        for own in range(block * BLOCK, min((block + 1) * BLOCK, len(tree.order))):
            _search(own, tree, side, found, squares, stack, gaps)
            for place in range(k + 1):
                add_to_sums(sums, row, own - block * BLOCK, velocities, found[place])
    return sums


@borrowing
def _search(
    own: int,
    tree: Tree,
    side: float,
    found: Integers,
    squares: Floats,
    stack: Integers,
    gaps: Floats,
) -> None:
    """Fill `found` with the particle and its neighbours, in order of distance."""
    points, nodes, last = tree.points, tree.nodes, len(found) - 1
    for place in range(last + 1):
        found[place], squares[place] = own, np.inf
    squares[0], stack[0], gaps[0], waiting = -1.0, 0, 0.0, 1
    while waiting:
        waiting -= 1
        node, gap = stack[waiting], gaps[waiting]
        while nodes[node, 2] and gap < squares[last]:
            child = nodes[node, 2]
            first, second = _gap(tree, child, own, side), _gap(tree, child + 1, own, side)
            stack[waiting], gaps[waiting] = child + (first <= second), max(first, second)
            node, gap, waiting = child + (first > second), min(first, second), waiting + 1
        if gap >= squares[last]:
            continue
        for other in range(nodes[node, 0], nodes[node, 1]):
            square, place = squared_distance(points, own, other, (side, side, side)), last
            if square < squares[last] and other != own:
                while square < squares[place - 1]:
                    found[place], squares[place] = found[place - 1], squares[place - 1]
                    place -= 1
                found[place], squares[place] = other, square


@inlined
def _gap(tree: Tree, node: int, own: int, side: float) -> float:
    """The square of the distance to a node's box."""
    square = 0.0
    for axis in range(3):
        between = apart(tree.points[own, axis], tree.boxes[node, axis], side)
        square += max(between - tree.boxes[node, 3 + axis], 0.0) ** 2
    return square
