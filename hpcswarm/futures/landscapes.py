"""The freedom of every node of a graph."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.futures import differences, ends, paths
from hpcswarm.futures.graphs import Graph, arrays_of, as_graph
from hpcswarm.futures.parameters import Outlook
from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.lanes import WIDTH
from hpcswarm.parallel.team import Comm, Team, team_of
from hpcswarm.parameters import Progress

# Progress is reported after about so many nodes, or so many terms of sums.
_BATCH, _STINT = 50_000, 5e7
# The measures that one core finds for all nodes at once.
_SUMS = {"paths": paths.log_path_counts, "path-entropy": paths.path_entropy}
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
    progress: Progress | None = None,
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
    progress: Progress | None,
) -> Floats:
    """A row for each node."""
    measure, horizon, samples = outlook.measure, outlook.horizon, outlook.samples
    nodes, edges = len(graph), graph.matrix.nnz
    if measure in _SUMS:
        team.require_memory(0, 60 * nodes + 20 * edges)
        return _SUMS[measure](graph, _stints(horizon, nodes + edges, progress))[:, None]
    per_thread = 4 * nodes + 44 * samples if samples else 320 * nodes + 12 * edges
    team.require_memory(per_thread, 40 * edges)
    metric = [differences.metric_of(graph, distance, team)] if measure == "difference" else []
    steps: differences.Walkers | ends.Flow
    if samples:
        chances, seed = np.empty(0) if graph.is_even else graph.chain.data, outlook.chosen_seed()
        steps = differences.Walkers(*arrays_of(graph.chain), chances, samples, seed)
    else:
        steps = ends.flow_of(graph.matrix if measure == "end-states" else graph.chain)
    work, size = _KERNELS["sampled" if samples else measure]
    groups = ends.neighbourhoods(*arrays_of(graph.matrix), size)
    rows, done = np.empty((nodes, 2 if samples else 1)), 0
    for batch in np.array_split(groups, math.ceil(nodes / _BATCH)):
        found = team.map(work, len(batch), batch, steps, horizon, *metric)
        rows[batch.ravel()] = found.reshape(batch.size, -1)
        if progress:
            progress(done := min(done + batch.size, nodes), nodes)
    return rows


def _stints(horizon: int, terms: int, progress: Progress | None) -> Iterator[int]:
    """The steps, so many at a time."""
    stint = math.ceil(_STINT / terms)
    for done in range(0, horizon, stint):
        yield min(stint, horizon - done)
        if progress:
            progress(min(done + stint, horizon), horizon)
