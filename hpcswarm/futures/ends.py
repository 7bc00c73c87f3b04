"""Where paths end: how many states, and their entropy (eqs. 3.5 and 3.12).

Sources that lie close together are followed at once, as the lanes of a vector or as its bits, and
only through the nodes that they can reach. No result depends on which sources share a group.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hpcswarm.futures.graphs import arrays_of
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.numerics.compiler import borrowing, compiled, kernel
from hpcswarm.numerics.lanes import WIDTH, fill, load, maximum, store
from hpcswarm.numerics.transcendental import log

BITS = 64 * WIDTH


class Flow(NamedTuple):
    """A matrix by rows (`starts`, `targets`) and by columns (`entries`, `origins`, `chances`)."""

    starts: Array
    targets: Array
    entries: Array
    origins: Array
    chances: Floats


def flow_of(matrix: sparse.csr_array) -> Flow:
    """The matrix both ways."""
    backwards = sparse.csr_array(matrix.T)
    return Flow(*arrays_of(matrix), *arrays_of(backwards), backwards.data)


@kernel
def neighbourhoods(starts: Array, targets: Array, size: int) -> Integers:
    """(groups, size): all nodes, in groups of near ones. The last node fills the last group."""
    count = len(starts) - 1
    order, taken = np.empty(-(-count // size) * size, np.int64), np.zeros(count, np.bool_)
    placed = lowest = 0
    while placed < count:
        while taken[lowest]:
            lowest += 1
        order[placed], taken[lowest] = lowest, True
        head, placed, full = placed, placed + 1, (placed // size + 1) * size
        while head < placed < full:
            for node in targets[starts[order[head]] : starts[order[head] + 1]]:
                if placed < full and not taken[node]:
                    order[placed], taken[node], placed = node, True, placed + 1
            head += 1
    order[count:] = order[count - 1]
    return order.reshape(-1, size)


class _Ball(NamedTuple):
    """The nodes within reach of some sources, nearest first, and the flow between their places.

    `within[t]` of them lie within t steps, and `homes` are the places of the sources.
    """

    nodes: Integers
    within: Integers
    homes: Integers
    entries: Array
    origins: Array
    chances: Floats


class Scratch(NamedTuple):
    """Room for a list of all nodes, and each one's place in it, from 1. Those are left at 0."""

    listed: Array
    places: Array


@compiled
def scratch_for(count: int) -> Scratch:
    """Room for a graph of so many nodes."""
    return Scratch(np.empty(count, np.uint32), np.zeros(count, np.uint32))


@borrowing
def _list(node: Any, count: int, scratch: Scratch) -> int:
    """Add a node to the list unless it is there already, and return the list's length."""
    if scratch.places[node]:
        return count
    scratch.listed[count], scratch.places[node] = node, count + 1
    return count + 1


@compiled
def _ball(flow: Flow, sources: Integers, horizon: int, scratch: Scratch) -> _Ball:
    within, homes = np.empty(horizon + 1, np.int64), np.empty(len(sources), np.int64)
    count = 0
    for k in range(len(sources)):
        count = _list(np.uint32(sources[k]), count, scratch)
        homes[k] = scratch.places[sources[k]] - 1
    within[0] = count
    for step in range(horizon):
        for place in range(within[step - 1] if step else 0, within[step]):
            node = scratch.listed[place]
            for edge in range(flow.starts[node], flow.starts[node + 1]):
                count = _list(flow.targets[edge], count, scratch)
        within[step + 1] = count
    nodes = scratch.listed[: within[horizon]]
    entries, origins, chances = _flow_among(flow, nodes, scratch.places)
    for node in nodes:
        scratch.places[node] = 0
    return _Ball(nodes, within, homes, entries, origins, chances)


