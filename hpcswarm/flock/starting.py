"""The flock's first state."""

import math

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.flock.angles import angles_of, courses, named_angles
from hpcswarm.flock.decisions import checked_snapshot
from hpcswarm.flock.mimic import pilot
from hpcswarm.flock.parameters import Flock
from hpcswarm.flock.perturbations import predators, solids, species
from hpcswarm.flock.rules import STEEPEST
from hpcswarm.flock.steering import helm
from hpcswarm.model import State
from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.keyed import Purpose, normals, uniforms

_MOST_DRAWS = 1000


def first_state(flock: Flock, seed: int, start: State | None) -> State:
    """Agents scattered over a square or a cube and roughly aligned, unless a start is given."""
    state: State = {"obstacles": solids.read_obstacles(flock)} if flock.obstacles else {}
    if start is None:
        position = _scattered(flock, seed, solids.obstacles_in(state))
        angles = _aligned(flock, seed)
    else:
        position, angles = checked_snapshot(
            start["position"][..., : flock.dim], angles_of(start), flock
        )
    state |= {"position": position, "velocity": flock.speed * courses(angles)}
    state |= named_angles(angles) | {"move": np.full(flock.agents, -1, np.int8)}
    if flock.is_steered:
        state = helm.first_state(flock, state, start is not None)
    if flock.has_species:
        state["species"] = species.assigned(flock)
        state["velocity"] = state["velocity"] * species.paces(flock, state)
    if flock.has_solids:
        _require_clear(flock, state)
        state["bumps"] = np.zeros(1, np.int64)
    if flock.predators:
        state = predators.first_state(flock, state)
    return state | pilot.memory(flock, state) if flock.uses_network else state


def _scattered(flock: Flock, seed: int, obstacles: Floats) -> Floats:
    """The box has a corner at 0, or else lies in the middle of the arena."""
    arena = solids.arena_of(flock)
    sides, corner = np.full(flock.dim, flock.side), np.zeros(flock.dim)
    if flock.arena:
        sides = np.minimum(sides, 2 * np.minimum(arena.halves, arena.radius)[: flock.dim])
        corner = arena.centre[: flock.dim] - sides / 2

    def drawn(draw: int) -> Floats:
        parts = uniforms(seed, int(Purpose.START_POSITION), draw, flock.dim * flock.agents)
        return np.asarray(corner + sides * parts.reshape(-1, flock.dim))

    position = drawn(0)
    # A flock with a course is moved to its beginning afterwards.
    if not flock.has_solids or flock.has_course:
        return position
    for draw in range(1, _MOST_DRAWS):
        if (clear := solids.is_clear(position, 1.002 * flock.radius, obstacles, arena)).all():
            break
        position = np.where(clear[:, None], position, drawn(draw))
    return position


def _aligned(flock: Flock, seed: int) -> Floats:
    """Elevations are multiples of the turn, which moves then keep them."""
    spread = math.radians(flock.turn if flock.spread is None else flock.spread)
    heading = spread * normals(seed, int(Purpose.START_HEADING), 0, flock.agents)
    if flock.dim == 2:
        return heading
    elevation = spread * normals(seed, int(Purpose.START_HEADING), 1, flock.agents)
    rung = math.radians(flock.turn or STEEPEST)
    most = math.floor(math.radians(STEEPEST) / rung + 1e-9) if flock.turn else 0
    return np.column_stack([heading, rung * np.clip(np.rint(elevation / rung), -most, most)])


def _require_clear(flock: Flock, state: State) -> None:
    position, surroundings = state["position"], (solids.obstacles_in(state), solids.arena_of(flock))
    for agent in np.flatnonzero(~solids.is_clear(position, flock.radius, *surroundings)):
        raise InputError(
            f"agent {agent} would start at {position[agent].round(3).tolist()}, in an obstacle "
            "or outside the arena: move the start or those, or change box"
        )
