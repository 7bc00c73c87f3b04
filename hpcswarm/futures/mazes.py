"""Perfect mazes, and how far a walk must look ahead to find their exit (§3.1.1).

The start is node 0, at the bottom left, and the exit is at the top right. One edge joins that to
the gate of a reservoir, whose nodes follow the maze's.
"""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hpcswarm.futures import paths
from hpcswarm.futures.graphs import Graph, arrays_of, lattice
from hpcswarm.futures.parameters import Maze
from hpcswarm.futures.sums import Links, add_neighbours, arranged
from hpcswarm.futures.ways import follows, least_horizon
from hpcswarm.numerics.arrays import Array, Integers
from hpcswarm.numerics.compiler import compiled, kernel
from hpcswarm.numerics.keyed import Purpose, absorb, key


class Solution(NamedTuple):
    """The least horizon whose walk reaches the exit, or NaN, and the steps of the way there."""

    horizon: float
    length: int
    solved: bool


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
    parents = _spanning_tree(plan.side, plan.chosen_seed())
    starts, targets = _joined(parents, _reservoir(plan.reservoir, plan.reservoir_size, plan.gate))
    count, size = len(starts) - 1, plan.reservoir_size
    width = math.isqrt(size - 1) + 1 if plan.reservoir == "complete" else size
    rows, columns = np.concatenate(
        [
            np.divmod(np.arange(len(parents)), plan.side),
            np.add(
                np.divmod(np.arange(count - len(parents)), width), [[plan.side - 1], [plan.side]]
            ),
        ],
        axis=1,
    )
    matrix = sparse.csr_array((np.ones(len(targets)), targets, starts), (count, count))
    return Graph(matrix, cells=np.stack([columns, rows], axis=1), start=0)


def solve_maze(**settings: Any) -> Solution:
    """Try each horizon in turn on `maze(**settings)`. A longer one may fail again."""
    plan = Maze(**settings)
    parents = _spanning_tree(plan.side, seed := plan.chosen_seed())
    starts, targets = _joined(parents, _reservoir(plan.reservoir, plan.reservoir_size, plan.gate))
    way, most = _way_out(parents), plan.last_horizon
    if plan.measure == "paths":
        plain = paths.steps_within(paths.RANGE_BITS - 1, starts)
        horizon = _solve_by_sums(arranged(starts, targets), 1.0, way, most, plain)
    elif plan.measure == "path-entropy":
        horizon = _solve_by_sums(paths.for_entropy(arranged(starts, targets)), 0.0, way, most, most)
    elif plan.measure == "end-states":
        horizon = _solve_by_ends(starts, targets, way, most)
    else:
        horizon = least_horizon(maze(**settings | {"seed": seed}), way, plan.measure, most)
    return Solution(horizon, len(way) - 1, not math.isnan(horizon))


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


@kernel
def _way_out(parents: Integers) -> Integers:
    way, length = np.zeros(len(parents), np.int64), 1
    while way[length - 1] != len(parents) - 1:
        way[length], length = parents[way[length - 1]], length + 1
    return way[:length]


@kernel
def _solve_by_sums(links: Links, first: float, way: Integers, most: int, plain: int) -> float:
    """From the height `first` at horizon 0. The sums cannot overflow within `plain` steps."""
    count, walk = len(links.starts) - 1, np.empty_like(way)
    counts, sums, logs = np.full(count, first), np.empty(count), np.zeros(count)
    powers, new_powers = np.zeros(count, np.int32), np.zeros(count, np.int32)
    for horizon in range(1, most + 1):
        if horizon <= plain:
            add_neighbours(links, counts, sums)
        else:
            paths.add_neighbours_widely(links, counts, powers, sums, new_powers)
            for node in range(way[-1] + 1):
                logs[node] = paths.log_count(sums[node], new_powers[node])
        counts, sums, powers, new_powers = sums, counts, new_powers, powers
        if follows(links.starts, links.targets, counts if horizon <= plain else logs, way, walk):
            return horizon
    return math.nan


@kernel
def _solve_by_ends(starts: Array, targets: Array, way: Integers, most: int) -> float:
    """A node that is reached in t steps is reached in t + 2 too, so first arrivals tell all.

    Those of walks that pass the gate are the exit's own, delayed by the distance to the exit.
    """
    count, cells, last = len(starts) - 1, way[-1] + 1, len(way) - 1
    outside = _arrivals(starts, targets, way[-1], count, most)
    inside = _arrivals(starts, targets, way[-1], cells, most)
    settled = 0
    while settled < most and outside[settled]:
        settled += 1
    # Beyond this, the counts only alternate.
    most = min(most, settled + len(way) + 2)
    # Only the way and its neighbours matter.
    nodes, delays = np.empty(4 * len(way), np.int64), np.empty(4 * len(way), np.int64)
    nodes[0], delays[0], needed = 0, last, 1
    for k in range(last):
        for node in targets[starts[way[k]] : starts[way[k] + 1]]:
            if not k or node != way[k - 1]:
                nodes[needed] = node
                delays[needed], needed = last - k + (-1 if node == way[k + 1] else 1), needed + 1
    ends = np.empty((needed, most + 1), np.int32)
    for k in range(needed):
        own = _arrivals(starts, targets, nodes[k], cells, most)
        for steps in range(delays[k], most + 1):
            own[steps] += outside[steps - delays[k]] - inside[steps - delays[k]]
        for steps in range(most + 1):
            ends[k, steps] = own[steps] + (ends[k, steps - 2] if steps >= 2 else 0)
    heights, walk = np.zeros(count), np.empty_like(way)
    for horizon in range(1, most + 1):
        for k in range(needed):
            heights[nodes[k]] = ends[k, horizon]
        if follows(starts, targets, heights, way, walk):
            return horizon
    return math.nan


@compiled
def _arrivals(starts: Array, targets: Array, source: int, count: int, most: int) -> Array:
    """Per number of steps, the nodes below `count` that no fewer steps of its parity reach."""
    arrivals, queue = np.zeros(most + 1, np.int32), np.empty(2 * count + 1, np.uint32)
    # Nodes beyond `count` are one node, which is seen already.
    seen = np.zeros((2, count + 1), np.bool_)
    queue[0], seen[0, source], seen[0, count], seen[1, count] = source, True, True, True
    head, tail = 0, 1
    for steps in range(most + 1):
        if head == tail:
            break
        arrivals[steps], level, head = tail - head, queue[head:tail], tail
        known = seen[(steps + 1) % 2]
        for node in level:
            for edge in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
                queue[tail] = other = np.uint64(min(targets[edge], count))
                tail += not known[other]
                known[other] = True
    return arrivals
