"""The fast kernel: the scores of any set of agents.

Its stages are a prediction of the others, the graph of the agent's own futures, the poses
that survive, the views from them, and a score that reduces the views to a number per move.
"""

from typing import NamedTuple

import numpy as np

import hpcswarm.flock.contact  # noqa: F401 - it teaches `find_survivors` about ellipses
from hpcswarm.flock.continuous import score_differences
from hpcswarm.flock.futures import MOST_MOVES, Graph, load_moves
from hpcswarm.flock.optics import Optics
from hpcswarm.flock.sensors import read_sensors
from hpcswarm.flock.survivors import find_survivors
from hpcswarm.flock.variety import count_patterns, pattern_entropy, tally_patterns
from hpcswarm.numerics.arrays import Array, Complexes, Floats, Integers
from hpcswarm.numerics.compiler import compiled, kernel
from hpcswarm.numerics.elementary import direction
from hpcswarm.numerics.ellipses import Ellipses
from hpcswarm.numerics.generic import generic, version_of
from hpcswarm.numerics.lanes import WIDTH, padded, store
from hpcswarm.numerics.views import Bodies, Discs

COUNT, CONTINUOUS, ENTROPY = range(3)

DEAD = -1.0
"""Stands for the score of a move that collides, so that it loses to a live move that scores 0."""


class Scene(NamedTuple):
    """The whole flock, and how its agents collide.

    Attributes:
        predicted: (horizon + 1, flock). How far each agent is expected to have moved.
    """

    positions: Complexes
    headings: Floats
    predicted: Complexes
    radius: float
    collide: bool
    swept: bool


class Outlines(NamedTuple):
    """Elliptical bodies: the unit headings that go with a prediction, and the semi-axes."""

    facings: Complexes
    along: float
    across: float


@kernel
def score_agents(
    agents: Integers,
    graphs: Graph,
    columns: Integers,
    scene: Scene,
    outlines: Outlines | None,
    optics: Optics,
    score: int,
) -> Floats:
    """Score some of the agents: (len(agents), MOST_MOVES). No score depends on which others.

    Args:
        agents: Their indices.
        graphs: The poses in reach: one graph for all, or one for each, end to end.
        columns: As for `find_survivors`.
        scene, optics, score: See `Rules`.
        outlines: None for discs, in which case nothing that only ellipses need is compiled.
    """
    scores = np.empty((len(agents), MOST_MOVES))
    for row in range(len(agents)):
        others = _others_of(agents[row], scene, outlines)
        graph = _graph_of_row(graphs, row)
        survivors = find_survivors(graph, columns, others, scene.collide, scene.swept)
        if score == CONTINUOUS:
            score_differences(survivors, others, optics, scores[row])
        else:
            tallies = tally_patterns(read_sensors(survivors.eyes, others, optics), survivors)
            if score == COUNT:
                count_patterns(tallies, scores[row])
            else:
                pattern_entropy(tallies, survivors.sequences, scores[row])
        for move in range(MOST_MOVES):
            if not survivors.sequences[move]:
                scores[row, move] = DEAD
    return scores


@kernel
def list_futures(
    agent: int,
    row: int,
    graphs: Graph,
    columns: Integers,
    scene: Scene,
    outlines: Outlines | None,
    optics: Optics,
) -> tuple[Array, ...]:
    """For a user's score: each surviving pose's sensor bits, paths, depth, position and heading."""
    others, graph = _others_of(agent, scene, outlines), _graph_of_row(graphs, row)
    survivors = find_survivors(graph, columns, others, scene.collide, scene.swept)
    eyes, patterns = survivors.eyes, read_sensors(survivors.eyes, others, optics)
    room, count = len(patterns) * WIDTH, 0
    words, paths = (
        np.empty((room, patterns.shape[1]), np.int32),
        np.empty((room, MOST_MOVES), np.int32),
    )
    depths, ends, headings = np.empty(room, np.int64), np.empty(room, np.complex128), np.empty(room)
    for tile in range(len(patterns)):
        for lane in range(eyes.sizes[tile]):
            pose = survivors.poses[tile, lane]
            for word in range(words.shape[1]):
                words[count, word] = patterns[tile, word, lane]
            store(paths, count, load_moves(survivors.paths, pose))
            depths[count], ends[count] = eyes.scenes[tile], graph.positions[pose]
            headings[count] = graph.headings[pose]
            count += 1
    return words[:count], paths[:count], depths[:count], ends[:count], headings[:count]


@compiled
def _graph_of_row(graphs: Graph, row: int) -> Graph:
    parents, poses = graphs.levels[-2], graphs.levels[-1]
    k = row if len(graphs.positions) > poses else 0
    own, edges = slice(k * poses, (k + 1) * poses), slice(k * parents, (k + 1) * parents)
    return Graph(graphs.positions[own], graphs.headings[own], graphs.levels, graphs.children[edges])


@compiled
def _others_of(agent: int, scene: Scene, outlines: Outlines | None) -> Bodies:
    positions, predicted = scene.positions, scene.predicted
    depths, number = len(predicted), len(positions) - 1
    x, y = np.zeros((depths, padded(number))), np.zeros((depths, padded(number)))
    rotation = direction(-scene.headings[agent])
    into_frame = rotation * (1 / scene.radius)
    for depth in range(depths):
        for k in range(number):
            other = k + (k >= agent)
            # Subtracting first keeps the digits of a flock that has flown far.
            offset = (positions[other] - positions[agent] + predicted[depth, other]) * into_frame
            x[depth, k], y[depth, k] = offset.real, offset.imag
    return _shaped(outlines, Discs(x, y, number), agent, rotation)


@generic
@compiled
def _shaped(outlines: Outlines | None, discs: Discs, agent: int, rotation: complex) -> Bodies:
    return discs


@version_of(_shaped, Outlines)
@compiled
def _as_ellipses(outlines: Outlines, discs: Discs, agent: int, rotation: complex) -> Bodies:
    facings = np.empty((len(discs.x), discs.number), np.complex128)
    for depth in range(len(facings)):
        for k in range(discs.number):
            facings[depth, k] = outlines.facings[depth, k + (k >= agent)] * rotation
    return Ellipses(discs.x, discs.y, discs.number, facings, outlines.along, outlines.across)
