"""How an agent expects the others to fly (Charlesworth 2019, §4.3 and §4.9.1).

A prediction is an array (horizon + 1, agents, dimensions) of displacements from the present
positions, so its first row is 0. One is made for each step, and all agents share it.
"""

import math

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.flock import custom
from hpcswarm.flock.angles import angles_of, courses
from hpcswarm.flock.rules import STEEPEST, Rules
from hpcswarm.model import State
from hpcswarm.numerics.arrays import Array, Complexes, Floats, as_pairs
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.elementary import direction
from hpcswarm.numerics.keyed import Purpose, uniform


def predict(rules: Rules, state: State, seed: int, step: int) -> Floats:
    """The prediction behind the moves of `step`, from the state before it."""
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**63:
        raise InputError(f"seed = {seed}: must be a whole number, from 0 to below 2**63")
    headings = angles_of(state)
    match rules.predictor:
        case "ballistic":
            return straight_on(headings, rules)
        case "turning":
            turns = np.full(rules.horizon, math.radians(rules.expected_turn))
            return bent(straight_on(headings, rules), turns)
        case "order":
            turn, target = math.radians(rules.turn), float(rules.target_order)
            pitches = state.get("elevation", np.empty(0))
            found = _seek_order(state["heading"], pitches, turn, target, rules.horizon, seed, step)
            return flown_along(rules.speed * found[..., : rules.dim])
        case "topological":
            from hpcswarm.flock import topological

            moves = topological.moves(rules, state["position"], headings, seed, step)
            return flown_along(moves)
        case "network":
            from hpcswarm.flock.mimic import pilot

            return as_pairs(pilot.predict(rules, state)).reshape(-1, len(headings), 2)
        case _:
            return custom.prediction(rules, state["position"], headings, seed, step)


def straight_on(headings: Floats, rules: Rules) -> Floats:
    """Everybody keeps their heading, at the steady speed."""
    return rules.speed * np.arange(rules.horizon + 1)[:, None, None] * courses(headings)


def flown_along(moves: Array) -> Array:
    """The prediction that is made of each step's moves."""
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
def bent(predicted: Floats, turns: Floats) -> Floats:
    """Any prediction, with everybody turning left by `turns[k]` radians after their move k.

    The turn follows the advance: a flock that expects it beforehand turns too fast.
    """
    result, angle = predicted.copy(), 0.0
    for depth in range(1, len(predicted)):
        now, before, rotation = predicted[depth], predicted[depth - 1], direction(angle)
        for agent in range(len(now)):
            move = complex(now[agent, 0] - before[agent, 0], now[agent, 1] - before[agent, 1])
            result[depth, agent, 0] = result[depth - 1, agent, 0] + (move * rotation).real
            result[depth, agent, 1] = result[depth - 1, agent, 1] + (move * rotation).imag
        angle += turns[depth - 1]
    return result


@kernel
def _seek_order(
    headings: Floats,
    elevations: Floats,
    turn: float,
    target: float,
    horizon: int,
    seed: int,
    step: int,
) -> Floats:
    """Unit courses: in random order, each agent turns or not, to bring the order to its target.

    The plane has no elevations. In space, agents may also pitch.
    """
    agents, level = len(headings), direction(math.radians(STEEPEST)).real - 1e-9
    found, queue = np.empty((horizon, agents, 3)), np.arange(agents)
    facings, slopes = np.empty(agents, np.complex128), np.empty(agents, np.complex128)
    total, climb = 0j, 0.0
    for agent in range(agents):
        facings[agent] = direction(headings[agent])
        slopes[agent] = direction(elevations[agent]) if len(elevations) else 1
        total, climb = total + facings[agent] * slopes[agent].real, climb + slopes[agent].imag
    for depth in range(horizon):
        for k in range(agents):
            draw = 2 * (depth * agents + k)
            drawn = k + int(uniform(seed, Purpose.PREDICTION.value, step, draw) * (agents - k))
            agent, queue[drawn] = queue[drawn], queue[k]
            queue[k] = agent
            # Opposite turns tie in an aligned flock, so the one that is tried first is drawn.
            first = int(4 * uniform(seed, Purpose.PREDICTION.value, step, draw + 1))
            side, up = turn if first < 2 else -turn, turn if first % 2 else -turn
            facing, slope = facings[agent], slopes[agent]
            rest, rest_up, least = total - facing * slope.real, climb - slope.imag, np.inf
            options = (0.0, 0.0), (side, 0.0), (-side, 0.0), (0.0, up), (0.0, -up)
            for option in range(5 if len(elevations) else 3):
                yaw, pitch = options[option]
                turned, pitched = facing * direction(yaw), slope * direction(pitch)
                summed, rise = rest + turned * pitched.real, rest_up + pitched.imag
                miss = abs(math.sqrt(summed.real**2 + summed.imag**2 + rise**2) / agents - target)
                if miss < least - 1e-12 and pitched.real >= min(level, slope.real):
                    facings[agent], slopes[agent] = turned, pitched
                    total, climb, least = summed, rise, miss
            flat = facings[agent] * slopes[agent].real
            found[depth, agent, 0], found[depth, agent, 1] = flat.real, flat.imag
            found[depth, agent, 2] = slopes[agent].imag
    return found
