"""The poses that an agent can reach, as a graph in the agent's own frame.

Many sequences of moves end in the same pose. Merged, the five moves lead to 4,594 poses within
six steps, where the tree has 19,530 nodes.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from hpcswarm.flock.angles import courses
from hpcswarm.numerics.arrays import Complexes, Floats, Integers, as_complex
from hpcswarm.numerics.compiler import compiled
from hpcswarm.numerics.hilbert import hilbert_order
from hpcswarm.numerics.lanes import loader

MOST_MOVES = 8
"""Each pose carries a vector with one lane per first move. More moves are scored in groups."""

RULED_OUT = 0
"""Where a move leads that may not be made: back to a root, whose view does not count."""

load_moves = loader(MOST_MOVES)

# Poses this close, relative to the longest move, differ only by rounding.
_SAME_POSE = 2.0**-40


class Graph(NamedTuple):
    """Poses in order of depth, neighbours together. Those of depth 0 are the roots.

    A root is the agent itself: at 0, heading 0. Only roll-outs have more than one.

    Attributes:
        positions, headings, heights: (poses,), in radii and radians. The plane's heights are 0.
        levels: (horizon + 2,). Depth d holds the poses from `levels[d]` to `levels[d + 1]`.
        children: (poses above the horizon, moves). Where each move leads.
    """

    positions: Complexes
    headings: Floats
    heights: Floats
    levels: Integers
    children: Integers


@functools.lru_cache(maxsize=4)
def graph_of(moves: tuple[tuple[float, float], ...], radius: float, horizon: int) -> Graph:
    """The poses in reach, built once."""
    turns, distances = np.array(moves, np.float64).T
    return build_graph(turns, distances / radius, horizon)


def build_graph(
    turns: Floats, distances: Floats, horizon: int, pitches: Floats | None = None
) -> Graph:
    """Every pose within `horizon` moves, each of which turns and pitches, and then advances."""
    # Columns are x, y, z, heading and elevation. A climb that is no simple part of a turn lets
    # only those sequences meet that do so at any elevation.
    poses = [np.array([[0, 0, 0, 0, 0 if pitches is None else 0.3]], np.float64)]
    turning = np.column_stack([turns, 0 * turns if pitches is None else pitches])
    levels, children, lengths = [0, 1], [], distances[:, None]
    for _ in range(horizon):
        angles = (poses[-1][:, None, 3:] + turning).reshape(-1, 2)
        flights = lengths * courses(angles).reshape(-1, len(turns), 3)
        reached = np.column_stack([(poses[-1][:, None, :3] + flights).reshape(-1, 3), angles])
        distinct, which = _distinct(reached[:, :3] / distances.max(), angles)
        order = hilbert_order(as_complex(reached[distinct, :2]))
        children.append(levels[-1] + np.argsort(order)[which].reshape(-1, len(turns)))
        poses.append(reached[distinct[order]])
        levels.append(levels[-1] + len(distinct))
    table, edges = np.concatenate(poses), np.concatenate(children).astype(np.uint32)
    positions, headings, heights = as_complex(table[:, :2]), table[:, 3].copy(), table[:, 2].copy()
    return Graph(positions, headings, heights, np.array(levels), edges)


def _distinct(positions: Floats, angles: Floats) -> tuple[Integers, Integers]:
    """One index for each distinct pose, by height and then place, and which of those each is."""
    keys = np.round(np.column_stack([angles / math.tau, positions]).T / _SAME_POSE)
    keys[0] %= 1 / _SAME_POSE
    order = np.lexsort(keys)
    is_new = np.append(True, np.diff(keys[:, order]).any(axis=0))
    which = np.empty_like(order)
    which[order] = np.cumsum(is_new) - 1
    return order[is_new], which


@compiled
def graph_of_row(graphs: Graph, row: int) -> Graph:
    """One agent's graph. Poses and edges may each be shared by all, or lie end to end."""
    parents, poses = graphs.levels[-2], graphs.levels[-1]
    first, first_edge = row * poses % len(graphs.positions), row * parents % len(graphs.children)
    own, edges = slice(first, first + poses), graphs.children[first_edge : first_edge + parents]
    positions, headings, heights = graphs.positions[own], graphs.headings[own], graphs.heights[own]
    return Graph(positions, headings, heights, graphs.levels, edges)
