"""A k-d tree, for the neighbours that no distance defines: the nearest, and Voronoi's."""

from typing import NamedTuple

import numpy as np

from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.numerics.compiler import kernel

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
    order, points = np.arange(count), np.zeros((count, 3))
    for k in range(count):
        for axis in range(positions.shape[1]):
            points[k, axis] = positions[k, axis]
    nodes, boxes = np.empty((2 * count, 3), np.int32), np.empty((2 * count, 6))
    nodes[0, 0], nodes[0, 1] = 0, count
    node, made, depth, level_end = 0, 1, 0, 0
    while node < made:
        if node == level_end:
            depth, level_end = depth + 1, made
        first, end, longest = nodes[node, 0], nodes[node, 1], 0
        for axis in range(3):
            low = high = points[first, axis]
            for k in range(first, end if axis < positions.shape[1] else first):
                low, high = min(low, points[k, axis]), max(high, points[k, axis])
            boxes[node, axis], boxes[node, 3 + axis] = (low + high) / 2, (high - low) / 2
            if boxes[node, 3 + axis] > boxes[node, 3 + longest]:
                longest = axis
        cut, middle = first, boxes[node, longest]
        for k in range(first, end if end - first > _LEAF else first):
            # Swapping every point is faster than a branch that cannot be predicted.
            is_below = points[k, longest] < middle
            order[k], order[cut] = order[cut], order[k]
            for axis in range(3):
                points[k, axis], points[cut, axis] = points[cut, axis], points[k, axis]
            cut += is_below
        nodes[node, 2] = made if cut > first else 0
        if cut > first:
            nodes[made, 0], nodes[made, 1] = first, cut
            nodes[made + 1, 0], nodes[made + 1, 1] = cut, end
            made += 2
        node += 1
    return Tree(order, points, nodes[:made], boxes[:made], depth)
