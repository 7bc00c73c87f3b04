"""Groups of agents: those within a link distance of each other belong together."""

import numpy as np

from hpcswarm.analysis.periodic import Box, three_sides
from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.numerics.compiler import inlined, kernel
from hpcswarm.numerics.tree import Sides, Tree, apart, build_tree, squared_distance


def group_labels(positions: Floats, link: float, box: Box = None) -> Integers:
    """Each agent's group: 0 for the main swarm, which is the largest, and so on by size.

    Of groups of one size, the one with the earliest agent comes first. Positions are within `box`.
    """
    groups = np.zeros(len(positions), np.int64)
    if len(positions) < 2:
        return groups
    tree = build_tree(np.ascontiguousarray(positions, np.float64))
    groups[tree.order] = _roots(tree, float(link), three_sides(box))
    if (groups == groups[0]).all():
        return groups * 0
    _, earliest, groups, sizes = np.unique(groups, True, True, True)
    return np.argsort(np.lexsort((earliest, -sizes)))[groups]


def main_swarm(positions: Floats, link: float, box: Box = None) -> Integers:
    """The members of the largest group."""
    return np.flatnonzero(group_labels(positions, link, box) == 0)


@kernel
def _roots(tree: Tree, link: float, sides: Sides) -> Integers:
    """Link the halves of each node, from the leaves up.

    Two nodes that are each one group need only one link, so a dense swarm costs no more than any.
    """
    nodes, boxes, points = tree.nodes, tree.boxes, tree.points
    parents, is_whole = np.arange(len(points)), np.zeros(len(nodes), np.bool_)
    stack = np.empty((2 * tree.depth + 1, 2), np.int64)
    for node in range(len(nodes) - 1, -1, -1):
        child, waiting = nodes[node, 2], 1
        stack[0, 0], stack[0, 1] = (child, child + 1) if child else (node, node)
        while waiting:
            waiting -= 1
            a, b, gap = stack[waiting, 0], stack[waiting, 1], 0.0
            for axis in range(3):
                between = apart(boxes[a, axis], boxes[b, axis], sides[axis])
                gap += max(between - boxes[a, 3 + axis] - boxes[b, 3 + axis], 0.0) ** 2
            if gap > link * link or (
                is_whole[a]
                and is_whole[b]
                and _root(parents, nodes[a, 0]) == _root(parents, nodes[b, 0])
            ):
                continue
            if nodes[b, 2] and (b < a or not nodes[a, 2]):
                a, b = b, a
            if nodes[a, 2]:
                for half in range(2):
                    stack[waiting + half, 0], stack[waiting + half, 1] = nodes[a, 2] + half, b
                waiting += 2
                continue
            for i in range(nodes[a, 0], nodes[a, 1]):
                for j in range(nodes[b, 0], i if a == b else nodes[b, 1]):
                    if squared_distance(points, i, j, sides) <= link * link:
                        parents[_root(parents, i)] = _root(parents, j)
                        if is_whole[b]:
                            break
        is_whole[node], root = True, _root(parents, nodes[node, 0])
        for i in range(nodes[node, 0], nodes[node, 1]):
            if _root(parents, i) != root:
                is_whole[node] = False
                break
    for i in range(len(points)):
        parents[i] = _root(parents, i)
    return parents


@inlined
def _root(parents: Integers, member: int) -> int:
    while parents[member] != member:
        parents[member] = parents[parents[member]]
        member = parents[member]
    return member
