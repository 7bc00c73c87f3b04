"""The fast kernel: the scores of any set of agents.

Its stages are a prediction of the others, the graph of the agent's own futures, the poses
that survive, the views from them, and a score that reduces the views to a number per move.
"""

import numpy as np

import hpcswarm.flock.contact  # noqa: F401 - it teaches `find_survivors` about ellipses
from hpcswarm.flock.bodies import Extras, Scene, others_of
from hpcswarm.flock.futures import MOST_MOVES, Graph, graph_of_row, load_moves
from hpcswarm.flock.optics import Optics
from hpcswarm.flock.scoring import Score, patterns_of, score_views
from hpcswarm.flock.survivors import find_survivors
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.lanes import WIDTH, store

DEAD = -1.0
"""Stands for the score of a move that collides, so that it loses to a live move that scores 0."""


@kernel
def score_agents(
    agents: Integers,
    graphs: Graph,
    columns: Integers,
    scene: Scene,
    extras: Extras,
    optics: Optics,
    score: Score,
) -> Floats:
    """Score some of the agents: (len(agents), MOST_MOVES). No score depends on which others.

    Args:
        agents: Their indices.
        graphs: The poses in reach, as for `graph_of_row`.
        columns: As for `find_survivors`.
        scene, extras, optics, score: See `Rules`.
    """
    scores = np.empty((len(agents), MOST_MOVES))
    for row in range(len(agents)):
        graph = graph_of_row(graphs, row)
        others = others_of(agents[row], scene, extras, graph)
        survivors = find_survivors(graph, columns, others, scene.collide, scene.swept)
        score_views(score, survivors, others, optics, scores[row])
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
    extras: Extras,
    optics: Optics,
) -> tuple[Array, ...]:
    """For a user's score: each surviving pose's sensor bits, paths, depth, position and heading."""
    graph = graph_of_row(graphs, row)
    others = others_of(agent, scene, extras, graph)
    survivors = find_survivors(graph, columns, others, scene.collide, scene.swept)
    eyes, patterns = survivors.eyes, patterns_of(others, survivors, optics)
    room, count = len(patterns) * WIDTH, 0
    words = np.empty((room, patterns.shape[1]), np.int32)
    paths = np.empty((room, MOST_MOVES), np.int32)
    depths, ends, headings = np.empty(room, np.int64), np.empty((room, 3)), np.empty(room)
    for tile in range(len(patterns)):
        for lane in range(eyes.sizes[tile]):
            pose = survivors.poses[tile, lane]
            for word in range(words.shape[1]):
                words[count, word] = patterns[tile, word, lane]
            store(paths, count, load_moves(survivors.paths, pose))
            ends[count, 0], ends[count, 1] = graph.positions[pose].real, graph.positions[pose].imag
            ends[count, 2], headings[count] = graph.heights[pose], graph.headings[pose]
            depths[count] = eyes.scenes[tile]
            count += 1
    return words[:count], paths[:count], depths[:count], ends[:count], headings[:count]
