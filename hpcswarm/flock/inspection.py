"""What lies behind one agent's decision, for figures."""

from typing import NamedTuple

import numpy as np

from hpcswarm.flock.decisions import graph_of
from hpcswarm.flock.reference import collides, sensor_pattern
from hpcswarm.flock.rules import Rules
from hpcswarm.numerics.arcs import covered_arcs
from hpcswarm.numerics.arrays import Complexes, Flags, Floats, Integers, as_complex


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
    """The arcs that an agent sees covered now, in turns from its heading, and its sensors."""
    offsets = np.delete(as_complex(positions - positions[agent]), agent) / rules.radius
    arcs = covered_arcs(offsets, float(headings[agent]), rules.half_width == "tangent")
    return arcs, sensor_pattern(arcs, rules.sensors, float(rules.threshold))


def branches(positions: Floats, headings: Floats, agent: int, rules: Rules) -> Branches:
    """An agent's futures, with sequences that meet in one pose merged."""
    graph, moves = graph_of(rules.moves, rules.radius, rules.horizon), len(rules.moves)
    poses = graph.positions * np.exp(1j * headings[agent])
    others = np.delete(as_complex(positions - positions[agent]), agent) / rules.radius
    flight = np.delete(np.exp(1j * headings), agent) * rules.speed / rules.radius
    reached, found = np.zeros((len(poses), moves), np.bool_), []
    for depth in range(rules.horizon):
        for parent in range(*graph.levels[depth : depth + 2]):
            for move, child in enumerate(graph.children[parent]):
                leading = reached[parent] if depth else np.arange(moves) == move
                if leading.any():
                    before = others + depth * flight
                    hit = collides(before - poses[parent], before + flight - poses[child], rules)
                    reached[child] |= leading & (not hit)
                    found.append((poses[parent], poses[child], depth + 1, leading, hit))
    starts, ends, *rest = map(np.array, zip(*found, strict=True))
    return Branches(starts * rules.radius, ends * rules.radius, *rest)
