"""What lies behind one agent's decision, for figures."""

from typing import NamedTuple

import numpy as np

from hpcswarm.flock.actions import batches
from hpcswarm.flock.predictors import facings_of, predict
from hpcswarm.flock.reference import collides, sensed, view
from hpcswarm.flock.rules import Rules
from hpcswarm.numerics.arrays import Complexes, Flags, Floats, Integers, as_complex
from hpcswarm.numerics.elementary import directions


class Branches(NamedTuple):
    """The moves that an agent considers, from poses that it can reach.

    Attributes:
        starts, ends: Relative to the agent, in the directions and units of the flock.
        first_moves: (branches, moves). Which first moves lead to each.
        collides: Whether each is dropped.
    """

    starts: Complexes
    ends: Complexes
    depths: Integers
    first_moves: Flags
    collides: Flags


def sight(positions: Floats, headings: Floats, agent: int, rules: Rules) -> tuple[Floats, Flags]:
    """The arcs that an agent sees covered now, as parts of its field of view, and its sensors."""
    offsets = np.delete(as_complex(positions - positions[agent]), agent) / rules.radius
    facings = np.delete(directions(headings), agent)
    arcs = view(offsets, facings, float(headings[agent]), rules.optics)
    return arcs, sensed(arcs, rules.optics)


def branches(positions: Floats, headings: Floats, agent: int, rules: Rules) -> Branches:
    """An agent's futures as `scores` has them, with sequences that meet in one pose merged."""
    predicted = predict(rules, {"position": positions, "heading": headings}, 0, 1)
    offsets = (as_complex(positions - positions[agent]) + predicted) / rules.radius
    others = np.delete(np.stack([offsets, facings_of(headings, predicted)], axis=1), agent, axis=2)
    moves, found = np.arange(len(rules.move_names)), []
    for _, group, graph, columns in batches(rules, np.array([agent]), 0, 1):
        poses, turned = graph.positions * np.exp(1j * headings[agent]), graph.headings
        reached = np.zeros((len(poses), len(moves)), np.bool_)
        for (parent, move), child in np.ndenumerate(graph.children):
            depth, edge = np.searchsorted(graph.levels, parent, "right") - 1, [parent, child]
            if depth:
                leading = reached[parent]
            else:
                leading = (moves == group.start + columns[parent, move]) & (moves >= group.start)
            if leading.any():
                hit = collides(poses[edge], turned[edge] + headings[agent], others[depth:], rules)
                reached[child] |= leading & (not hit)
                found.append((*poses[edge], depth + 1, leading, hit))
    starts, ends, *rest = map(np.array, zip(*found, strict=True))
    return Branches(starts * rules.radius, ends * rules.radius, *rest)
