"""The graph of futures in space, which depends on how steeply an agent already flies."""

import functools
import math

import numpy as np

from hpcswarm.flock.futures import RULED_OUT, Graph, build_graph
from hpcswarm.flock.rules import STEEPEST, Rules
from hpcswarm.numerics.arcs import MARGIN
from hpcswarm.numerics.arrays import Complexes, Floats, Integers
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.elementary import direction, directions


def graphs_at(elevations: Floats, rules: Rules) -> Graph:
    """One graph for each of these elevations, end to end."""
    plan = _plan(rules.moves, rules.pitches, rules.radius, rules.horizon)
    return _lifted(elevations.copy(), steepest_from(elevations), *plan, math.radians(rules.turn))


def steepest_from(elevations: Floats) -> Floats:
    """How steeply agents may fly. One that is beyond the usual limit may go on as it is."""
    return np.maximum(abs(elevations), math.radians(STEEPEST)) + MARGIN


@functools.lru_cache(maxsize=4)
def _plan(
    moves: tuple[tuple[float, float], ...], pitches: tuple[float, ...], radius: float, horizon: int
) -> tuple[Graph, Complexes, Floats, Integers]:
    """A graph whose edges hold at any elevation, its poses' facings, and the moves."""
    turns, distances = np.array(moves, np.float64).T
    graph = build_graph(turns, distances / radius, horizon, np.array(pitches))
    return graph, directions(graph.headings), distances / radius, np.sign(pitches).astype(np.int64)


@kernel
def _lifted(
    elevations: Floats,
    limits: Floats,
    plan: Graph,
    facings: Complexes,
    distances: Floats,
    pitches: Integers,
    pitch: float,
) -> Graph:
    agents, poses, horizon = len(elevations), len(facings), len(plan.levels) - 2
    parents, moves = plan.children.shape
    positions, headings = np.zeros(agents * poses, np.complex128), np.empty(agents * poses)
    heights, children = np.zeros(agents * poses), np.empty((agents * parents, moves), np.uint32)
    # A pose's rung counts its pitches, from the lowest that the horizon allows.
    rungs, slopes = np.empty(poses, np.int64), np.empty(2 * horizon + 1, np.complex128)
    is_allowed, rungs[0] = np.empty(len(slopes), np.bool_), horizon
    for agent in range(agents):
        first = agent * poses
        for rung in range(len(slopes)):
            elevation = elevations[agent] + (rung - horizon) * pitch
            slopes[rung], is_allowed[rung] = direction(elevation), abs(elevation) <= limits[agent]
        for pose in range(poses):
            headings[first + pose] = plan.headings[pose]
        for parent in range(parents):
            for move in range(moves):
                child, rung = plan.children[parent, move], rungs[parent] + pitches[move]
                ahead, up = distances[move] * slopes[rung].real, distances[move] * slopes[rung].imag
                positions[first + child] = positions[first + parent] + ahead * facings[child]
                heights[first + child], rungs[child] = heights[first + parent] + up, rung
                children[agent * parents + parent, move] = child if is_allowed[rung] else RULED_OUT
    return Graph(positions, headings, heights, plan.levels, children)
