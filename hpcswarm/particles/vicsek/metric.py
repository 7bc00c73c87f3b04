"""Neighbours within a radius. Consecutive slots are the lanes, and share their candidates."""

import numpy as np

from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.numerics.compiler import borrowing, inlined, kernel
from hpcswarm.numerics.lanes import Lanes, any_lane, fma, store, where
from hpcswarm.particles.neighbours import Grid, room_for_runs, runs_near_slots
from hpcswarm.particles.vicsek.blocks import BLOCK, LANES, load_lanes, offset

_ZEROS = np.zeros(LANES)


@kernel
def metric_sums(blocks: Integers, grid: Grid, velocities: Floats, radius: float) -> Floats:
    """The sums for some blocks, over those strictly within the radius."""
    # Lanes are stored whole, so a block is put together with room to spare.
    sums, rows = np.empty((len(blocks), 4, BLOCK)), np.zeros((4, BLOCK + LANES))
    runs = room_for_runs()
    for row, block in enumerate(blocks):
        _fill(rows, block * BLOCK, grid, velocities, radius, runs)
        for column in range(4):
            for k in range(BLOCK):
                sums[row, column, k] = rows[column, k]
    return sums


@borrowing
def _fill(
    rows: Floats, first: int, grid: Grid, velocities: Floats, radius: float, runs: Array
) -> None:
    points, side = grid.points, grid.box
    slot, end = first, min(first + BLOCK, len(grid.order))
    while slot < end:
        taken, found = runs_near_slots(grid, slot, min(LANES, end - slot), runs)
        wraps = False
        for axis in range(len(points) if side else 0):
            wraps |= any_lane(abs(load_lanes(points[axis], slot) - side / 2) >= side / 2 - radius)
        # Each case gets a loop of its own from the compiler.
        given = points, velocities, runs, found, slot, radius * radius
        if len(points) == 2:
            x, y, z, count = _sums(given, side, False) if wraps else _sums(given, 0.0, False)
        else:
            x, y, z, count = _sums(given, side, True) if wraps else _sums(given, 0.0, True)
        store(rows[0], slot - first, x)
        store(rows[1], slot - first, y)
        store(rows[2], slot - first, z)
        store(rows[3], slot - first, count)
        slot += taken


@inlined
def _sums(
    given: tuple[Floats, Floats, Array, int, int, float], side: float, solid: bool
) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    points, velocities, runs, found, slot, limit = given
    x, y = load_lanes(points[0], slot), load_lanes(points[1], slot)
    z = load_lanes(points[-1], slot)
    sum_x = sum_y = sum_z = count = zero = load_lanes(_ZEROS, 0)
    for run in range(found):
        for other in range(np.uint64(runs[run, 0]), np.uint64(runs[run, 1])):
            dx, dy = offset(x - points[0, other], side), offset(y - points[1, other], side)
            square = fma(dy, dy, dx * dx)
            if solid:
                dz = offset(z - points[2, other], side)
                square = fma(dz, dz, square)
            near = where(square < limit, 1.0, zero)
            sum_x = fma(near, velocities[0, other], sum_x)
            sum_y = fma(near, velocities[1, other], sum_y)
            if solid:
                sum_z = fma(near, velocities[2, other], sum_z)
            count += near
    return sum_x, sum_y, sum_z, count
