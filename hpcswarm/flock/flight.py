"""The flock in time: its start, its step and its measures."""

import math

import numpy as np

from hpcswarm.analysis import ellipses, measures
from hpcswarm.analysis.groups import main_swarm
from hpcswarm.flock.actions import moves_made
from hpcswarm.flock.decisions import checked_snapshot, choose_moves, score_share
from hpcswarm.flock.mimic import pilot
from hpcswarm.flock.parameters import Flock
from hpcswarm.flock.predictors import bent, predict
from hpcswarm.flock.steering import helm
from hpcswarm.model import Spread, State
from hpcswarm.numerics.arrays import Floats, Integers, as_pairs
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
    state: State = {
        "position": position,
        "velocity": flock.speed * as_pairs(directions(heading)),
        "heading": heading,
        "move": np.full(flock.agents, -1, np.int8),
    }
    if flock.is_steered:
        state = helm.first_state(flock, state, start is not None)
    return state | pilot.memory(flock, state) if flock.uses_network else state


def scores_at(flock: Flock, state: State, step: int, seed: int, spread: Spread) -> Floats:
    """The scores from which the agents choose the moves of `step`, given the state before it."""
    predicted = predict(flock, state, seed, step)
    if flock.is_steered and flock.steering == "expectation":
        predicted = bent(predicted, state["turns"])
    snapshot = state["position"], state["heading"]
    return spread(score_share, flock.agents, *snapshot, flock, predicted, seed, step)


def step(flock: Flock, state: State, step: int, seed: int, spread: Spread) -> State:
    """All agents decide from the same snapshot. Then each turns and advances."""
    seen = {"view": pilot.look(flock, state, spread)} if flock.uses_network else {}
    if flock.decide == "network":
        move = pilot.choose(state, seen["view"], state["view"])
    else:
        move = choose_moves(scores_at(flock, state, step, seed, spread), flock, seed, step)
    return moved(flock, state | seen, move, step, seed)


def moved(flock: Flock, state: State, move: Integers, step: int, seed: int) -> State:
    """The state once each agent has made its move."""
    turn, distance = moves_made(flock, move, seed, step).T
    heading = state["heading"] + turn
    velocity = distance[:, None] * as_pairs(directions(heading))
    if flock.noise:
        deviations = normals(seed, int(Purpose.HEADING_NOISE), step, flock.agents)
        heading += math.radians(flock.noise) * deviations
    if flock.is_steered and flock.steering == "naive":
        heading += state["turns"][0]
    state = state | {
        "position": state["position"] + velocity,
        "velocity": velocity,
        "heading": _wrapped(heading),
        "move": move,
    }
    return helm.steered(flock, state) if flock.is_steered else state


def measure(flock: Flock, state: State) -> tuple[float, ...]:
    """The order, opacity and density of the main swarm, and its part of the agents."""
    members = main_swarm(state["position"], flock.link_distance())
    position, facings = state["position"][members], as_pairs(directions(state["heading"][members]))
    if flock.elongation > 1:
        opacity = ellipses.opacity(position, facings, flock.radius, flock.axes)
    else:
        opacity = measures.opacity(position, flock.radius, tangent=flock.optics.tangent)
    return (
        measures.order(facings),
        opacity,
        measures.density(position),
        len(members) / flock.agents,
    )


def _wrapped(angles: Floats) -> Floats:
    return angles - math.tau * np.rint(angles / math.tau)
