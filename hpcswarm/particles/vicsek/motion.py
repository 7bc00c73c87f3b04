"""The Vicsek model in time: its start and its step."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from hpcswarm.analysis.periodic import wrapped
from hpcswarm.errors import InputError
from hpcswarm.model import Spread, State
from hpcswarm.numerics.arrays import Floats, Integers, as_pairs
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.elementary import directions
from hpcswarm.numerics.keyed import Purpose, uniforms
from hpcswarm.numerics.tree import Tree, build_tree
from hpcswarm.particles.neighbours import Grid, in_slots, sort_into_cells
from hpcswarm.particles.vicsek.blocks import BLOCK, blocks_for, unsorted
from hpcswarm.particles.vicsek.metric import metric_sums
from hpcswarm.particles.vicsek.nearest import nearest_sums
from hpcswarm.particles.vicsek.parameters import LONGEST, Vicsek
from hpcswarm.particles.vicsek.turning import Noise, turn
from hpcswarm.particles.vicsek.voronoi import voronoi_sums

_RULES: dict[str, Callable[..., Floats]] = {
    "metric": metric_sums,
    "nearest": nearest_sums,
    "voronoi": voronoi_sums,
}
# A step of less work, about a millisecond, would gain less from sharing than that costs.
_WORTH_SHARING = 1e6
# So many blocks' sums stay in the processor's cache until they are used.
_BLOCKS_AT_ONCE = 128


def first_state(model: Vicsek, seed: int, start: State | None) -> State:
    """Particles scattered evenly over the box, unless a start is given."""
    if start is None:
        draws = uniforms(seed, int(Purpose.START_POSITION), 0, model.count * model.dim)
        start = {"position": model.side * draws.reshape(-1, model.dim)}
    position, box = start["position"], model.periodic_box()
    if not (abs(position) <= 1000 * LONGEST).all():
        raise InputError(f"the start's coordinates must be numbers up to {1000 * LONGEST:g}")
    if box and "box" in start:
        position = position * (model.side / start["box"][0])
    state = {"position": wrapped(position, box), "velocity": _first_velocities(model, seed, start)}
    state = {name: np.ascontiguousarray(array) for name, array in state.items()}
    return state | ({"box": np.array([model.side])} if box else {})


def _first_velocities(model: Vicsek, seed: int, start: State) -> Floats:
    if "heading" in start and model.dim == 2:
        vectors = as_pairs(directions(start["heading"].ravel()))
    elif "velocity" in start or "heading" in start:
        vectors = start.get("velocity", np.empty(0))
    elif model.headings == "aligned":
        vectors = np.tile(np.eye(model.dim)[0], (model.count, 1))
    else:
        turns, heights = (
            uniforms(seed, int(Purpose.START_HEADING), k, model.count) for k in (0, 1)
        )
        vectors, z = as_pairs(directions(math.tau * turns)), 2 * heights[:, None] - 1
        vectors = vectors if model.dim == 2 else np.hstack([np.sqrt(1 - z * z) * vectors, z])
    if vectors.shape != start["position"].shape:
        raise InputError("the start needs a heading, or a velocity along each axis, for each agent")
    lengths = np.sqrt(sum(column * column for column in vectors.T))
    for agent in np.flatnonzero(~((lengths > 0) & np.isfinite(lengths)))[:1]:
        raise InputError(f"agent {agent} of the start has no direction: give it a velocity")
    return np.asarray(vectors * (model.speed / lengths)[:, None])


def step(model: Vicsek, state: State, step: int, seed: int, spread: Spread) -> State:
    """All particles turn at once. Then each advances along its new direction."""
    position, side = state["position"], model.side if model.boundary == "periodic" else 0.0
    is_vectorial, is_small = model.vectorial_noise is not None, model.work() < _WORTH_SHARING
    noise = Noise(model.strength, is_vectorial, seed, int(Purpose.PARTICLE_NOISE), step)
    if is_small and model.neighbours == "metric":
        moved = _metric_step(position, state["velocity"], side, model.reach, model.speed, *noise)
        return state | {"position": moved[0], "velocity": moved[1]}
    search: Grid | Tree
    if model.neighbours == "metric":
        search, sizes = sort_into_cells(position, model.reach, side), [model.reach]
    else:
        search, sizes = build_tree(position), [side or math.inf]
        sizes += [model.nearest] * (model.neighbours == "nearest")
    arguments = (search, in_slots(state["velocity"], search.order), *sizes)
    count = blocks_for(len(position))
    if is_small:
        new = _turn_share(np.arange(count), model.neighbours, arguments, noise, model.speed)
    else:
        new = spread(_turn_share, count, model.neighbours, arguments, noise, model.speed)
    velocity = unsorted(new, search.order)
    return state | {"position": _advanced(position, velocity, side), "velocity": velocity}


@kernel
def _metric_step(
    position: Floats, velocity: Floats, side: float, radius: float, speed: float, *noise: Any
) -> tuple[Floats, Floats]:
    """A step in one call. For a few hundred particles, six would take longer than their work."""
    grid = sort_into_cells(position, radius, side)
    blocks = np.arange(blocks_for(len(position)))
    sums = metric_sums(blocks, grid, in_slots(velocity, grid.order), radius)
    new = np.empty((len(blocks), position.shape[1], BLOCK))
    turn(blocks, sums, grid.order, Noise(*noise), speed, new)
    velocity = unsorted(new, grid.order)
    return _advanced(position, velocity, side), velocity


def _turn_share(
    blocks: Integers, neighbours: str, arguments: tuple[Any, ...], noise: Noise, speed: float
) -> Floats:
    search, velocities, *_ = arguments
    new = np.empty((len(blocks), len(velocities), BLOCK))
    for first in range(0, len(blocks), _BLOCKS_AT_ONCE):
        some = slice(first, first + _BLOCKS_AT_ONCE)
        sums = _RULES[neighbours](blocks[some], *arguments)
        turn(blocks[some], sums, search.order, noise, speed, new[some])
    return new


@kernel
def _advanced(position: Floats, velocity: Floats, side: float) -> Floats:
    moved = np.empty_like(position)
    old, steps, new = position.ravel(), velocity.ravel(), moved.ravel()
    for k in range(len(old)):
        new[k] = old[k] + steps[k]
        if side:
            inside = new[k] - side * np.floor(new[k] * (1 / side))
            # Rounding can leave a particle on the wrong side of a face.
            new[k] = inside if (inside >= 0) & (inside < side) else 0.0
    return moved