@compiled
def _flow_among(flow: Flow, nodes: Array, places: Array) -> tuple[Array, Array, Floats]:
    edges = kept = 0
    for node in nodes:
        edges += np.int64(flow.entries[node + 1]) - flow.entries[node]
    entries, origins = np.zeros(len(nodes) + 1, np.uint64), np.empty(edges, np.uint32)
    chances = np.empty(edges)
    for place, node in enumerate(nodes):
        for edge in range(flow.entries[node], flow.entries[node + 1]):
            origin = places[flow.origins[edge]]
            if origin:
                origins[kept], chances[kept], kept = origin - 1, flow.chances[edge], kept + 1
        entries[place + 1] = kept
    return entries, origins, chances


@kernel
def count_ends(indices: Integers, groups: Integers, flow: Flow, horizon: int) -> Floats:
    """For groups of `BITS` sources, how many nodes each reaches in exactly `horizon` steps."""
    result, scratch = np.empty((len(indices), BITS)), scratch_for(len(flow.starts) - 1)
    for row, group in enumerate(indices):
        ball = _ball(flow, groups[group], horizon, scratch)
        reached = np.zeros((len(ball.nodes), WIDTH), np.int64)
        later, counts = np.zeros_like(reached), np.zeros((64, WIDTH), np.int64)
        for source, home in enumerate(ball.homes):
            reached[home, source % WIDTH] |= 1 << (source // WIDTH)
        for count in ball.within[1:]:
            for place in range(count):
                union = fill(0)
                for edge in range(ball.entries[place], ball.entries[place + 1]):
                    union |= load(reached, ball.origins[edge])
                store(later, place, union)
            reached, later = later, reached
        for first in range(0, len(reached), 128):
            for bit in range(64):
                total = load(counts, bit)
                for place in range(first, min(first + 128, len(reached))):
                    total += (load(reached, place) >> bit) & 1
                store(counts, bit, total)
        for source in range(BITS):
            result[row, source] = counts[source // WIDTH, source % WIDTH]
    return result


@borrowing
def spread(flow: Flow | _Ball, count: int, chances: Floats, later: Floats) -> None:
    """The chances of the first `count` nodes a step later, for `WIDTH` walks."""
    for place in range(count):
        total = fill(0.0)
        for edge in range(flow.entries[place], flow.entries[place + 1]):
            total += flow.chances[edge] * load(chances, flow.origins[edge])
        store(later, place, total)


@compiled
def end_chances(
    flow: Flow, sources: Integers, horizon: int, scratch: Scratch
) -> tuple[Integers, Floats]:
    """The nodes at which walks from `WIDTH` sources can end, in order, and their chances."""
    ball = _ball(flow, sources, horizon, scratch)
    chances, later = np.zeros((len(ball.nodes), WIDTH)), np.zeros((len(ball.nodes), WIDTH))
    for source, home in enumerate(ball.homes):
        chances[home, source] = 1
    for count in ball.within[1:]:
        spread(ball, count, chances, later)
        chances, later = later, chances
    nodes = np.empty(len(chances), np.int64)
    for row, place in enumerate(np.argsort(ball.nodes)):
        nodes[row] = ball.nodes[place]
        store(later, row, load(chances, place))
    return nodes, later


@kernel
def end_entropies(indices: Integers, groups: Integers, flow: Flow, horizon: int) -> Floats:
    """For groups of `WIDTH` sources, the entropy of where each one's walk ends, in nats."""
    result, scratch = np.empty((len(indices), WIDTH)), scratch_for(len(flow.starts) - 1)
    for row, group in enumerate(indices):
        chances = end_chances(flow, groups[group], horizon, scratch)[1]
        store(result, row, load(entropies_of(chances), 0))
    return result


@kernel
def entropies_of(chances: Floats) -> Floats:
    """(1, `WIDTH`): the entropy of each column of chances."""
    result, total = np.empty((1, WIDTH)), fill(0.0)
    for place in range(len(chances)):
        total -= load(chances, place) * log(maximum(load(chances, place), 1e-300))
    store(result, 0, total)
    return result
