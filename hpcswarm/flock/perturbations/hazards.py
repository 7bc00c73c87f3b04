"""Rule out the moves that come too near a predator, meet an obstacle or leave the arena."""

import math
from typing import NamedTuple

import numpy as np

from hpcswarm.flock.futures import RULED_OUT, Graph, graph_of_row
from hpcswarm.flock.perturbations.geometry import Arena, Vector, dot, leaving, meeting, plus, row_of
from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.compiler import inlined, kernel
from hpcswarm.numerics.elementary import direction


class Hazards(NamedTuple):
    """What agents avoid besides each other.

    Attributes:
        obstacles: Rows of x, y, z and radius. They are also seen.
        zones: Those that a centre must keep out of. See `zones_of`.
    """

    obstacles: Floats
    zones: Floats
    arena: Arena


def zones_of(centres: Floats, velocities: Floats, radii: Floats | float, growth: float) -> Floats:
    """Rows of x, y and z, their expected change in a step, the radius and its growth with depth."""
    zones = np.empty((len(centres), 8))
    zones[:, :3], zones[:, 3:6], zones[:, 6], zones[:, 7] = centres, velocities, radii, growth
    return zones


@kernel
def pruned(
    graphs: Graph, positions: Floats, headings: Floats, radius: float, hazards: Hazards
) -> Graph:
    """The graphs with their own edges for each of the agents that are at these positions."""
    parents, moves = graphs.levels[-2], graphs.children.shape[1]
    children = np.empty((len(positions) * parents, moves), np.uint32)
    places, zones = np.empty((graphs.levels[-1], 3)), hazards.zones
    middle, size, halves = hazards.arena
    for agent in range(len(positions)):
        graph, here = graph_of_row(graphs, agent), row_of(positions, agent)
        edges, rotation = children[agent * parents :], radius * direction(headings[agent])
        arena = Arena(plus(middle, -1.0, here), size, halves)
        for pose in range(len(places)):
            flat = graph.positions[pose] * rotation
            places[pose, 0], places[pose, 1] = flat.real, flat.imag
            places[pose, 2] = graph.heights[pose] * radius
        for depth in range(1, len(graph.levels) - 1):
            first, end, reach = graph.levels[depth - 1], graph.levels[depth], 0.0
            for pose in range(first, graph.levels[depth + 1]):
                reach = max(reach, dot(row_of(places, pose), row_of(places, pose)))
            for parent in range(first, end):
                for move in range(moves):
                    child = graph.children[parent, move]
                    start, travel = _flight(places, parent, child)
                    is_out = leaving(start, travel, arena, radius)[0] < 1
                    edges[parent, move] = RULED_OUT if is_out else child
            for zone in range(len(zones)):
                velocity = zones[zone, 3], zones[zone, 4], zones[zone, 5]
                centre = plus(plus(row_of(zones, zone), -1.0, here), depth - 1.0, velocity)
                contact = zones[zone, 6] + depth * zones[zone, 7]
                farthest = contact + math.sqrt(reach) + math.sqrt(dot(velocity, velocity))
                if dot(centre, centre) > farthest * farthest:
                    continue
                for parent in range(first, end):
                    for move in range(moves):
                        start, travel = _flight(places, parent, graph.children[parent, move])
                        offset, closing = plus(start, -1.0, centre), plus(travel, -1.0, velocity)
                        if meeting(offset, closing, contact) < 1:
                            edges[parent, move] = RULED_OUT
    return Graph(graphs.positions, graphs.headings, graphs.heights, graphs.levels, children)


@inlined
def _flight(places: Floats, parent: int, child: int) -> tuple[Vector, Vector]:
    return row_of(places, parent), plus(row_of(places, child), -1.0, row_of(places, parent))
