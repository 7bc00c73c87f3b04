"""A k-d tree for kernels. Unlike a grid of cells, it suits any mix of densities."""

from typing import NamedTuple, TypeAlias

import numpy as np

from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.numerics.compiler import inlined, kernel

Sides: TypeAlias = tuple[float, float, float]
"""Of a periodic box that holds the points. A side is infinite where space is open."""

_LEAF = 12


class Tree(NamedTuple):
    """Points, reordered so that each node holds consecutive ones. Node 0 is the root.

    Attributes:
        order: The original index of each point.
        points: (count, 3), with z = 0 in the plane.
        nodes: (nodes, 3). The first point, the end of the points, and the first of two children,
            which is 0 for a leaf.
        boxes: (nodes, 6). The middle and the half sides of the box round the node's points.
        depth: The number of levels.
    """

    order: Integers
    points: Floats
    nodes: Integers
    boxes: Floats
    depth: int


@kernel
def build_tree(positions: Floats) -> Tree:
    """Halve each box along its longest side, level by level."""
    count = len(positions)
    order, points = np.empty(count, np.uint32), np.zeros((count, 3))
    for k in range(count):
        order[k] = k
        for axis in range(positions.shape[1]):
            points[k, axis] = positions[k, axis]
    nodes, boxes = np.empty((2 * count, 3), np.int32), np.empty((2 * count, 6))
    nodes[0, 0], nodes[0, 1] = 0, count
    node, made, depth, level_end = 0, 1, 0, 0
    while node < made:
        if node == level_end:
            depth, level_end = depth + 1, made
        first, end, longest, length = nodes[node, 0], nodes[node, 1], 0, 0.0
        for axis in range(3):
            low = high = points[first, axis]
            for k in range(first, end if axis < positions.shape[1] else first):
                low, high = min(low, points[k, axis]), max(high, points[k, axis])
            # The margin covers the rounding of distances to the box.
            margin = 1e-15 * max(-low, high)
            boxes[node, axis], boxes[node, 3 + axis] = (low + high) / 2, (high - low) / 2 + margin
            if high - low > length:
                longest, length = axis, high - low
        cut, middle = first, boxes[node, longest]
        for k in range(first, end if end - first > _LEAF else first):
            # Swapping every point is faster than a branch that cannot be predicted.
            is_below = points[k, longest] < middle
            order[k], order[cut] = order[cut], order[k]
            for axis in range(3):
                points[k, axis], points[cut, axis] = points[cut, axis], points[k, axis]
            cut += is_below
        nodes[node, 2] = made if first < cut < end else 0
        if first < cut < end:
            nodes[made, 0], nodes[made, 1] = first, cut
            nodes[made + 1, 0], nodes[made + 1, 1] = cut, end
            made += 2
        node += 1
    return Tree(order, points, nodes[:made], boxes[:made], depth)


@inlined
def apart(a: float, b: float, side: float) -> float:
    """The distance between two coordinates, the shorter way round."""
    return min(abs(a - b), side - abs(a - b))


@inlined
def squared_distance(points: Floats, i: int, j: int, sides: Sides) -> float:
    """Between the nearest images of two of a tree's points."""
    x, y = apart(points[i, 0], points[j, 0], sides[0]), apart(points[i, 1], points[j, 1], sides[1])
    z = apart(points[i, 2], points[j, 2], sides[2])
    return x * x + y * y + z * z
