"""A swarm arranged for steering: particles that steer together, and blocks that are seen whole."""

import math
from typing import NamedTuple

import numpy as np

from hpcswarm.numerics.arrays import Array, Flags, Floats
from hpcswarm.numerics.compiler import compiled, inlined, kernel
from hpcswarm.numerics.lanes import Lanes, loader
from hpcswarm.particles.neighbours import (
    OPEN_SPACE,
    Grid,
    end_of_cells,
    in_slots,
    sort_into_cells,
)

LANES, BLOCK = 4, 8
LOWEST, HIGHEST = range(2)
"""The corners of a block's bounding box."""
SPECIES, SIZE, IS_WIDE = range(3)
"""What is known of a squad. A wide one looks at all cells."""

_WIDEST_SQUAD = 4
_ZEROS = np.zeros(LANES)

load = loader(LANES)


@inlined
def zeros() -> Lanes:
    """Where a sum over neighbours starts."""
    return load(_ZEROS, 0)


class Layout(NamedTuple):
    """A swarm in the slots of a grid.

    Attributes:
        velocities: As `in_slots` gives them.
        boxes: Shape (2, axes, blocks), round each `BLOCK` consecutive slots.
        totals: Two rows of lanes for each block: the sums of its positions and of its velocities.
        members: The slots of each squad: up to `LANES` particles of one species, close together.
            A squad that is short repeats its last.
        squads: Shape (squads, 3).
    """

    grid: Grid
    velocities: Floats
    boxes: Floats
    totals: Floats
    members: Array
    squads: Array


@kernel
def arranged(
    position: Floats, velocity: Floats, species: Array, radius: float, served: Flags, wide: Flags
) -> Layout:
    """Sort a swarm, and form the squads of some species.

    Args:
        radius: The grid's.
        served, wide: For each species, whether it is to steer, and whether it must look at all
            cells because it sees beyond `radius`.
    """
    grid = sort_into_cells(position, radius, OPEN_SPACE)
    velocities = in_slots(velocity, grid.order)
    members, squads = _squads(grid, species, served, wide)
    boxes, totals = _blocks(grid, velocities)
    return Layout(grid, velocities, boxes, totals, members, squads)


@compiled
def _blocks(grid: Grid, velocities: Floats) -> tuple[Floats, Floats]:
    count = len(grid.order) // BLOCK
    boxes, totals = np.zeros((2, len(velocities), count + LANES)), np.zeros((2 * count, LANES))
    for axis in range(len(velocities)):
        for block in range(count):
            lowest, highest, positions, speeds = math.inf, -math.inf, 0.0, 0.0
            for k in range(BLOCK):
                slot = np.uint64(block * BLOCK + k)
                x = grid.points[axis, slot]
                lowest, highest = min(lowest, x), max(highest, x)
                positions, speeds = positions + x, speeds + velocities[axis, slot]
            boxes[LOWEST, axis, block], boxes[HIGHEST, axis, block] = lowest, highest
            totals[2 * block, axis], totals[2 * block + 1, axis] = positions, speeds
    return boxes, totals


@compiled
def _squads(grid: Grid, species: Array, served: Flags, wide: Flags) -> tuple[Array, Array]:
    count = len(grid.order)
    members, squads = np.empty((count, LANES), np.uint32), np.empty((count, 3), np.int32)
    # Each species has one squad that is open, until it is full or the slots have passed its cells.
    newest, closing = np.zeros(len(served), np.uint32), np.zeros(len(served), np.int64)
    formed = 0
    for slot in range(count):
        kind = np.uint64(species[grid.order[slot]])
        if not served[kind]:
            continue
        if slot >= closing[kind]:
            newest[kind], formed = formed, formed + 1
            closing[kind] = count if wide[kind] else end_of_cells(grid, slot, _WIDEST_SQUAD)
            squad = squads[newest[kind]]
            squad[SPECIES], squad[SIZE], squad[IS_WIDE] = kind, 0, wide[kind]
        size = squads[newest[kind], SIZE]
        for member in range(LANES):
            members[newest[kind], np.uint64(max(member, size))] = slot
        squads[newest[kind], SIZE] = size + 1
        closing[kind] *= size + 1 < LANES
    return members[:formed], squads[:formed]
