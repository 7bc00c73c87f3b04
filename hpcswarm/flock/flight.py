"""The flock in time: its start, its step and its measures."""

import math

import numpy as np

from hpcswarm.analysis import measures
from hpcswarm.analysis.groups import main_swarm
from hpcswarm.flock.decisions import checked_snapshot, choose_moves, score_share
from hpcswarm.flock.parameters import Flock
from hpcswarm.flock.predictors import predict
from hpcswarm.model import Spread, State
from hpcswarm.numerics.arrays import Floats, as_pairs
from hpcswarm.numerics.elementary import directions
from hpcswarm.numerics.keyed import Purpose, normals, uniforms


def first_state(flock: Flock, seed: int, start: State | None) -> State:
    """Agents scattered over a square and roughly aligned, unless a start is given."""
    if start is None:
        side = flock.box or 100 * flock.radius * math.sqrt(flock.agents / 50)
        position = side * uniforms(seed, int(Purpose.START_POSITION), 0, 2 * flock.agents)
        deviations = normals(seed, int(Purpose.START_HEADING), 0, flock.agents)
        spread = flock.turn if flock.spread is None else flock.spread
        position, heading = position.reshape(-1, 2), math.radians(spread) * deviations
    else:
        position, heading = checked_snapshot(start["position"], start["heading"], flock)
    return {
        "position": position,
        "velocity": flock.speed * as_pairs(directions(heading)),
        "heading": heading,
        "move": np.full(flock.agents, -1, np.int8),
    }


def scores_at(flock: Flock, state: State, step: int, seed: int, spread: Spread) -> Floats:
    """The scores from which the agents choose the moves of `step`, given the state before it."""
    predicted = predict(flock, state, seed, step)
    return spread(score_share, flock.agents, state["position"], state["heading"], flock, predicted)


def step(flock: Flock, state: State, step: int, seed: int, spread: Spread) -> State:
    """All agents decide from the same snapshot. Then each turns and advances."""
    move = choose_moves(scores_at(flock, state, step, seed, spread), flock, seed, step)
    turn, distance = np.array(flock.moves)[move].T
    heading = state["heading"] + turn
    velocity = distance[:, None] * as_pairs(directions(heading))
    if flock.noise:
        deviations = normals(seed, int(Purpose.HEADING_NOISE), step, flock.agents)
        heading += math.radians(flock.noise) * deviations
    return {
        "position": state["position"] + velocity,
        "velocity": velocity,
        "heading": _wrapped(heading),
        "move": move,
    }


def measure(flock: Flock, state: State) -> tuple[float, ...]:
    """The order, opacity and density of the main swarm, and its part of the agents."""
    members = main_swarm(state["position"], flock.link_distance())
    position = state["position"][members]
    return (
        measures.order(as_pairs(directions(state["heading"][members]))),
        measures.opacity(position, flock.radius, tangent=flock.half_width == "tangent"),
        measures.density(position),
        len(members) / flock.agents,
    )


def _wrapped(angles: Floats) -> Floats:
    return angles - math.tau * np.rint(angles / math.tau)
