"""Perfect mazes (§3.1.1).

The start is node 0, at the bottom left, and the exit is at the top right. One edge joins that to
the gate of a reservoir, whose nodes follow the maze's.
"""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hpcswarm.futures.graphs import Graph, arrays_of, lattice
from hpcswarm.futures.parameters import Maze
from hpcswarm.numerics.arrays import Array, Integers
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.keyed import Purpose, absorb, key


class _Reservoir(NamedTuple):
    starts: Array
    targets: Array
    gate: int


def wilson(side: int = 20, *, seed: int | None = None) -> Graph:
    """A maze alone, drawn uniformly from the spanning trees of the lattice."""
    whole, count = maze(seed=seed, side=side, reservoir_size=3), Maze(side=side).side ** 2
    assert whole.cells is not None
    return Graph(whole.matrix[:count, :count], cells=whole.cells[:count], start=0)


def maze(**settings: Any) -> Graph:
    """A maze with its reservoir, whose cells lie to the right. The settings are those of `Maze`."""
    plan = Maze(**settings)
    parents, starts, targets = drawn(plan, plan.chosen_seed())
    count, side, size = len(starts) - 1, plan.side, plan.reservoir_size
    width = math.isqrt(size - 1) + 1 if plan.reservoir == "complete" else size
    beside = np.add(np.divmod(np.arange(count - len(parents)), width), [[side - 1], [side]])
    rows, columns = np.hstack([np.divmod(np.arange(len(parents)), side), beside])
    matrix = sparse.csr_array((np.ones(len(targets)), targets, starts), (count, count))
    return Graph(matrix, cells=np.stack([columns, rows], axis=1), start=0)


def drawn(plan: Maze, seed: int) -> tuple[Integers, Array, Array]:
    """Each cell's neighbour towards the exit, and the whole graph as `arrays_of` gives it."""
    parents = _spanning_tree(plan.side, seed)
    return parents, *_joined(parents, _reservoir(plan.reservoir, plan.reservoir_size, plan.gate))


@functools.lru_cache(8)
def _reservoir(kind: str, size: int, gate: str) -> _Reservoir:
    if kind == "complete":
        return _Reservoir(*arrays_of(sparse.csr_array(1 - np.eye(size))), 0)
    matrix = lattice(size, periodic=kind == "periodic").matrix
    return _Reservoir(*arrays_of(matrix), (size + 1) * (size // 2) * (gate == "centre"))


@kernel
def _spanning_tree(side: int, seed: int) -> Integers:
    """Each cell's neighbour towards the exit, by Wilson's loop-erased random walks."""
    # A rim of cells that no walk enters saves testing coordinates.
    wide, stream, draws, bits = side + 2, key(seed, Purpose.MAZE), 0, np.uint64(0)
    rim, loose, joined = 0, 1, 2
    kinds, onwards = np.zeros(wide * wide, np.int8), np.zeros(wide * wide, np.int64)
    for y in range(1, side + 1):
        kinds[y * wide + 1 : y * wide + side + 1] = loose
    last, moves = side * wide + side, np.array([1, -1, wide, -wide])
    kinds[last], onwards[last] = joined, last
    for first in range(last, 0, -1):
        cell = first
        # Only a cell's latest departure is kept, which erases the loops.
        while kinds[cell] == loose:
            bits = bits >> np.uint64(2) if draws % 32 else absorb(stream, draws // 32)
            ahead, draws = cell + moves[bits & np.uint64(3)], draws + 1
            onwards[cell] = cell = cell if kinds[ahead] == rim else ahead
        cell = first
        while kinds[cell] == loose:
            kinds[cell], cell = joined, onwards[cell]
    parents = np.empty(side * side, np.int64)
    for node in range(side * side):
        y, x = divmod(onwards[(node // side + 1) * wide + node % side + 1], wide)
        parents[node] = (y - 1) * side + x - 1
    return parents


@kernel
def _joined(parents: Integers, reservoir: _Reservoir) -> tuple[Array, Array]:
    """The tree and the reservoir as one graph, with each node's neighbours in order."""
    cells, side = len(parents), round(math.sqrt(len(parents)))
    starts = np.zeros(cells + len(reservoir.starts), np.uint32)
    targets, edge = np.empty(2 * cells + len(reservoir.targets), np.uint32), 0
    for node in range(cells):
        for other in (node - side, node - 1, node + 1, node + side):
            if 0 <= other < cells and (parents[node] == other or parents[other] == node):
                targets[edge], edge = other, edge + 1
        if node == cells - 1:
            targets[edge], edge = cells + reservoir.gate, edge + 1
        starts[node + 1] = edge
    for node in range(len(reservoir.starts) - 1):
        if node == reservoir.gate:
            targets[edge], edge = cells - 1, edge + 1
        for own in range(reservoir.starts[node], reservoir.starts[node + 1]):
            targets[edge], edge = cells + reservoir.targets[own], edge + 1
        starts[cells + node + 1] = edge
    return starts, targets
