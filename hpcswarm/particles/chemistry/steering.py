"""The compiled rule of motion. `reference.py` states it plainly."""

import math

import numpy as np

from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.numerics.compiler import inlined, kernel
from hpcswarm.numerics.keyed import Purpose, absorb, key
from hpcswarm.numerics.lanes import fma, maximum, where
from hpcswarm.particles.neighbours import (
    LANES,
    OPEN_SPACE,
    Grid,
    in_slots,
    load,
    look,
    room_for_runs,
    runs_near,
    sort_into_cells,
    total,
    zeros,
)

WHIM, WANDERING = 5.0, 0.5
"""The largest component of a whim's kick, and of the kick of a particle that sees nobody."""

_STRAY = int(Purpose.STRAY)
# A coincident neighbour has no offset, so any finite weight gives it no force.
_LEAST_SQUARE = 1e-300


@kernel
def sorted_swarm(position: Floats, velocity: Floats, radius: float) -> tuple[Grid, Floats]:
    """A grid, and the velocities in its slots."""
    grid = sort_into_cells(position, radius, OPEN_SPACE)
    return grid, in_slots(velocity, grid.order)


@kernel
def steer(
    chosen: Integers,
    position: Floats,
    velocity: Floats,
    species: Array,
    rules: Floats,
    served: Array,
    grid: Grid,
    velocities: Floats,
    seed: int,
    step: int,
    result: Floats,
) -> None:
    """Write the next velocity of each chosen particle whose species this grid serves.

    Args:
        rules: Each species' eight parameters.
        served: A flag for each species.
        grid, velocities: From `sorted_swarm`.
        result: A row for each chosen particle.
    """
    runs, stream = room_for_runs(), absorb(key(seed, _STRAY), step)
    solid = position.shape[1] == 3
    for row in range(len(chosen)):
        index = np.uint64(chosen[row])
        kind = np.uint64(species[index])
        if not served[kind]:
            continue
        rule, x, v = rules[kind], position[index], velocity[index]
        if solid:
            seen, ax, ay, az = _pull(grid, velocities, runs, rule, x, v, True)
        else:
            seen, ax, ay, az = _pull(grid, velocities, runs, rule, x, v, False)
        draw = 4 * np.int64(index)
        if not seen or _fraction(stream, draw) < rule[6]:
            kick = WHIM if seen else WANDERING
            ax += kick * (2 * _fraction(stream, draw + 1) - 1)
            ay += kick * (2 * _fraction(stream, draw + 2) - 1)
            az += kick * (2 * _fraction(stream, draw + 3) - 1)
        vx, vy, vz = v[0] + ax, v[1] + ay, v[2] + az if solid else 0.0
        length = math.sqrt(vx * vx + vy * vy + vz * vz)
        capped = min(length, rule[2])
        paced = max(min(capped + rule[7] * (rule[1] - capped), rule[2]), -rule[2])
        scale = paced / length if capped > 0 else 0.0
        result[row, 0], result[row, 1] = vx * scale, vy * scale
        if solid:
            result[row, 2] = vz * scale


@kernel
def moved(position: Floats, order: Array, steered: Floats) -> tuple[Floats, Floats]:
    """The next positions and velocities, from the velocities of the particles in `order`."""
    velocity = np.empty_like(position)
    velocity[len(order) :] = math.nan
    for row in range(len(order)):
        for axis in range(position.shape[1]):
            velocity[order[row], axis] = steered[row, axis]
    later = np.empty_like(position)
    after, before, change = later.reshape(-1), position.reshape(-1), velocity.reshape(-1)
    for k in range(len(after)):
        after[k] = before[k] + change[k]
    return later, velocity


@inlined
def _fraction(stream: int, draw: int) -> float:
    """`keyed.uniform`, without deriving the step's stream again."""
    return float(np.int64(absorb(stream, draw) >> np.uint64(11))) * 2.0**-53


@inlined
def _pull(
    grid: Grid, velocities: Floats, runs: Array, rule: Floats, own: Floats, v: Floats, solid: bool
) -> tuple[bool, float, float, float]:
    """Whether a particle has neighbours, and the acceleration that they give it."""
    x, y, z, reach = own[0], own[1], own[2] if solid else 0.0, rule[0] * rule[0]
    count = to_x = to_y = to_z = with_x = with_y = with_z = off_x = off_y = off_z = zeros()
    for run in range(runs_near(grid, x, y, z, runs)):
        end = runs[run, 1]
        for first in range(runs[run, 0], end, LANES):
            near, dx, dy, dz, squared = look(grid, first, end - first, x, y, z, reach, solid, False)
            one = where(near, zeros() + 1.0, 0.0)
            weight = one / maximum(squared, _LEAST_SQUARE)
            count = count + one
            to_x, off_x = fma(one, dx, to_x), fma(weight, dx, off_x)
            to_y, off_y = fma(one, dy, to_y), fma(weight, dy, off_y)
            with_x = fma(one, load(velocities[0], first), with_x)
            with_y = fma(one, load(velocities[1], first), with_y)
            if solid:
                to_z, off_z = fma(one, dz, to_z), fma(weight, dz, off_z)
                with_z = fma(one, load(velocities[2], first), with_z)
    # The particle has counted itself.
    others = total(count) - 1
    if others < 1:
        return False, 0.0, 0.0, 0.0
    cohesion, alignment, separation = rule[3] / others, rule[4] / others, rule[5]
    own_share = alignment + rule[4]
    ax = total(to_x * cohesion + with_x * alignment - off_x * separation) - own_share * v[0]
    ay = total(to_y * cohesion + with_y * alignment - off_y * separation) - own_share * v[1]
    if not solid:
        return True, ax, ay, 0.0
    az = total(to_z * cohesion + with_z * alignment - off_z * separation) - own_share * v[2]
    return True, ax, ay, az
