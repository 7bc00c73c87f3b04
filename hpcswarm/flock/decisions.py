"""From a snapshot of the flock to each agent's scores and chosen move."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.errors import InputError
from hpcswarm.flock import continuous, custom
from hpcswarm.flock.actions import batches
from hpcswarm.flock.kernel import (
    CONTINUOUS,
    COUNT,
    DEAD,
    ENTROPY,
    Outlines,
    Scene,
    list_futures,
    score_agents,
)
from hpcswarm.flock.optics import Optics
from hpcswarm.flock.parameters import Flock
from hpcswarm.flock.predictors import facings_of, predict
from hpcswarm.flock.rules import LONGEST, Rules
from hpcswarm.numerics.arrays import Array, Complexes, Floats, Integers, as_complex, as_pairs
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
        seed: For a random predictor and for sampled actions, which are drawn as at step 1.
        comm: An MPI communicator, all of whose ranks must make the call. Rank 0's arguments count.
        threads: Per rank. By default, the rank's share of the cores.
        **rules: Any field of `Rules`, such as `horizon=5` or `score="entropy"`.

    Returns:
        (agents, moves). By default the columns are right, left, slow, steady and fast.
    """
    with team_of(comm, threads) as team:

        def score_all() -> Floats:
            settled = Rules(**rules)
            points, angles = checked_snapshot(positions, headings, settled)
            team.require_memory(Flock(**rules, agents=len(points)).memory())
            predicted = predict(settled, {"position": points, "heading": angles}, seed, 1)
            table = team.map(score_share, len(points), points, angles, settled, predicted, seed)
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
    predicted: Complexes,
    seed: int = 0,
    step: int = 1,
) -> Floats:
    """The scores of some of the agents, with `kernel.DEAD` for a move that collides.

    `predicted` is from `predictors.predict`. `seed` and `step` key any sampled actions.
    """
    table = np.empty((len(agents), len(rules.move_names)))
    seen = surroundings(positions, headings, rules, predicted)
    for rows, moves, graphs, columns in batches(rules, agents, seed, step):
        if rules.score in _SCORES:
            score = _SCORES[rules.score][0]
            found = score_agents(agents[rows], graphs, columns, *seen, score)
            table[rows, moves] = found[:, : moves.stop - moves.start]
        else:
            for row, (agent, own) in enumerate(zip(agents[rows], table[rows, moves], strict=True)):
                _score_by_user(rules, list_futures(agent, row, graphs, columns, *seen), own)
    return table


def surroundings(
    positions: Floats, headings: Floats, rules: Rules, predicted: Complexes
) -> tuple[Scene, Outlines | None, Optics]:
    """The flock as the kernel takes it."""
    scene = Scene(
        as_complex(positions),
        headings,
        predicted,
        float(rules.radius),
        rules.collisions != "none",
        rules.collisions == "swept",
    )
    optics, outlines = rules.optics, None
    if rules.elongation > 1:
        outlines = Outlines(facings_of(headings, predicted), optics.along, optics.across)
    return scene, outlines, optics


def _score_by_user(rules: Rules, found: tuple[Array, ...], scores: Floats) -> None:
    words, paths, depths, ends, headings = found
    bits = np.unpackbits(words.view(np.uint8), axis=1, count=rules.sensors, bitorder="little")
    sensors, positions = bits.view(np.bool_), as_pairs(ends) * rules.radius
    for move in range(len(scores)):
        kept = np.flatnonzero(paths[:, move])
        columns: tuple[Array, ...] = sensors, paths[:, move], depths, positions, headings
        futures = custom.Futures(*(column.take(kept, axis=0) for column in columns))
        scores[move] = custom.score(rules, futures) if len(kept) else DEAD


def choose_moves(scores: Floats, rules: Rules, seed: int, step: int) -> Integers:
    """Each agent's best move. Ties are drawn uniformly: a fixed order would bias the flock."""
    return _draw_among_best(scores, _SCORES.get(rules.score, _SCORES["entropy"])[1], seed, step)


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
