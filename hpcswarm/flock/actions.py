"""The moves that agents choose from, and the graphs of futures that these lead to."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hpcswarm.flock.futures import MOST_MOVES, Graph, graph_of
from hpcswarm.flock.rollouts import chain_graphs, roll_outs, sampled_moves
from hpcswarm.flock.rules import Rules
from hpcswarm.numerics.arrays import Floats, Integers

# Roll-outs are drawn for as many agents at once as stay in the processor's cache.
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


def batches(rules: Rules, agents: Integers, seed: int, step: int) -> Iterator[Batch]:
    """The futures of these agents, with at most MOST_MOVES first moves at a time."""
    count = len(rules.move_names)
    groups = -(-count // MOST_MOVES)
    for group in range(groups):
        moves = slice(count * group // groups, count * (group + 1) // groups)
        if rules.actions != "sampled":
            columns = np.full((1, count), -1)
            columns[0, moves] = range(moves.stop - moves.start)
            yield Batch(
                slice(None), moves, graph_of(rules.moves, rules.radius, rules.horizon), columns
            )
            continue
        samples = range(count)[moves]
        size = 1 + _POSES_AT_ONCE // (len(samples) * rules.roll_outs * rules.horizon)
        for first in range(0, len(agents), size):
            rows = slice(first, first + size)
            drawn = roll_outs(rules, agents[rows], samples, seed, step)
            yield Batch(rows, moves, *chain_graphs(drawn, rules.radius))


def moves_made(rules: Rules, chosen: Integers, seed: int, step: int) -> Floats:
    """The turn in radians and the distance of each agent's chosen move: (agents, 2)."""
    if rules.actions != "sampled":
        return np.array(rules.moves, np.float64)[chosen]
    agents = np.arange(len(chosen))
    return sampled_moves(rules, agents, seed, step)[agents, chosen]


@functools.lru_cache(maxsize=64)
def estimate_poses(moves: tuple[tuple[float, float], ...], horizon: int) -> float:
    """Roughly how many poses lie within the horizon, from how fast the first levels grow."""
    for depth in range(1, horizon + 1):
        sizes = np.diff(graph_of(moves, 1.0, depth).levels)
        if sizes[-1] * len(moves) > 50_000:
            break
    deeper = sizes[-1] * (sizes[-1] / sizes[-2]) ** np.arange(1, horizon - depth + 1)
    return float(sizes.sum() + deeper.sum())
