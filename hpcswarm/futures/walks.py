"""The walk that climbs a landscape."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.errors import InputError
from hpcswarm.futures.graphs import Node, arrays_of, as_graph
from hpcswarm.futures.landscapes import Landscape, landscape
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.numerics.compiler import kernel

_TIE = 1e-13


def climb(graph: Any, heights: Landscape | ArrayLike, start: Node | None = None) -> Integers:
    """The nodes of the walk that takes the highest neighbour for as long as that is higher.

    Heights within 1e-13 of each other, relatively, tie, and the lowest index wins. Exact path
    counts are compared exactly.
    """
    graph = as_graph(graph)
    values = np.asarray(heights.heights if isinstance(heights, Landscape) else heights)
    if values.dtype == object:
        values = np.unique(values, return_inverse=True)[1]
    if values.shape != (len(graph),) or not (values < math.inf).all():
        raise InputError(f"heights: give a number for each of the {len(graph)} nodes")
    first = graph.start if start is None else graph.index(start)
    if first is None:
        raise InputError("this graph has no start: name the node at which the walk begins")
    walk, values = np.empty(len(graph), np.int64), np.ascontiguousarray(values, np.float64)
    return walk[: ascend(*arrays_of(graph.matrix), values, first, walk)].copy()


def ascent(graph: Any, origin: Node | None = None, **outlook: Any) -> dict[str, float]:
    """For a sweep: the heights at which `climb` begins and ends, its steps, and where it ends."""
    graph = as_graph(graph)
    heights = landscape(graph, **outlook, threads=1).heights
    first, last = (walk := climb(graph, heights, origin))[[0, -1]]
    cells = graph.cells
    end = {"end_index": last} if cells is None else dict(zip("xy", cells[last], strict=True))
    return {
        "start_height": heights[first],
        "end_height": heights[last],
        "steps": len(walk) - 1,
    } | end


@kernel
def ascend(starts: Array, targets: Array, heights: Floats, node: int, walk: Integers) -> int:
    """`climb` for kernels. It writes the nodes to `walk`, and returns how many there are."""
    for length in range(len(walk)):
        walk[length], top = node, -math.inf
        for edge in range(starts[node], starts[node + 1]):
            top = max(top, heights[targets[edge]])
        level = top - _TIE * abs(top)
        if heights[node] >= level:
            return length + 1
        edge = int(np.int64(starts[node]))
        while heights[targets[edge]] < level:
            edge += 1
        node = targets[edge]
    return len(walk)


@kernel
def follows(starts: Array, targets: Array, heights: Floats, way: Integers, walk: Integers) -> bool:
    """Whether the walk gets from a way's first node to its last. A tree has no second way."""
    return bool(ascend(starts, targets, heights, way[0], walk) == len(way) and walk[-1] == way[-1])
