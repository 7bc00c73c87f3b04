"""The first state and the step. Particles that are present come first on the agent axis."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.model import Spread, State
from hpcswarm.numerics.arrays import Array, Flags, Floats, Integers
from hpcswarm.numerics.keyed import Purpose, uniforms
from hpcswarm.particles.chemistry import division, steering
from hpcswarm.particles.chemistry.layout import LANES, Layout, arranged
from hpcswarm.particles.chemistry.reader import LARGEST
from hpcswarm.particles.chemistry.recipes import Species

if TYPE_CHECKING:
    from hpcswarm.particles.chemistry.parameters import Chemistry

START_SPEED, BIRTH_OFFSET = 5.0, 5.0
"""The largest component of a first velocity, and of a child's offset from its parent."""

SMALL = 1200
"""A step of so few particles is over before it could be shared out. Results depend on this."""

# Species share a grid if their radii are within this factor.
_ALIKE, _FINEST = 1.7, 1e-3
_PARTICLES_IN_A_PART, _SAMPLE = 64, 16


def first_state(model: Chemistry, seed: int, start: State | None) -> State:
    """A well-mixed square or cube, or the user's start completed."""
    model, start = model.starting_from(start) if start else model, start or {}
    count, slots, dim = model.particles, model.slots, model.dim

    def drawn(purpose: Purpose) -> Floats:
        return uniforms(seed, int(purpose), 0, count * dim).reshape(count, dim)

    position, velocity = np.full((2, slots, dim), math.nan)
    scattered = model.as_recipe().start_side * drawn(Purpose.START_POSITION)
    position[:count] = start.get("position", scattered)
    velocity[:count] = start.get("velocity", START_SPEED * (2 * drawn(Purpose.START_VELOCITY) - 1))
    species = np.zeros(slots, np.int16)
    in_order = np.repeat(np.arange(len(model.species)), [kind.count for kind in model.species])
    species[:count] = start.get("species", in_order)
    state = {"position": position, "velocity": velocity, "species": species}
    state |= {"present": np.arange(slots) < count} | division.blank_memory(slots)
    return division.watched(state, 0, count, model.link_distance())


def implied_by(model: Chemistry, start: State) -> dict[str, int]:
    """The parameters that a start decides. Refuses one that the model cannot take."""
    position, kinds = start["position"], len(model.species)
    if position.ndim != 2 or position.shape[1] not in (2, 3) or not len(position):
        raise InputError("the start needs a row of two or three coordinates for each particle")
    if start.get("velocity", position).shape != position.shape:
        raise InputError("the start's velocities must have as many rows and axes as its positions")
    if not all((np.abs(array) <= LARGEST**2).all() for array in start.values()):
        raise InputError(f"the start's numbers must be finite, and at most {LARGEST**2:g}")
    implied = {"dim": position.shape[1]}
    if "species" not in start:
        if len(position) != model.particles:
            raise InputError(
                f"the start has {len(position)} particles and the recipe {model.particles}: give "
                "the start a column of species, numbered from 0"
            )
        return implied
    species = start["species"]
    if species.shape != position.shape[:1] or not np.isin(species, range(kinds)).all():
        raise InputError(f"the start needs a species from 0 to {kinds - 1} for each particle")
    counts = np.bincount(species.astype(np.int64), minlength=kinds).tolist()
    return implied | {f"count_{number}": count for number, count in enumerate(counts, 1)}


def next_state(model: Chemistry, state: State, step: int, seed: int, spread: Spread) -> State:
    """Everybody steers and moves. Then some switch species, and some are born."""
    rules, scales = _tables(model.species)
    count, species = int(np.count_nonzero(state["present"])), state["species"]
    x, v = state["position"][:count], state["velocity"][:count]
    position, velocity = state["position"].copy(), state["velocity"].copy()
    if count <= SMALL:
        radius, _, wide = scales[0]
        steering.step_in_one_call(
            x, v, species, rules, radius, wide, seed, step, position, velocity
        )
    else:
        layouts, parts = list(_layouts(x, v, species, scales)), count // _PARTICLES_IN_A_PART
        steered = spread(_steer_parts, parts, parts, layouts, rules, seed, step)
        for layout in layouts:
            length = _squads_in_a_part(layout, parts)
            own, steered = np.ascontiguousarray(steered[:, :length]), steered[:, length:]
            steering.move(layout, own.reshape(-1, model.dim, LANES), x, position, velocity)
    state = state | {"position": position, "velocity": velocity}
    if model.switching:
        state["species"] = _switched(model, species, count, step, seed)
    if model.growth and count < len(position):
        count = _grow(model.growth, state, count, step, seed)
    if step % division.INTERVAL:
        return state
    return division.watched(state, step, count, model.link_distance())


