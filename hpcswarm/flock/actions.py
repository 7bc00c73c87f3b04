"""The moves that agents choose from, and the graphs of futures that these lead to."""

import functools
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hpcswarm.flock.futures import MOST_MOVES, Graph, graph_of
from hpcswarm.flock.rollouts import chain_graphs, roll_outs, sampled_moves
from hpcswarm.flock.rules import Rules
from hpcswarm.flock.space.climbing import graphs_at
from hpcswarm.numerics.arrays import Floats, Integers

# Graphs are made for as many agents at once as stay in the processor's cache.
_POSES_AT_ONCE = 20_000


class Batch(NamedTuple):
    """A part of the table of scores that one call of the kernel fills.

    Attributes:
        graphs: One graph that the rows share, or one for each.
        columns: As for `find_survivors`.
    """

    rows: slice
    moves: slice
    graphs: Graph
    columns: Integers


def batches(
    rules: Rules, agents: Integers, angles: Floats, seed: int, step: int, own: bool = False
) -> Iterator[Batch]:
    """The futures of these agents, with at most MOST_MOVES first moves at a time.

    `angles` are the whole flock's. `own` says that each agent is to get a graph of its own.
    """
    count, is_sampled = len(rules.move_names), rules.actions == "sampled"
    groups, is_shared = -(-count // MOST_MOVES), rules.dim == 2 and not is_sampled
    size = len(agents) + 1
    if own or not is_shared:
        size = 1 + int(_POSES_AT_ONCE * groups / rules.poses)
    for group, first in itertools.product(range(groups), range(0, len(agents), size)):
        moves = slice(count * group // groups, count * (group + 1) // groups)
        rows, columns = slice(first, first + size), np.full((1, count), -1)
        columns[0, moves] = range(moves.stop - moves.start)
        if is_sampled:
            drawn = roll_outs(rules, agents[rows], range(count)[moves], seed, step)
            yield Batch(rows, moves, *chain_graphs(drawn, rules.radius))
        elif is_shared:
            yield Batch(rows, moves, graph_of(rules.moves, rules.radius, rules.horizon), columns)
        else:
            yield Batch(rows, moves, graphs_at(angles[agents[rows], 1], rules), columns)


def options_of(rules: Rules, agents: Integers, seed: int, step: int) -> Floats:
    """The turn in radians and the distance of these agents' moves: (agents, moves, 2)."""
    if rules.actions == "sampled":
        return sampled_moves(rules, agents, seed, step)
    return np.tile(np.array(rules.moves, np.float64), (len(agents), 1, 1))


@functools.lru_cache(maxsize=64)
def estimate_poses(moves: tuple[tuple[float, float], ...], horizon: int) -> float:
    """Roughly how many poses lie within the horizon, from how fast the first levels grow."""
    for depth in range(1, horizon + 1):
        sizes = np.diff(graph_of(moves, 1.0, depth).levels)
        if sizes[-1] * len(moves) > 50_000:
            break
    deeper = sizes[-1] * (sizes[-1] / sizes[-2]) ** np.arange(1, horizon - depth + 1)
    return float(sizes.sum() + deeper.sum())
