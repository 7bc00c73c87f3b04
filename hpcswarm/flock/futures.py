"""The poses that an agent can reach, as a graph in the agent's own frame.

Many sequences of moves end in the same pose. Merged, the five moves lead to 4,594 poses within
six steps, where the tree has 19,530 nodes.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from hpcswarm.numerics.arrays import Complexes, Floats, Integers
from hpcswarm.numerics.elementary import directions
from hpcswarm.numerics.hilbert import hilbert_order
from hpcswarm.numerics.lanes import loader

MOST_MOVES = 8
"""Each pose carries a vector with one lane per first move. More moves are scored in groups."""

load_moves = loader(MOST_MOVES)

# Poses this close, relative to the longest move, differ only by rounding.
_SAME_POSE = 2.0**-40


class Graph(NamedTuple):
    """Poses in order of depth, neighbours together. Those of depth 0 are the roots.

    A root is the agent itself: at 0, heading 0. Only roll-outs have more than one.

    Attributes:
        positions, headings: (poses,), in radii and radians.
        levels: (horizon + 2,). Depth d holds the poses from `levels[d]` to `levels[d + 1]`.
        children: (poses above the horizon, moves). Where each move leads.
    """

    positions: Complexes
    headings: Floats
    levels: Integers
    children: Integers


@functools.lru_cache(maxsize=4)
def graph_of(moves: tuple[tuple[float, float], ...], radius: float, horizon: int) -> Graph:
    """The poses in reach, built once."""
    turns, distances = np.array(moves, np.float64).T
    return build_graph(turns, distances / radius, horizon)


def build_graph(turns: Floats, distances: Floats, horizon: int) -> Graph:
    """Every pose within `horizon` moves, each of which turns and then advances."""
    positions, headings = [np.zeros(1, np.complex128)], [np.zeros(1)]
    levels, children = [0, 1], []
    for _ in range(horizon):
        heading = (headings[-1][:, None] + turns).ravel()
        facing = directions(heading)
        position = (positions[-1][:, None] + distances * facing.reshape(-1, len(turns))).ravel()
        distinct, which = _distinct(position / distances.max(), heading)
        order = hilbert_order(position[distinct])
        children.append(levels[-1] + np.argsort(order)[which].reshape(-1, len(turns)))
        positions.append(position[distinct[order]])
        headings.append(heading[distinct[order]])
        levels.append(levels[-1] + len(distinct))
    return Graph(
        np.concatenate(positions),
        np.concatenate(headings),
        np.array(levels),
        np.concatenate(children).astype(np.uint32),
    )


def _distinct(positions: Complexes, headings: Floats) -> tuple[Integers, Integers]:
    """One index for each distinct pose, and which of those each pose is."""
    keys = np.round(np.stack([positions.real, positions.imag, headings / math.tau]) / _SAME_POSE)
    keys[2] %= 1 / _SAME_POSE
    order = np.lexsort(keys)
    is_new = np.append(True, np.diff(keys[:, order]).any(axis=0))
    which = np.empty_like(order)
    which[order] = np.cumsum(is_new) - 1
    return order[is_new], which
