"""The compiled rule of motion. `reference.py` states it plainly."""

import math

import numpy as np

from hpcswarm.numerics.arrays import Array, Flags, Floats, Integers
from hpcswarm.numerics.compiler import inlined, kernel
from hpcswarm.numerics.keyed import Purpose, absorb, key
from hpcswarm.numerics.lanes import Lanes, gather, maximum, store, where
from hpcswarm.particles.chemistry.forces import Sums, column, room_for_lists, sums_over
from hpcswarm.particles.chemistry.layout import (
    IS_WIDE,
    SIZE,
    SPECIES,
    Layout,
    arranged,
)
from hpcswarm.particles.neighbours import LANES, load, room_for_runs, runs_near_slots, zeros

WHIM_KICK, LONE_KICK = 5.0, 0.5
"""The largest component of a whim's kick, and of the kick of a particle that sees nobody."""

_RADIUS, _SPEED, _TOP_SPEED, _COHESION, _ALIGNMENT, _SEPARATION, _WHIM, _PACE = range(8)
_STRAY = int(Purpose.STRAY)


@kernel
def steer(
    chosen: Integers, layout: Layout, rules: Floats, seed: int, step: int, result: Floats
) -> None:
    """Write the next velocities of some squads. Numbers that the layout lacks are passed over.

    Args:
        rules: Each species' eight parameters.
        result: Shape (chosen, `LANES`, axes).
    """
    solid, stream = len(layout.velocities) == 3, absorb(key(seed, _STRAY), step)
    runs = room_for_runs()
    lists, wanted = room_for_lists(layout, runs), np.empty((4, LANES))
    for row in range(len(chosen)):
        if not 0 <= chosen[row] < len(layout.squads):
            continue
        squad, members = layout.squads[chosen[row]], layout.members[chosen[row]]
        rule = rules[squad[SPECIES]]
        if solid:
            _accelerate(layout, squad, members, rule, runs, lists, wanted, True)
        else:
            _accelerate(layout, squad, members, rule, runs, lists, wanted, False)
        for k in range(squad[SIZE]):
            vx, vy, vz = column(wanted, k, solid)
            draw, is_alone = 4 * int(np.int64(layout.grid.order[members[k]])), wanted[3, k] < 1
            if is_alone or _fraction(stream, draw) < rule[_WHIM]:
                kick = LONE_KICK if is_alone else WHIM_KICK
                vx += kick * (2 * _fraction(stream, draw + 1) - 1)
                vy += kick * (2 * _fraction(stream, draw + 2) - 1)
                vz += kick * (2 * _fraction(stream, draw + 3) - 1) if solid else 0.0
            scale = _pacing(math.sqrt(vx * vx + vy * vy + vz * vz), rule)
            result[row, k, 0], result[row, k, 1] = vx * scale, vy * scale
            if solid:
                result[row, k, 2] = vz * scale


@kernel
def move(layout: Layout, steered: Floats, before: Floats, after: Floats, velocity: Floats) -> None:
    """Write the positions `after` and the velocities of all squads' members."""
    for squad in range(len(steered)):
        for k in range(layout.squads[squad, SIZE]):
            index = layout.grid.order[layout.members[squad, k]]
            for axis in range(before.shape[1]):
                velocity[index, axis] = steered[squad, k, axis]
                after[index, axis] = before[index, axis] + steered[squad, k, axis]


@kernel
def step_in_one_call(
    position: Floats,
    velocity: Floats,
    species: Array,
    rules: Floats,
    radius: float,
    wide: Flags,
    seed: int,
    step: int,
    after: Floats,
    new_velocity: Floats,
) -> None:
    """Arrange, steer and move on one grid. Separate calls would cost a small swarm a third more."""
    layout = arranged(position, velocity, species, radius, np.ones(len(wide), np.bool_), wide)
    steered = np.empty((len(layout.squads), LANES, position.shape[1]))
    steer(np.arange(len(steered)), layout, rules, seed, step, steered)
    move(layout, steered, position, after, new_velocity)


@inlined
def _accelerate(
    layout: Layout,
    squad: Array,
    members: Array,
    rule: Floats,
    runs: Array,
    lists: Array,
    wanted: Floats,
    solid: bool,
) -> None:
    """Write rows of v + a along each axis, and a fourth of the numbers of neighbours."""
    grid, slots, count = layout.grid, load(members, 0), 1
    if squad[IS_WIDE]:
        runs[0, 0], runs[0, 1] = 0, len(grid.order)
    else:
        first, last = int(np.int64(members[0])), int(np.int64(members[LANES - 1]))
        count = runs_near_slots(grid, first, last - first + 1, runs)[1]
    z = gather(grid.points[2], slots) if solid else zeros()
    at = gather(grid.points[0], slots), gather(grid.points[1], slots), z
    sums = sums_over(layout, runs, count, at, rule[_RADIUS] * rule[_RADIUS], lists, solid)
    store(wanted, 3, sums.seen - 1.0)
    store(wanted, 0, _along(0, sums, gather(layout.velocities[0], slots), rule))
    store(wanted, 1, _along(1, sums, gather(layout.velocities[1], slots), rule))
    if solid:
        store(wanted, 2, _along(2, sums, gather(layout.velocities[2], slots), rule))


@inlined
def _along(axis: int, sums: Sums, own: Lanes, rule: Floats) -> Lanes:
    share = 1.0 / maximum(sums.seen - 1.0, 1.0)
    cohesion = sums.offsets[axis] * share * rule[_COHESION]
    alignment = ((sums.velocities[axis] - own) * share - own) * rule[_ALIGNMENT]
    separation = sums.repulsions[axis] * rule[_SEPARATION]
    return where(sums.seen > 1.0, own + (cohesion + alignment - separation), own)


@inlined
def _pacing(length: float, rule: Floats) -> float:
    """The factor that caps a velocity, draws it to the preferred speed, and caps it again."""
    top = rule[_TOP_SPEED]
    capped = min(length, top)
    paced = max(min(capped + rule[_PACE] * (rule[_SPEED] - capped), top), -top)
    return paced / length if capped > 0 else 0.0


@inlined
def _fraction(stream: int, draw: int) -> float:
    """`keyed.uniform`, without deriving the step's stream again."""
    return float(np.int64(absorb(stream, draw) >> np.uint64(11))) * 2.0**-53
