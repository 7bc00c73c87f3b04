"""The freedom of every node of a graph, and the walk that climbs it."""

import math
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.errors import InputError
from hpcswarm.futures import differences, ends, paths
from hpcswarm.futures.graphs import Graph, Node, arrays_of, as_graph
from hpcswarm.futures.parameters import Outlook
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.lanes import WIDTH
from hpcswarm.parallel.team import Comm, Team, team_of

_TIE = 1e-13
# Progress is reported after about so many nodes.
_BATCH = 50_000
_TRIAL_HORIZON, _TRIAL_GROUPS = 50, 3
SUMS = {"paths": paths.log_path_counts, "path-entropy": paths.path_entropy}
"""The measures that one core finds for all nodes at once."""
# Each kernel, and the nodes in one of its groups.
_KERNELS: dict[str, tuple[Callable[..., Floats], int]] = {
    "end-states": (ends.count_ends, ends.BITS),
    "end-entropy": (ends.end_entropies, WIDTH),
    "difference": (differences.exact_differences, WIDTH),
    "sampled": (differences.sampled_differences, 1),
}


class Landscape(NamedTuple):
    """A measure at each node.

    Attributes:
        heights: For `paths`, the natural logarithm of the count. Entropies are in nats.
        errors: The standard errors of a sampled difference. Otherwise they are 0.
        outlook: The settings, with the seed if it mattered.
    """

    heights: Floats
    errors: Floats
    outlook: Outlook


def landscape(
    graph: Any,
    measure: str = "paths",
    horizon: int = 10,
    *,
    samples: int | None = None,
    distance: str | ArrayLike | None = None,
    seed: int | None = None,
    comm: Comm = None,
    threads: int | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> Landscape:
    """Measure the futures of every node.

    Args:
        graph: A `Graph`, or a matrix for one.
        measure: `paths`, `end-states`, `path-entropy`, `end-entropy` or `difference`.
        horizon: Steps into the future.
        samples: Estimate the difference from so many walks per node, drawn from `seed`.
        distance: For the difference: `euclidean`, `path`, or a table for all pairs of nodes.
        comm, threads, progress: As in `hpcswarm.run`.
    """
    with team_of(comm, threads) as team:

        def plan() -> Landscape:
            # Any name stands in for a table.
            named = distance if distance is None or isinstance(distance, str) else "path"
            outlook = Outlook(
                measure=measure, horizon=horizon, samples=samples, distance=named, seed=seed
            )
            outlook = outlook.replace(seed=outlook.chosen_seed() if samples else None)
            table = outlook.distance if isinstance(distance, str) else distance
            found = _measured(as_graph(graph), outlook, table, team, progress)
            errors = found[:, 1].copy() if samples else np.zeros(len(found))
            return Landscape(np.ascontiguousarray(found[:, 0]), errors, outlook)

        return team.lead(plan)


def _measured(
    graph: Graph,
    outlook: Outlook,
    distance: str | ArrayLike | None,
    team: Team,
    progress: Callable[[int, int], None] | None,
) -> Floats:
    """A row for each node."""
    if outlook.measure in SUMS:
        return SUMS[outlook.measure](graph, outlook.horizon)[:, None]
    name, groups, arguments = _prepared(graph, outlook, distance, team)
    rows, done = np.empty((len(graph), 2 if outlook.samples else 1)), 0
    for batch in np.array_split(groups, math.ceil(len(graph) / _BATCH)):
        found = team.map(_of_groups, len(batch), name, batch, *arguments)
        rows[batch.ravel()] = found.reshape(batch.size, -1)
        if progress:
            progress(done := min(done + batch.size, len(graph)), len(graph))
    return rows


def _prepared(
    graph: Graph, outlook: Outlook, distance: str | ArrayLike | None, team: Team
) -> tuple[str, Integers, list[Any]]:
    """The name of the measure's kernel, its groups of nodes, and its further arguments."""
    measure, samples = outlook.measure, outlook.samples
    team.require_memory(*memory_for(graph, outlook))
    metric = [differences.metric_of(graph, distance, team)] if measure == "difference" else []
    steps: differences.Walkers | ends.Flow
    if samples:
        chances, seed = np.empty(0) if graph.is_even else graph.chain.data, outlook.chosen_seed()
        steps = differences.Walkers(*arrays_of(graph.chain), chances, samples, seed)
    else:
        steps = ends.flow_of(graph.matrix if measure == "end-states" else graph.chain)
    name = "sampled" if samples else measure
    groups = ends.neighbourhoods(*arrays_of(graph.matrix), _KERNELS[name][1])
    return name, groups, [steps, outlook.horizon, *metric]


def memory_for(graph: Graph, outlook: Outlook) -> tuple[float, float]:
    """The bytes that a landscape needs per thread and per rank, without a table of distances."""
    nodes, edges, samples = len(graph), graph.matrix.nnz, outlook.samples
    if outlook.measure in SUMS:
        return 0, 60 * nodes + 20 * edges
    return 4 * nodes + 44 * samples if samples else 320 * nodes + 12 * edges, 40 * edges


def seconds_for(graph: Graph, outlook: Outlook) -> float:
    """About how long a landscape takes on one core, from a few of its steps or of its nodes."""
    began = time.perf_counter()
    if outlook.measure in SUMS:
        SUMS[outlook.measure](graph, min(outlook.horizon, _TRIAL_HORIZON))
        return (time.perf_counter() - began) * max(outlook.horizon / _TRIAL_HORIZON, 1)
    name, groups, arguments = _prepared(graph, outlook, outlook.distance, Team())
    tried = np.random.default_rng(0).permutation(len(groups))[:_TRIAL_GROUPS]
    prepared = time.perf_counter()
    _of_groups(tried, name, groups, *arguments)
    return prepared - began + (time.perf_counter() - prepared) * len(groups) / len(tried)


def _of_groups(indices: Integers, name: str, *arguments: Any) -> Floats:
    """A kernel travels to other ranks by its name, since numba would send a copy to compile."""
    return _KERNELS[name][0](indices, *arguments)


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


def ascent(
    graph: Any, origin: Node | None = None, *, seed: int | None = None, **outlook: Any
) -> dict[str, float]:
    """For a sweep: the heights at which `climb` begins and ends, its steps, and where it ends."""
    graph = as_graph(graph)
    heights = landscape(graph, **outlook, seed=seed, threads=1).heights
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
