"""From a snapshot of the flock to each agent's scores and chosen move."""

import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.errors import InputError
from hpcswarm.flock import continuous
from hpcswarm.flock.futures import Graph, build_graph
from hpcswarm.flock.kernel import CONTINUOUS, COUNT, ENTROPY, score_agents
from hpcswarm.flock.parameters import Flock
from hpcswarm.flock.predictors import predict, straight_on
from hpcswarm.flock.rules import LONGEST, Rules
from hpcswarm.numerics.arrays import Complexes, Floats, Integers, as_complex
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.keyed import Purpose, uniform
from hpcswarm.parallel.team import Comm, team_of

# Each score's number in the kernel, and the part of the best score within which moves tie.
_SCORES = {
    "count": (COUNT, 0.0),
    "continuous": (CONTINUOUS, continuous.TOLERANCE),
    "entropy": (ENTROPY, 1e-9),
}


def scores(
    positions: ArrayLike,
    headings: ArrayLike,
    *,
    seed: int = 0,
    comm: Comm = None,
    threads: int | None = None,
    **rules: Any,
) -> Floats:
    """Each agent's score for each first move. A move that collides scores 0.

    Args:
        positions: (agents, 2).
        headings: (agents,), in radians.
        seed: For a predictor that draws random numbers.
        comm: An MPI communicator, all of whose ranks must make the call. Rank 0's arguments count.
        threads: Per rank. By default, the rank's share of the cores.
        **rules: Any field of `Rules`, such as `horizon=5` or `score="entropy"`.

    Returns:
        (agents, 5), with the columns right, left, slow, steady and fast.
    """
    with team_of(comm, threads) as team:

        def score_all() -> Floats:
            settled = Rules(**rules)
            points, angles = checked_snapshot(positions, headings, settled)
            team.require_memory(Flock(**rules, agents=len(points)).memory())
            predicted = predict(settled, {"position": points, "heading": angles}, seed, 1)
            table = team.map(score_share, len(points), points, angles, settled, predicted)
            return np.maximum(table, 0)

        return team.lead(score_all)


def checked_snapshot(
    positions: ArrayLike, headings: ArrayLike, rules: Rules
) -> tuple[Floats, Floats]:
    """A user's positions and headings, as arrays that the kernel can take."""
    if np.iscomplexobj(positions) or np.iscomplexobj(headings):
        raise InputError("positions and headings must be real numbers")
    points = np.array(positions, np.float64, order="C")
    angles = np.array(headings, np.float64)
    if points.shape[1:] != (2,) or angles.shape != points.shape[:1] or not len(points):
        raise InputError(
            f"positions of shape {points.shape} and headings of shape {angles.shape}: "
            "they must be (agents, 2) and (agents,), with at least one agent"
        )
    valid = (abs(points) <= LONGEST * rules.radius).all(axis=1) & (abs(angles) <= 1e6)
    if not valid.all():
        agent = int(np.argmin(valid))
        raise InputError(
            f"agent {agent} has position {points[agent].tolist()} and heading {angles[agent]}: "
            f"they must be finite, within {LONGEST:g} radii and 1e6 radians"
        )
    return points, angles


def score_share(
    agents: Integers,
    positions: Floats,
    headings: Floats,
    rules: Rules,
    predicted: Complexes | None = None,
) -> Floats:
    """The scores of some of the agents, with `kernel.DEAD` for a move that collides."""
    return score_agents(
        agents,
        as_complex(positions),
        headings,
        straight_on(headings, rules) if predicted is None else predicted,
        graph_of(rules.moves, rules.radius, rules.horizon),
        float(rules.radius),
        rules.collisions != "none",
        rules.collisions == "swept",
        rules.half_width == "tangent",
        _SCORES[rules.score][0],
        rules.sensors,
        float(rules.threshold),
    )


@functools.lru_cache(maxsize=4)
def graph_of(moves: tuple[tuple[float, float], ...], radius: float, horizon: int) -> Graph:
    """The poses in reach, built once."""
    turns, distances = np.array(moves, np.float64).T
    return build_graph(turns, distances / radius, horizon)


def choose_moves(scores: Floats, rules: Rules, seed: int, step: int) -> Integers:
    """Each agent's best move. Ties are drawn uniformly: a fixed order would bias the flock."""
    return _draw_among_best(scores, _SCORES[rules.score][1], seed, step)


@kernel
def _draw_among_best(scores: Floats, tolerance: float, seed: int, step: int) -> Integers:
    moves, tied = np.empty(len(scores), np.int8), np.empty(scores.shape[1], np.int8)
    for agent in range(len(scores)):
        best, count = -np.inf, 0
        for score in scores[agent]:
            best = max(best, score)
        for move in range(len(tied)):
            tied[count] = move
            count += scores[agent, move] >= best - tolerance * abs(best)
        moves[agent] = tied[int(uniform(seed, Purpose.TIE.value, step, agent) * count)]
    return moves