class _Scale(NamedTuple):
    """A grid's radius, and for each species whether the grid is its own, or is too fine for it."""

    radius: float
    served: Flags
    wide: Flags


@functools.lru_cache(64)
def _tables(species: tuple[Species, ...]) -> tuple[Floats, list[_Scale]]:
    """The species' parameters, and their grids from the finest on."""
    rules = np.array([kind[1:] for kind in species], np.float64)
    radii, scales = np.maximum(rules[:, 0], _FINEST), []
    waiting = np.ones(len(species), np.bool_)
    while waiting.any():
        served = waiting & (radii <= _ALIKE * radii[waiting].min())
        waiting = waiting & ~served
        scales.append(_Scale(float(radii[served].max()), served, waiting))
    return rules, scales


def _layouts(x: Floats, v: Floats, species: Array, scales: list[_Scale]) -> Iterator[Layout]:
    """Each grid's layout.

    Coarser grids start from the order of the finest, which keeps their blocks and squads compact.
    """
    finest, scales = None, _worth_sorting(x, scales)
    for radius, served, wide in scales:
        layout = arranged(x, v, species, radius, served, wide)
        order = layout.grid.order
        if finest is not None:
            order = finest.take(order)
        elif len(scales) > 1:
            finest = order
            x, v, species = (array.take(order, axis=0) for array in (x, v, species))
        yield layout._replace(grid=layout.grid._replace(order=order))


def _worth_sorting(x: Floats, scales: list[_Scale]) -> list[_Scale]:
    """In the plane, a species that sees half the swarm is served by the finest grid.

    In three dimensions that grid's rows are short, and too many blocks would span two of them.
    """
    if len(scales) == 1 or x.shape[1] == 3:
        return scales
    sample = x[:: len(x) // _SAMPLE]
    offsets = sample[:, None] - sample
    squared = np.sort(np.einsum("ijk,ijk->ij", offsets, offsets), axis=None)
    finest, *coarser = scales
    coarser = [scale for scale in coarser if scale.radius**2 < squared[len(squared) // 2]]
    return [finest._replace(served=finest.served | [finest, *coarser][-1].wide), *coarser]


def _squads_in_a_part(layout: Layout, parts: int) -> int:
    return math.ceil(len(layout.squads) / parts)


def _steer_parts(
    indices: Integers, parts: int, layouts: list[Layout], rules: Floats, seed: int, step: int
) -> Floats:
    """A part has its share of every layout, so that parts cost alike from step to step."""
    results = []
    for layout in layouts:
        shape = len(indices), _squads_in_a_part(layout, parts), len(layout.velocities), LANES
        results.append(np.zeros(shape))
        steering.steer(indices, layout, rules, seed, step, results[-1])
    return np.concatenate(results, axis=1)


def _switched(model: Chemistry, species: Array, count: int, step: int, seed: int) -> Array:
    draws = uniforms(seed, int(Purpose.SPECIES), step, count)
    if not len(chosen := np.flatnonzero(draws < model.switching)):
        return species
    species, ends = species.copy(), np.cumsum(model.shares)
    # Given that it is below the chance, a draw is uniform again.
    species[chosen] = np.searchsorted(ends[:-1], draws[chosen] / model.switching, side="right")
    return species


def _grow(growth: float, state: State, count: int, step: int, seed: int) -> int:
    """Add children to the new state, each a displaced copy of anyone. Returns the population."""
    position, velocity = state["position"], state["velocity"]
    most = min(math.ceil(growth), len(position) - count)
    draws = uniforms(seed, int(Purpose.GROWTH), step, 1 + 4 * most)
    if not (births := min(int(growth + draws[0]), most)):
        return count
    draws, children = draws[1:].reshape(-1, 4)[:births], slice(count, count + births)
    parents = (draws[:, 0] * count).astype(np.int64)
    offsets = BIRTH_OFFSET * (2 * draws[:, 1 : 1 + position.shape[1]] - 1)
    position[children], velocity[children] = position[parents] + offsets, velocity[parents]
    state["species"] = state["species"].copy()
    state["species"][children] = state["species"][parents]
    state["present"] = np.arange(len(position)) < count + births
    return count + births
