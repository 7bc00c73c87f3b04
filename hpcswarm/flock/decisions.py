"""From a snapshot of the flock to each agent's scores and chosen move."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.errors import InputError
from hpcswarm.flock import continuous, custom
from hpcswarm.flock.actions import batches
from hpcswarm.flock.angles import from_above, named_angles
from hpcswarm.flock.bodies import Clutter, Extras, Outlines, Scene, Space
from hpcswarm.flock.kernel import DEAD, list_futures, score_agents
from hpcswarm.flock.optics import Optics
from hpcswarm.flock.parameters import Flock
from hpcswarm.flock.perturbations.geometry import in_space
from hpcswarm.flock.perturbations.hazards import Hazards, pruned
from hpcswarm.flock.predictors import facings_of, predict
from hpcswarm.flock.rules import LONGEST, Rules
from hpcswarm.flock.scoring import CONTINUOUS, COUNT, ENTROPY
from hpcswarm.flock.space.sensors import retina_of
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.numerics.caps import grid_of, stamps_of
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.keyed import Purpose, uniform
from hpcswarm.parallel.team import Comm, team_of

# Each score as the kernel takes it, and the part of the best score within which moves tie.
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
        positions: (agents, 2), or in space (agents, 3).
        headings: (agents,), in radians. In space they are (agents, 2): heading and elevation.
        seed: For a random predictor and for sampled actions, which are drawn as at step 1.
        comm: An MPI communicator, all of whose ranks must make the call. Rank 0's arguments count.
        threads: Per rank. By default, the rank's share of the cores.
        **rules: Any field of `Rules`, such as `horizon=5` or `score="entropy"`.

    Returns:
        (agents, moves). By default the columns are right, left, slow, steady and fast,
        and in space also down and up.
    """
    with team_of(comm, threads) as team:

        def score_all() -> Floats:
            given = {"dim": 3} | rules if np.shape(positions)[1:] == (3,) else rules
            settled = Rules(**given)
            points, angles = checked_snapshot(positions, headings, settled)
            team.require_memory(Flock(**given, agents=len(points)).memory())
            predicted = predict(settled, {"position": points} | named_angles(angles), seed, 1)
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
    if rules.dim == 2:
        shapes, wanted = "(agents, 2) and (agents,)", points.shape[:1]
    else:
        shapes, wanted = "(agents, 3) and (agents, 2)", (*points.shape[:1], 2)
    if points.shape[1:] != (rules.dim,) or angles.shape != wanted or not len(points):
        raise InputError(
            f"positions of shape {points.shape} and headings of shape {angles.shape}: "
            f"for dim = {rules.dim} they must be {shapes}, with at least one agent"
        )
    named = named_angles(angles)
    valid = (abs(points) <= LONGEST * rules.radius).all(axis=1) & (abs(named["heading"]) <= 1e6)
    if rules.dim == 3:
        valid &= abs(named["elevation"]) <= math.pi / 2 + 1e-6
    if not valid.all():
        agent = int(np.argmin(valid))
        in_space_too = ", with an elevation within π/2" if rules.dim == 3 else ""
        raise InputError(
            f"agent {agent} has position {points[agent].tolist()} and heading {angles[agent]}: "
            f"they must be finite, within {LONGEST:g} radii and 1e6 radians{in_space_too}"
        )
    return points, angles


def score_share(
    agents: Integers,
    positions: Floats,
    headings: Floats,
    rules: Rules,
    predicted: Floats,
    seed: int = 0,
    step: int = 1,
    hazards: Hazards | None = None,
) -> Floats:
    """The scores of some of the agents, with `kernel.DEAD` for a move that collides.

    `predicted` is from `predictors.predict`. `seed` and `step` key any sampled actions.
    """
    table = np.empty((len(agents), len(rules.move_names)))
    obstacles = hazards.obstacles if hazards else np.empty((0, 4))
    seen = surroundings(positions, headings, rules, predicted, obstacles)
    for rows, moves, graphs, columns in batches(rules, agents, headings, seed, step, bool(hazards)):
        if hazards:
            own = in_space(positions[agents[rows]]), seen[0].headings[agents[rows]]
            graphs = pruned(graphs, *own, float(rules.radius), hazards)
        if rules.score in _SCORES:
            score = _SCORES[rules.score][0]
            found = score_agents(agents[rows], graphs, columns, *seen, score)
            table[rows, moves] = found[:, : moves.stop - moves.start]
        else:
            for row, (agent, line) in enumerate(zip(agents[rows], table[rows, moves], strict=True)):
                _score_by_user(rules, list_futures(agent, row, graphs, columns, *seen), line)
    return table


def surroundings(
    positions: Floats, angles: Floats, rules: Rules, predicted: Floats, obstacles: Floats
) -> tuple[Scene, Extras, Optics]:
    """The flock as the kernel takes it."""
    scene = Scene(
        from_above(positions),
        named_angles(angles)["heading"],
        from_above(predicted),
        float(rules.radius),
        rules.collisions != "none",
        rules.collisions == "swept",
    )
    optics, extras = rules.optics, None
    if rules.dim == 3:
        rows = rules.resolution
        retina = retina_of(rules.sensors, rows, float(rules.threshold))
        heights = positions[:, 2].copy(), predicted[..., 2].copy()
        # Obstacles always show their true outlines.
        bodies = stamps_of(rows, optics.tangent)
        solids = stamps_of(rows, True) if len(obstacles) else bodies
        return scene, Space(*heights, obstacles, grid_of(rows), bodies, solids, retina), optics
    if len(obstacles):
        return scene, Clutter(obstacles), optics
    if rules.elongation > 1:
        extras = Outlines(facings_of(angles, scene.predicted), optics.along, optics.across)
    return scene, extras, optics


def _score_by_user(rules: Rules, found: tuple[Array, ...], scores: Floats) -> None:
    words, paths, depths, ends, headings = found
    bits = np.unpackbits(words.view(np.uint8), axis=1, count=rules.sensors, bitorder="little")
    sensors, positions = bits.view(np.bool_), ends[:, : rules.dim] * rules.radius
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
