"""The least horizon at which a walk keeps to a way through a tree, by the chances of walks' ends.

Only the way and its neighbours are measured, in stretches that each fill a vector. The stretch that
has last stopped the walk is tried first, and the others catch up only when it lets the walk pass.
"""

import dataclasses
import math
from collections.abc import Iterator

import numpy as np

from hpcswarm.futures import differences, ends
from hpcswarm.futures.graphs import Graph, arrays_of
from hpcswarm.futures.walks import follows
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.lanes import WIDTH
from hpcswarm.parallel.team import Team


@dataclasses.dataclass
class _Stretch:
    """Part of the way, the nodes that decide it, and where their walks are after some steps."""

    way: Integers
    sources: list[int]
    chances: Floats
    steps: int = 0


def least_horizon(graph: Graph, way: Integers, measure: str, most: int) -> float:
    """For `end-entropy` or `difference`. It is NaN if none up to `most` will do."""
    team, links, flow = Team(), arrays_of(graph.matrix), ends.flow_of(graph.chain)
    parts = list(_parts(*links, way))
    team.require_memory(0, 8.0 * WIDTH * len(graph) * (len(parts) + 2))
    stretches = [_Stretch(*part, np.zeros((len(graph), WIDTH))) for part in parts]
    for stretch in stretches:
        stretch.chances[stretch.sources, range(len(stretch.sources))] = 1
    metric, heights = differences.metric_of(graph, None, team), np.zeros(len(graph))

    def lets_pass(stretch: _Stretch, horizon: int) -> bool:
        chances = _advanced(flow, stretch.chances, horizon - stretch.steps)
        stretch.chances, stretch.steps = chances, horizon
        if measure == "difference":
            reached = np.flatnonzero(chances.any(axis=1))
            found = differences.differences_of(metric, reached, chances[reached])
        else:
            found = ends.entropies_of(chances)
        heights[stretch.sources] = found[0, : len(stretch.sources)]
        return follows(*links, heights, stretch.way, np.empty_like(stretch.way))

    for horizon in range(1, most + 1):
        stop = next((k for k, each in enumerate(stretches) if not lets_pass(each, horizon)), None)
        if stop is None:
            return float(horizon)
        stretches.insert(0, stretches.pop(stop))
    return math.nan


def _parts(starts: Array, targets: Array, way: Integers) -> Iterator[tuple[Integers, list[int]]]:
    first, sources = 0, set[int]()
    for k, node in enumerate(way[:-1].tolist()):
        around = {node, *targets[starts[node] : starts[node + 1]].tolist()}
        if len(sources | around) > WIDTH:
            yield way[first : k + 1], sorted(sources)
            first, sources = k, set()
        sources |= around
    yield way[first:], sorted(sources)


@kernel
def _advanced(flow: ends.Flow, chances: Floats, steps: int) -> Floats:
    later = np.empty_like(chances)
    for _ in range(steps):
        ends.spread(flow, len(chances), chances, later)
        chances, later = later, chances
    return chances
