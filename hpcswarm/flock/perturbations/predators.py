"""Predators: where they appear, how they steer, and whom they catch.

Until they appear, their positions are NaN. So is that of an agent that has been caught.
"""

import math

import numpy as np

from hpcswarm.analysis.groups import main_swarm
from hpcswarm.flock.angles import courses
from hpcswarm.flock.parameters import Flock
from hpcswarm.flock.perturbations import solids
from hpcswarm.flock.perturbations.geometry import in_space, meeting, plus, row_of
from hpcswarm.flock.perturbations.hazards import zones_of
from hpcswarm.model import State
from hpcswarm.numerics.arrays import Array, Flags, Floats, Integers
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.elementary import directions

_OF_EACH_AGENT = ("position", "velocity", "heading", "elevation", "move", "species", "view")


def _speed(flock: Flock) -> float:
    return float(1.5 * flock.speed if flock.predator_speed is None else flock.predator_speed)


def _growth(flock: Flock) -> float:
    return float(4 * flock.radius if flock.danger_growth is None else flock.danger_growth)


def _catching_distance(flock: Flock) -> float:
    return flock.radius + flock.predator_size()


def first_state(flock: Flock, state: State) -> State:
    """The first state, in which nobody has been caught."""
    unknown = np.full((flock.predators, flock.dim), np.nan)
    state = state | {"predator_position": unknown, "predator_velocity": unknown}
    state |= {"present": np.ones(flock.agents, np.bool_), "caught_at": np.full(flock.agents, -1)}
    state["caught_position"] = np.full((flock.agents, flock.dim), np.nan)
    state["catches"] = np.zeros(1, np.int64)
    return state if flock.attack_step else state | _launched(flock, state)


def survivors(state: State) -> State:
    """The state without the agents that have been caught."""
    if "present" not in state:
        return state
    return state | {name: state[name][state["present"]] for name in _OF_EACH_AGENT if name in state}


def danger_zones(flock: Flock, state: State) -> Floats:
    """As in `Hazards`. Agents expect a predator to fly straight on."""
    if not flock.predators or np.isnan(state["predator_position"]).any():
        return np.empty((0, 8))
    centres, velocities = in_space(state["predator_position"]), in_space(state["predator_velocity"])
    return zones_of(centres, velocities, _catching_distance(flock), _growth(flock))


def hunted(flock: Flock, before: State, after: State, step: int) -> State:
    """The whole state at `step`, from the one before it and its survivors' after their moves."""
    prey, caught = survivors(before), np.zeros(len(after["position"]), np.bool_)
    if step == flock.attack_step:
        after = after | _launched(flock, after)
    elif step > flock.attack_step:
        after = after | _flown(flock, prey)
        caught = _catches(*_places(prey), *_places(after), _catching_distance(flock))
    state = after | {"catches": caught.sum(keepdims=True)}
    rows = np.flatnonzero(before["present"])
    for name in before.keys() & _OF_EACH_AGENT:
        state[name] = _changed(before[name], rows, after[name])
    lost = rows[caught]
    state["caught_at"] = _changed(before["caught_at"], lost, step)
    state["caught_position"] = _changed(before["caught_position"], lost, state["position"][lost])
    state["position"][lost] = state["velocity"][lost] = np.nan
    state["move"][~before["present"]] = -1
    return state | {"present": state["caught_at"] < 0}


def _changed(array: Array, rows: Integers, values: Array | int) -> Array:
    copy = array.copy()
    copy[rows] = values
    return copy


def _places(state: State) -> tuple[Floats, Floats]:
    return in_space(state["position"]), in_space(state["predator_position"])


def _launched(flock: Flock, state: State) -> State:
    """Predators all round, just beyond any agent's horizon, on course for the swarm's centre."""
    members = main_swarm(state["position"], flock.link_distance())
    centre, velocity = (state[name][members].mean(axis=0) for name in ("position", "velocity"))
    spacing = math.tau * np.arange(flock.predators) / flock.predators
    turns = directions(math.radians(flock.attack_angle) + spacing)
    x, y = _unit(velocity[:2], np.array([1.0, 0.0]))
    inward = -np.column_stack([x * turns.real - y * turns.imag, y * turns.real + x * turns.imag])
    inward = in_space(inward)[:, : flock.dim]
    closing = _speed(flock) * inward - velocity
    extent = _length(state["position"][members] - centre).max()
    reach = extent + flock.radius + flock.predator_size()
    reach = reach + flock.longest_horizon * (_length(closing) + _growth(flock) + flock.speed)
    position = centre - reach * _unit(closing, inward)
    return {"predator_position": position, "predator_velocity": _speed(flock) * inward}


def _flown(flock: Flock, prey: State) -> State:
    """Each predator turns as far as it can towards where its target is heading, and advances."""
    position, velocity = prey["predator_position"], prey["predator_velocity"]
    if flock.chase != "straight" and _speed(flock):
        if flock.chase == "centre":
            members = main_swarm(prey["position"], flock.link_distance())
            target = (prey["position"] + prey["velocity"])[members].mean(axis=0)
        else:
            nearest = [_length(prey["position"] - place).argmin() for place in position]
            target = (prey["position"] + prey["velocity"])[nearest]
        sharpest = flock.turn if flock.predator_turn is None else flock.predator_turn
        velocity = _speed(flock) * _steered(velocity, target - position, math.radians(sharpest))
    shift, velocity, size = velocity.copy(), velocity.copy(), flock.predator_size()
    if flock.has_solids:
        obstacles, arena = solids.obstacles_in(prey), solids.arena_of(flock)
        # One that appears within a solid flies on until it is clear.
        rows = np.flatnonzero(solids.is_clear(position, size, obstacles, arena))
        flights = in_space(position[rows]), in_space(velocity[rows])
        bumps, shifts, angles = solids.bounced(*flights, size, obstacles, arena)
        shift[rows[bumps]] = shifts[bumps, : flock.dim]
        velocity[rows[bumps]] = _speed(flock) * courses(angles[bumps])[:, : flock.dim]
    return {"predator_position": position + shift, "predator_velocity": velocity}


def _steered(velocity: Floats, towards: Floats, sharpest: float) -> Floats:
    """Unit vectors, as near to `towards` as a turn from `velocity` allows."""
    course, (turn,) = velocity / _length(velocity), directions(np.array([sharpest]))
    wanted = _unit(towards, course)
    cosine = (course * wanted).sum(axis=1, keepdims=True)
    left = np.column_stack([-course[:, 1], course[:, 0], 0 * course[:, 2:]])
    side = np.where(cosine > 1e-9 - 1, wanted - cosine * course, left)
    turned = turn.real * course + turn.imag * _unit(side, np.eye(course.shape[1])[0])
    return np.where(cosine >= turn.real, wanted, turned)


def _length(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True)))


def _unit(vectors: Floats, otherwise: Floats) -> Floats:
    lengths = _length(vectors)
    return np.where(lengths > 0, vectors / (lengths + 1e-300), otherwise)


@kernel
def _catches(
    agents: Floats, predators: Floats, next_agents: Floats, next_predators: Floats, contact: float
) -> Flags:
    caught = np.zeros(len(agents), np.bool_)
    for k in range(len(agents)):
        for predator in range(len(predators)):
            first = plus(row_of(agents, k), -1.0, row_of(predators, predator))
            last = plus(row_of(next_agents, k), -1.0, row_of(next_predators, predator))
            caught[k] |= meeting(first, plus(last, -1.0, first), contact) < 1
    return caught
