"""The mean distance between the ends of two random walks (eq. 3.14), exact and sampled."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csgraph

from hpcswarm.errors import InputError
from hpcswarm.futures.ends import Flow, end_chances, scratch_for
from hpcswarm.futures.graphs import Graph
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.numerics.compiler import borrowing, compiled, inlined, kernel
from hpcswarm.numerics.keyed import Purpose, absorb, key
from hpcswarm.numerics.lanes import WIDTH, fill, load, store
from hpcswarm.parallel.team import Team


class Metric(NamedTuple):
    """A table of all distances or, if that is empty, each node's coordinates."""

    table: Floats
    x: Floats
    y: Floats


def metric_of(graph: Graph, distance: str | ArrayLike | None, team: Team) -> Metric:
    """Named distances are scaled to lie between 0 and 1. A table is taken as it is."""
    if distance is None:
        distance = "path" if graph.cells is None else "euclidean"
    nowhere = np.zeros(len(graph))
    if not isinstance(distance, str):
        table = np.ascontiguousarray(distance, np.float64)
        is_valid = table.shape == graph.matrix.shape and np.isfinite(table).all()
        if not (is_valid and np.allclose(table, table.T) and not table.diagonal().any()):
            raise InputError(
                f"distance: a table must be {len(graph)} by {len(graph)}, finite and symmetric, "
                "with zeros on its diagonal"
            )
        return Metric(table, nowhere, nowhere)
    if distance == "path":
        team.require_memory(0, 18.0 * len(graph) ** 2)
        table = csgraph.shortest_path(graph.matrix, "D", directed=False, unweighted=True)
        # Two ends of walks from one node are always connected.
        table[np.isinf(table)] = 0
        return Metric(table / max(table.max(), 1), nowhere, nowhere)
    cells = places_of(graph)
    diagonal = math.sqrt(((np.ptp(cells, axis=0) + 1.0) ** 2).sum())
    x, y = np.ascontiguousarray(cells.T / diagonal)
    return Metric(np.empty((0, 0)), x, y)


def places_of(graph: Graph) -> Integers:
    """The cells between which distances are euclidean."""
    if graph.cells is None:
        raise InputError("distance = euclidean: only a map's nodes have places; use path")
    return graph.cells


@compiled
def _among(metric: Metric, nodes: Integers) -> Metric:
    """With the coordinates of some nodes alone, so that their distances vectorise."""
    x, y = np.empty(len(nodes)), np.empty(len(nodes))
    for k, node in enumerate(nodes):
        x[k], y[k] = metric.x[node], metric.y[node]
    return Metric(metric.table, x, y)


@borrowing
def _to_earlier(metric: Metric, nodes: Integers, k: int, distances: Floats) -> None:
    """The distances from `nodes[k]` to those before it."""
    table, x, y = metric
    if len(table):
        for j in range(k):
            distances[j] = table[nodes[k], nodes[j]]
    else:
        here_x, here_y = x[k], y[k]
        for j in range(k):
            distances[j] = math.sqrt((x[j] - here_x) ** 2 + (y[j] - here_y) ** 2)


@kernel
def exact_differences(
    indices: Integers, groups: Integers, flow: Flow, horizon: int, metric: Metric
) -> Floats:
    """For groups of `WIDTH` sources, pᵀ·d·p, where p is the distribution of a walk's end."""
    result, scratch = np.empty((len(indices), WIDTH)), scratch_for(len(flow.starts) - 1)
    for row, group in enumerate(indices):
        nodes, chances = end_chances(flow, groups[group], horizon, scratch)
        store(result, row, load(differences_of(metric, nodes, chances), 0))
    return result


@kernel
def differences_of(metric: Metric, nodes: Integers, chances: Floats) -> Floats:
    """(1, `WIDTH`): the mean distance by each column of the nodes' chances."""
    local, distances = _among(metric, nodes), np.empty(len(nodes))
    result, total = np.empty((1, WIDTH)), fill(0.0)
    for k in range(len(nodes)):
        _to_earlier(local, nodes, k, distances)
        mean = fill(0.0)
        for j in range(k):
            mean += distances[j] * load(chances, j)
        total += 2 * mean * load(chances, k)
    store(result, 0, total)
    return result


class Walkers(NamedTuple):
    """A Markov chain to sample from. `chances` is empty if all of a node's edges are alike."""

    starts: Array
    targets: Array
    chances: Floats
    samples: int
    seed: int


@inlined
def _next_node(walkers: Walkers, node: int, bits: int) -> int:
    edge, end = np.uint64(walkers.starts[node]), np.uint64(walkers.starts[node + 1])
    if not len(walkers.chances):
        edge += (bits >> np.uint64(32)) * (end - edge) >> np.uint64(32)
    else:
        left = float(bits >> np.uint64(11)) / 2.0**53 - walkers.chances[edge]
        while left >= 0 and edge + np.uint64(1) < end:
            edge += np.uint64(1)
            left -= walkers.chances[edge]
    target: int = walkers.targets[edge]
    return target


@kernel
def sampled_differences(
    indices: Integers, groups: Integers, walkers: Walkers, horizon: int, metric: Metric
) -> Floats:
    """For groups of one source, the mean over pairs of different walks, and its standard error."""
    samples, result = walkers.samples, np.empty((len(indices), 2))
    places, nodes = np.empty(samples, np.uint32), np.empty(samples, np.int64)
    arrivals = np.zeros(len(walkers.starts) - 1, np.uint32)
    for row, group in enumerate(indices):
        places[:], count = groups[group, 0], 0
        for step in range(horizon):
            stream = absorb(absorb(key(walkers.seed, Purpose.WALK), groups[group, 0]), step)
            for walk in range(samples):
                places[walk] = _next_node(walkers, places[walk], absorb(stream, walk))
        for node in places:
            if not arrivals[node]:
                nodes[count], count = node, count + 1
            arrivals[node] += 1
        walks = np.empty(count)
        for k, node in enumerate(nodes[:count]):
            walks[k], arrivals[node] = arrivals[node], 0
        result[row, 0], result[row, 1] = _over_pairs(metric, nodes[:count], walks, samples)
    return result


@compiled
def _over_pairs(
    metric: Metric, nodes: Integers, walks: Floats, samples: int
) -> tuple[float, float]:
    """The mean distance, and its error by the unbiased variance of a U-statistic."""
    local, distances, sums = _among(metric, nodes), np.empty(len(nodes)), np.zeros(len(nodes))
    total = squares = squared_sums = 0.0
    for k in range(len(nodes)):
        _to_earlier(local, nodes, k, distances)
        own = own_squares = 0.0
        for j in range(k):
            sums[j] += walks[k] * distances[j]
            own += walks[j] * distances[j]
            own_squares += walks[j] * distances[j] ** 2
        sums[k], squares = own, squares + 2 * walks[k] * own_squares
    for k in range(len(nodes)):
        total, squared_sums = total + walks[k] * sums[k], squared_sums + walks[k] * sums[k] ** 2
    pairs = samples * (samples - 1.0)
    if samples < 4:
        return total / pairs, math.nan
    disjoint = (total**2 - 4 * squared_sums + 2 * squares) / (pairs * (samples - 2) * (samples - 3))
    return total / pairs, math.sqrt(max((total / pairs) ** 2 - disjoint, 0.0))
