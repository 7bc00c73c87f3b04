"""The compiled rule of motion. `reference.py` states it plainly."""

import numpy as np

from hpcswarm.numerics.arrays import Array, Flags, Floats, Integers
from hpcswarm.numerics.compiler import inlined, kernel
from hpcswarm.numerics.keyed import Purpose, absorb, key
from hpcswarm.numerics.lanes import Lanes, bitmask, gather, maximum, minimum, sqrt, store, where
from hpcswarm.particles.chemistry.forces import Sums, room_for_lists, sums_over
from hpcswarm.particles.chemistry.layout import (
    IS_WIDE,
    LANES,
    SIZE,
    SPECIES,
    Layout,
    arranged,
    load,
    zeros,
)
from hpcswarm.particles.neighbours import room_for_runs, runs_near_slots

WHIM_KICK, LONE_KICK = 5.0, 0.5
"""The largest component of a whim's kick, and of the kick of a particle that sees nobody."""

_RADIUS, _SPEED, _TOP_SPEED, _COHESION, _ALIGNMENT, _SEPARATION, _WHIM, _PACE = range(8)
_STRAY = int(Purpose.STRAY)


@kernel
def steer(
    parts: Integers, layout: Layout, rules: Floats, seed: int, step: int, result: Floats
) -> None:
    """Write the next velocities in some parts of a layout, each of equally many squads.

    Args:
        rules: Each species' eight parameters.
        result: Shape (parts, squads in a part, axes, `LANES`). The last parts may not be full.
    """
    stream, runs = absorb(key(seed, _STRAY), step), room_for_runs()
    lists, length = room_for_lists(layout, runs), result.shape[1]
    for row in range(len(parts)):
        first = parts[row] * length
        squads = first, min(first + length, len(layout.squads))
        if len(layout.velocities) == 3:
            _steer_squads(squads, layout, rules, stream, runs, lists, result[row], True)
        else:
            _steer_squads(squads, layout, rules, stream, runs, lists, result[row], False)


@kernel
def move(layout: Layout, steered: Floats, before: Floats, after: Floats, velocity: Floats) -> None:
    """Write the positions `after` and the velocities, from a row of `steered` for each squad."""
    for squad in range(len(layout.squads)):
        for k in range(layout.squads[squad, SIZE]):
            index = layout.grid.order[layout.members[squad, k]]
            for axis in range(before.shape[1]):
                velocity[index, axis] = steered[squad, axis, k]
                after[index, axis] = before[index, axis] + steered[squad, axis, k]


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
    steered = np.empty((1, len(layout.squads), position.shape[1], LANES))
    steer(np.zeros(1, np.int64), layout, rules, seed, step, steered)
    move(layout, steered[0], position, after, new_velocity)


@inlined
def _steer_squads(
    squads: tuple[int, int],
    layout: Layout,
    rules: Floats,
    stream: int,
    runs: Array,
    lists: Array,
    result: Floats,
    solid: bool,
) -> None:
    for row in range(squads[1] - squads[0]):
        number = np.uint64(squads[0] + row)
        squad, members, velocity = layout.squads[number], layout.members[number], result[row]
        rule = rules[np.uint64(squad[SPECIES])]
        alone = _accelerate(layout, squad, members, rule, runs, lists, velocity, solid)
        for k in range(LANES):
            draw, is_alone = 4 * int(np.int64(layout.grid.order[members[k]])), alone >> k & 1
            if is_alone or _fraction(stream, draw) < rule[_WHIM]:
                kick = LONE_KICK if is_alone else WHIM_KICK
                for axis in range(2 + solid):
                    velocity[axis, k] += kick * (2 * _fraction(stream, draw + 1 + axis) - 1)
    # In a loop of its own, no squad waits for the square root of the one before.
    for row in range(squads[1] - squads[0]):
        kind = layout.squads[np.uint64(squads[0] + row), SPECIES]
        _pace(result[row], rules[np.uint64(kind)], solid)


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
) -> int:
    """Write a row of v + a for each axis. Returns a bit for each member that sees nobody."""
    grid, slots, count = layout.grid, load(members, 0), 1
    if squad[IS_WIDE]:
        runs[0, 0], runs[0, 1] = 0, len(grid.order)
    else:
        first, last = int(np.int64(members[0])), int(np.int64(members[LANES - 1]))
        count = runs_near_slots(grid, first, last - first + 1, runs)[1]
    z = gather(grid.points[2], slots) if solid else zeros()
    at = gather(grid.points[0], slots), gather(grid.points[1], slots), z
    sums = sums_over(layout, runs, count, at, rule[_RADIUS] * rule[_RADIUS], lists, solid)
    store(wanted, 0, _along(0, sums, gather(layout.velocities[0], slots), rule))
    store(wanted, 1, _along(1, sums, gather(layout.velocities[1], slots), rule))
    if solid:
        store(wanted, 2, _along(2, sums, gather(layout.velocities[2], slots), rule))
    return int(bitmask(sums.seen < 2.0))


@inlined
def _along(axis: int, sums: Sums, own: Lanes, rule: Floats) -> Lanes:
    share = 1.0 / maximum(sums.seen - 1.0, 1.0)
    cohesion = sums.offsets[axis] * share * rule[_COHESION]
    alignment = ((sums.velocities[axis] - own) * share - own) * rule[_ALIGNMENT]
    separation = sums.repulsions[axis] * rule[_SEPARATION]
    return where(sums.seen > 1.0, own + (cohesion + alignment - separation), own)


@inlined
def _pace(velocity: Floats, rule: Floats, solid: bool) -> None:
    """Cap a squad's velocities, draw them to the preferred speed, and cap them again."""
    x, y, z = load(velocity, 0), load(velocity, 1), load(velocity, 2) if solid else zeros()
    length, top = sqrt(x * x + y * y + z * z), rule[_TOP_SPEED]
    capped = minimum(length, top)
    paced = maximum(minimum(capped + rule[_PACE] * (rule[_SPEED] - capped), top), -top)
    scale = where(capped > 0.0, paced / length, 0.0)
    for axis in range(2 + solid):
        store(velocity, axis, load(velocity, axis) * scale)


@inlined
def _fraction(stream: int, draw: int) -> float:
    """`keyed.uniform`, without deriving the step's stream again."""
    return float(np.int64(absorb(stream, draw) >> np.uint64(11))) * 2.0**-53
