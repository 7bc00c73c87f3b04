"""How an agent expects the others to fly (Charlesworth 2019, §4.3 and §4.9.1).

A prediction is an array (horizon + 1, agents) of complex displacements from the present
positions, so its first row is 0. One is made for each step, and all agents share it.
"""

import math

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.flock import custom
from hpcswarm.flock.rules import Rules
from hpcswarm.model import State
from hpcswarm.numerics.arrays import Complexes, Floats
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.elementary import direction, directions
from hpcswarm.numerics.keyed import Purpose, uniform


def predict(rules: Rules, state: State, seed: int, step: int) -> Complexes:
    """The prediction behind the moves of `step`, from the state before it."""
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**63:
        raise InputError(f"seed = {seed}: must be a whole number, from 0 to below 2**63")
    headings = state["heading"]
    match rules.predictor:
        case "ballistic":
            return straight_on(headings, rules)
        case "turning":
            turns = np.full(rules.horizon, math.radians(rules.expected_turn))
            return bent(straight_on(headings, rules), turns)
        case "order":
            turn, target = math.radians(rules.turn), float(rules.target_order)
            courses = _seek_order(headings, turn, target, rules.horizon, seed, step)
            return flown_along(rules.speed * courses)
        case "topological":
            from hpcswarm.flock import topological

            return flown_along(topological.moves(rules, state["position"], headings, seed, step))
        case "network":
            from hpcswarm.flock.mimic import pilot

            return pilot.predict(rules, state)
        case _:
            return custom.prediction(rules, state["position"], headings, seed, step)


def straight_on(headings: Floats, rules: Rules) -> Complexes:
    """Everybody keeps their heading, at the steady speed."""
    return rules.speed * np.arange(rules.horizon + 1)[:, None] * directions(headings)


def flown_along(moves: Complexes) -> Complexes:
    """The prediction that is made of moves of shape (horizon, agents)."""
    return np.cumsum(np.insert(moves, 0, 0, axis=0), axis=0)


@kernel
def facings_of(headings: Floats, predicted: Complexes) -> Complexes:
    """The unit headings that go with a prediction: a body faces the way that it last moved."""
    facings = np.empty(predicted.shape, np.complex128)
    for agent in range(len(headings)):
        facings[0, agent] = facing = direction(headings[agent])
        for depth in range(1, len(predicted)):
            move = predicted[depth, agent] - predicted[depth - 1, agent]
            length = math.sqrt(move.real**2 + move.imag**2)
            if length:
                facing = complex(move.real / length, move.imag / length)
            facings[depth, agent] = facing
    return facings


@kernel
def bent(predicted: Complexes, turns: Floats) -> Complexes:
    """Any prediction, with everybody turning by `turns[k]` radians after their move k.

    The turn follows the advance: a flock that expects it beforehand turns too fast.
    """
    result, angle = np.zeros(predicted.shape, np.complex128), 0.0
    for depth in range(1, len(predicted)):
        rotation = direction(angle)
        for agent in range(predicted.shape[1]):
            move = predicted[depth, agent] - predicted[depth - 1, agent]
            result[depth, agent] = result[depth - 1, agent] + move * rotation
        angle += turns[depth - 1]
    return result


@kernel
def _seek_order(
    headings: Floats, turn: float, target: float, horizon: int, seed: int, step: int
) -> Complexes:
    """Unit courses: in random order, each agent turns or not, to bring the order to its target."""
    agents = len(headings)
    courses, queue = np.empty((horizon, agents), np.complex128), np.arange(agents)
    total = 0j
    for agent in range(agents):
        courses[0, agent] = direction(headings[agent])
        total += courses[0, agent]
    for depth in range(horizon):
        for k in range(agents):
            draw = 2 * (depth * agents + k)
            drawn = k + int(uniform(seed, Purpose.PREDICTION.value, step, draw) * (agents - k))
            agent, queue[drawn] = queue[drawn], queue[k]
            queue[k] = agent
            # Left and right tie in an aligned flock, so the side that is tried first is drawn.
            side = turn if uniform(seed, Purpose.PREDICTION.value, step, draw + 1) < 0.5 else -turn
            before = courses[max(depth - 1, 0), agent]
            rest, least = total - before, np.inf
            for course in (before, before * direction(side), before * direction(-side)):
                summed = rest + course
                miss = abs(math.sqrt(summed.real**2 + summed.imag**2) / agents - target)
                if miss < least - 1e-12:
                    courses[depth, agent], total, least = course, summed, miss
    return courses
