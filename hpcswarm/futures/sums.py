"""Sums over each node's neighbours: a product with the adjacency matrix, arranged for speed.

Every sum is taken in the order of the node's edges, so the arrangement changes no bit.
"""

from typing import NamedTuple

import numpy as np

from hpcswarm.numerics.arrays import Array, Floats
from hpcswarm.numerics.compiler import borrowing, compiled, kernel
from hpcswarm.numerics.lanes import WIDTH, fill, load, prefetch, store

# Teams are formed among so many consecutive nodes, which keeps their neighbours in the cache.
_WINDOW, _DEGREES, _TEAM = 8192, 64, 4
# Scattered neighbours keep the processor from reading ahead in the teams by itself.
_AHEAD = 256


class Links(NamedTuple):
    """A graph's edges.

    Attributes:
        starts, targets: As in a compressed sparse row matrix.
        runs: (runs, 2), the first and last of nodes whose neighbours are also consecutive, as along
            a lattice's row. Such nodes are the lanes of a vector.
        teams: The other nodes, in fours of one degree: that degree, the four nodes, their first
            neighbours, their second, and so on.
        offsets, scales: By degree, what a sum is raised by, once it has been scaled.
    """

    starts: Array
    targets: Array
    runs: Array
    teams: Array
    offsets: Floats
    scales: Floats


@kernel
def arranged(starts: Array, targets: Array) -> Links:
    """The links of a compressed sparse row matrix, for plain sums."""
    count = len(starts) - 1
    runs, is_loose = np.empty((count // WIDTH, 2), np.int64), np.ones(count, np.bool_)
    found = first = most = 0
    for node in range(1, count + 1):
        degree = np.int64(starts[node]) - starts[node - 1]
        most = max(most, degree)
        follows = node < count and np.int64(starts[node + 1]) - starts[node] == degree
        for edge in range(starts[node - 1], starts[node] if follows else 0):
            follows &= targets[edge + degree] == targets[edge] + 1
        if not follows:
            if node - first >= WIDTH:
                runs[found, 0], runs[found, 1], found = first, node, found + 1
                is_loose[first:node] = False
            first = node
    teams = _teams(starts, targets, is_loose)
    return Links(starts, targets, runs[:found], teams, np.zeros(most + 1), np.ones(most + 1))


@compiled
def _teams(starts: Array, targets: Array, is_loose: Array) -> Array:
    """A team that is short of members repeats its last."""
    # Memory that is not reached costs nothing.
    teams, end = np.empty((1 + _TEAM) * len(is_loose) + _TEAM * len(targets), np.uint32), 0
    waiting = np.empty((_DEGREES + 1, min(_WINDOW, len(is_loose)) + 1), np.uint32)
    counts = np.zeros(_DEGREES + 1, np.int64)
    for window in range(0, len(is_loose), _WINDOW):
        for node in range(window, min(window + _WINDOW, len(is_loose))):
            kind = min(np.int64(starts[node + 1]) - starts[node], _DEGREES)
            waiting[kind, counts[kind]] = node
            counts[kind] += is_loose[node]
        for kind in range(_DEGREES + 1):
            size = _TEAM if kind < _DEGREES else 1
            for first in range(0, counts[kind], size):
                for member in range(_TEAM):
                    own = waiting[kind, min(first + member % size, counts[kind] - 1)]
                    teams[end], teams[end + 1 + member] = starts[own + 1] - starts[own], own
                    for k in range(teams[end]):
                        teams[end + 1 + _TEAM * (k + 1) + member] = targets[starts[own] + k]
                end += 1 + _TEAM * (teams[end] + 1)
            counts[kind] = 0
    return teams[:end]


@borrowing
def add_neighbours(links: Links, values: Floats, sums: Floats) -> None:
    """sums = offsets + scales · (A · values)."""
    starts, targets, runs, teams, offsets, scales = links
    # Indices without a sign need no test for counting from the end.
    at, one, two, three, four = np.uint64(0), np.uint64(1), np.uint64(2), np.uint64(3), np.uint64(4)
    while at < np.uint64(len(teams)):
        degree, nodes = teams[at], at + one
        edge, at = nodes + four, nodes + four * (one + degree)
        a = b = c = d = 0.0
        while edge < at:
            prefetch(teams, np.int64(edge) + _AHEAD)
            a, b = a + values[teams[edge]], b + values[teams[edge + one]]
            c, d = c + values[teams[edge + two]], d + values[teams[edge + three]]
            edge += four
        offset, scale = offsets[degree], scales[degree]
        sums[teams[nodes]], sums[teams[nodes + one]] = offset + scale * a, offset + scale * b
        sums[teams[nodes + two]] = offset + scale * c
        sums[teams[nodes + three]] = offset + scale * d
    for run in range(len(runs)):
        first, length = runs[run, 0], runs[run, 1] - runs[run, 0]
        begin, end = np.uint64(starts[first]), np.uint64(starts[first + 1])
        offset, scale = offsets[end - begin], scales[end - begin]
        for along in range(0, length, WIDTH):
            shift, totals = min(along, length - WIDTH), fill(0.0)
            for place in range(begin, end):
                totals += load(values, targets[place] + shift)
            store(sums, first + shift, offset + scale * totals)


@kernel
def summed(links: Links, values: Floats, steps: int) -> Floats:
    """`add_neighbours` so many times over. This uses up `values`."""
    sums = np.empty(len(values))
    for _ in range(steps):
        add_neighbours(links, values, sums)
        values, sums = sums, values
    return values
