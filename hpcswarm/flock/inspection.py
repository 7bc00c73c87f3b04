"""What lies behind one agent's decision, for figures."""

from typing import NamedTuple

import numpy as np

from hpcswarm.flock.actions import batches
from hpcswarm.flock.perturbations.geometry import in_space
from hpcswarm.flock.perturbations.hazards import Hazards
from hpcswarm.flock.predictors import predict
from hpcswarm.flock.reference import collides, others_of, sensed, view
from hpcswarm.flock.rules import Rules
from hpcswarm.numerics.arrays import Complexes, Flags, Floats, Integers, as_pairs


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


def sight(
    positions: Floats, headings: Floats, agent: int, rules: Rules, hazards: Hazards | None = None
) -> tuple[Floats, Flags]:
    """The arcs that an agent sees covered now, as parts of its field of view, and its sensors."""
    others = others_of(agent, positions, headings, 0 * positions[None], rules, hazards)
    arcs = view(others, 0, np.zeros(3), float(headings[agent]), rules)
    return arcs, sensed(arcs, rules)


def branches(positions: Floats, headings: Floats, agent: int, rules: Rules) -> Branches:
    """An agent's futures as `scores` has them, with sequences that meet in one pose merged."""
    predicted = predict(rules, {"position": positions, "heading": headings}, 0, 1)
    others = others_of(agent, positions, headings, predicted, rules)
    moves, found = np.arange(len(rules.move_names)), []
    for _, group, graph, columns in batches(rules, np.array([agent]), headings, 0, 1):
        poses, turned = graph.positions * np.exp(1j * headings[agent]), graph.headings
        reached = np.zeros((len(poses), len(moves)), np.bool_)
        for (parent, move), child in np.ndenumerate(graph.children):
            depth, edge = np.searchsorted(graph.levels, parent, "right") - 1, [parent, child]
            if depth:
                leading = reached[parent]
            else:
                leading = (moves == group.start + columns[parent, move]) & (moves >= group.start)
            if leading.any():
                flight, angles = in_space(as_pairs(poses[edge])), turned[edge] + headings[agent]
                hit = collides(flight, angles, others, int(depth) + 1, rules)
                reached[child] |= leading & (not hit)
                found.append((*poses[edge], depth + 1, leading, hit))
    starts, ends, *rest = map(np.array, zip(*found, strict=True))
    return Branches(starts * rules.radius, ends * rules.radius, *rest)
