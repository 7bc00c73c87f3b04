"""The fast kernel: the scores of any set of agents.

Its stages are a prediction of the others, the graph of the agent's own futures, the poses
that survive, the views from them, and a score that reduces the views to a number per move.
"""

import numpy as np

from hpcswarm.flock.continuous import score_differences
from hpcswarm.flock.futures import Graph
from hpcswarm.flock.sensors import read_sensors
from hpcswarm.flock.survivors import find_survivors
from hpcswarm.flock.variety import count_patterns, pattern_entropy, tally_patterns
from hpcswarm.numerics.arrays import Complexes, Floats, Integers
from hpcswarm.numerics.compiler import compiled, kernel
from hpcswarm.numerics.elementary import direction
from hpcswarm.numerics.lanes import padded
from hpcswarm.numerics.views import Discs

COUNT, CONTINUOUS, ENTROPY = range(3)

DEAD = -1.0
"""Stands for the score of a move that collides, so that it loses to a live move that scores 0."""


@kernel
def score_agents(
    agents: Integers,
    positions: Complexes,
    headings: Floats,
    predicted: Complexes,
    graph: Graph,
    radius: float,
    collide: bool,
    swept: bool,
    tangent: bool,
    score: int,
    sensors: int,
    threshold: float,
) -> Floats:
    """Score some of the agents: shape (len(agents), moves). No score depends on which others.

    Args:
        agents: Their indices.
        positions, headings: Those of the whole flock.
        predicted: (horizon + 1, flock). How far each agent is expected to have moved.
        graph: The poses in reach.
        radius, collide, swept, tangent, score, sensors, threshold: See `Rules`.
    """
    scores = np.empty((len(agents), graph.children.shape[1]))
    for row in range(len(agents)):
        others = _others_of(agents[row], positions, headings, predicted, radius)
        survivors = find_survivors(graph, others, collide, swept)
        if score == CONTINUOUS:
            score_differences(survivors, others, tangent, scores[row])
        else:
            patterns = read_sensors(survivors.eyes, others, tangent, sensors, threshold)
            tallies = tally_patterns(patterns, survivors)
            if score == COUNT:
                count_patterns(tallies, scores[row])
            else:
                pattern_entropy(tallies, survivors.sequences, scores[row])
        for move in range(scores.shape[1]):
            if not survivors.sequences[move]:
                scores[row, move] = DEAD
    return scores


@compiled
def _others_of(
    agent: int, positions: Complexes, headings: Floats, predicted: Complexes, radius: float
) -> Discs:
    depths, number = len(predicted), len(positions) - 1
    x, y = np.zeros((depths, padded(number))), np.zeros((depths, padded(number)))
    into_frame = direction(-headings[agent]) * (1 / radius)
    for depth in range(depths):
        for k in range(number):
            other = k + (k >= agent)
            # Subtracting first keeps the digits of a flock that has flown far.
            offset = (positions[other] - positions[agent] + predicted[depth, other]) * into_frame
            x[depth, k], y[depth, k] = offset.real, offset.imag
    return Discs(x, y, number)
