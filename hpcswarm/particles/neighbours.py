"""Who is within a radius of whom, in two or three dimensions, in open space or a periodic box.

`sort_into_cells` gives each particle a *slot*, so that a row of cells is a run of slots. A kernel
then visits one particle's neighbours, itself included, `LANES` at a time:

    for run in range(runs_near(grid, x, y, z, runs)):
        for first in range(runs[run, 0], runs[run, 1], LANES):
            near, *_ = look(grid, first, runs[run, 1] - first, x, y, z, radius**2, solid, periodic)
            sums += where(near, load(values, first), 0.0)
    result = total(sums)

Slots, runs and lanes follow from the positions alone, so sums have the same bits on any partition.
Taking particles in order of slot is fastest, and those of one cell have the same runs.
"""

import math
from typing import NamedTuple

import numpy as np

from hpcswarm.numerics.arrays import Array, Floats
from hpcswarm.numerics.compiler import compiled, inlined, kernel
from hpcswarm.numerics.lanes import Lanes, fma, lane, loader, nearest

LANES = 4
PADDING = 16
"""Sorted arrays end with this many zeros, so that lanes may be loaded from any slot."""
OPEN_SPACE = (0.0, 0.0, 0.0)

load = loader(LANES)

_LANE_NUMBERS = np.arange(float(LANES))
_MOST_RUNS = 18
# On the shortest ring of open space, the rows round a cell start at least 15 buckets apart.
_LONGEST_SPAN = 10
_FARTHEST_CELL = 2.0**52
# Multiples of the inverse plastic number and its square spread more evenly than any others.
_ROW_SHIFT, _LAYER_SHIFT = 0.7548776662466927, 0.5698402909980532


class Grid(NamedTuple):
    """Particles sorted into cells that are at least one radius wide.

    Open space has endless cells. They share a ring of buckets, on which each row starts at another
    place, so neither time nor memory depends on how far the particles have strayed.
    """

    order: Array
    """The particle in each slot. Those of one bucket keep their order."""
    points: Floats
    """Their positions, as `in_slots` gives them."""
    starts: Array
    """Each bucket's first slot, and then the number of particles."""
    box: tuple[float, float, float]
    scale: tuple[float, float, float]
    """Cells per unit of length."""
    cells: tuple[int, int, int]
    """Cells along each axis of a box. In open space, the ring's length and the shifts on it."""


@kernel
def sort_into_cells(position: Floats, radius: float, box: tuple[float, float, float]) -> Grid:
    """Prepare to find the neighbours within `radius`, or less.

    Args:
        position: Shape (particles, 2 or 3). In a box, any image will do.
        radius: Above 0.
        box: The periodic sides, of which the plane ignores the last, or `OPEN_SPACE`.
    """
    count, solid = len(position), position.shape[1] == 3
    # The margin keeps rounding from putting neighbours two cells apart.
    side = radius * (1 + 1e-9)
    if box[0] > 0:
        while True:
            depth = _cells_along(box[2], side) if solid else 1
            cells = _cells_along(box[0], side), _cells_along(box[1], side), depth
            buckets = cells[0] * cells[1] * cells[2]
            if buckets <= 8 * count + 64:
                break
            side *= 1.25
        scale = cells[0] / box[0], cells[1] / box[1], depth / box[2] if solid else 0.0
    else:
        buckets = 256
        while buckets < 2 * count:
            buckets *= 2
        cells = buckets, int(buckets * _ROW_SHIFT) | 1, int(buckets * _LAYER_SHIFT) | 1
        scale = 1 / side, 1 / side, 1 / side

    homes, starts = np.empty(count, np.uint32), np.zeros(buckets + 2, np.int32)
    for index in range(count):
        z = position[index, 2] if solid else 0.0
        column, row, layer = _cell(position[index, 0], position[index, 1], z, box, scale, cells)
        homes[index] = _bucket(column, row, layer, box, cells)
    for home in homes:
        starts[home + 2] += 1
    for bucket in range(buckets):
        starts[bucket + 2] += starts[bucket + 1]
    order = np.empty(count, np.uint32)
    for index in range(count):
        order[starts[homes[index] + 1]] = index
        starts[homes[index] + 1] += 1
    return Grid(order, in_slots(position, order), starts[:-1], box, scale, cells)


@kernel
def in_slots(values: Floats, order: Array) -> Floats:
    """Values of shape (particles, components) as padded rows, of shape (components, slots)."""
    rows = np.empty((values.shape[1], len(order) + PADDING))
    for component in range(values.shape[1]):
        for slot in range(len(order)):
            rows[component, slot] = values[order[slot], component]
        for slot in range(len(order), len(order) + PADDING):
            rows[component, slot] = 0.0
    return rows


@compiled
def room_for_runs() -> Array:
    """What `runs_near` writes to."""
    return np.empty((_MOST_RUNS, 2), np.int64)


@inlined
def runs_near(grid: Grid, x: float, y: float, z: float, runs: Array) -> int:
    """Write the runs (first slot, end) that hold a point's neighbours, and return how many.

    No slot is in two runs, and no run is empty. In the plane, z is 0.
    """
    return _runs_round(grid, _cell(x, y, z, grid.box, grid.scale, grid.cells), 3, runs)


@inlined
def runs_near_slots(grid: Grid, slot: int, most: int, runs: Array) -> tuple[int, int]:
    """Like `runs_near` for the particles from `slot` on, as many as lie in a short row of cells.

    Returns the number of particles, from 1 to `most`, and that of the runs.
    """
    cell, bucket, room = _place(grid, slot)
    end, span = min(slot + most, grid.starts[bucket + room]), 1
    for later in range(1, room):
        span += grid.starts[np.uint64(bucket + later)] < end
    return end - slot, _runs_round(grid, cell, span + 2, runs)


@inlined
def end_of_cells(grid: Grid, slot: int, span: int) -> int:
    """The end of the slots in up to `span` cells from this slot's on, for `runs_near_slots`."""
    _, bucket, room = _place(grid, slot)
    return int(grid.starts[bucket + min(span, room)])


@inlined
def _place(grid: Grid, slot: int) -> tuple[tuple[int, int, int], int, int]:
    """A slot's cell and bucket, and how many cells from there on may share their runs."""
    points, box, cells = grid.points, grid.box, grid.cells
    z = points[2, slot] if len(points) == 3 else 0.0
    column, row, layer = cell = _cell(points[0, slot], points[1, slot], z, box, grid.scale, cells)
    bucket = _bucket(column, row, layer, box, cells)
    return cell, bucket, min(_LONGEST_SPAN, cells[0] - (column if box[0] > 0 else bucket))


@inlined
def _runs_round(grid: Grid, cell: tuple[int, int, int], length: int, runs: Array) -> int:
    """The runs of `length` cells from the column before this cell's, in the rows round it."""
    (column, row, layer), box, cells, periodic = cell, grid.box, grid.cells, grid.box[0] > 0
    layers = 1 if len(grid.points) == 2 else min(3, cells[2])
    ring, found = cells[0], 0
    for deeper in range(layers):
        for higher in range(min(3, cells[1])):
            y_cell, z_cell = row + higher - 1, layer + deeper - (layers > 1)
            if periodic:
                base = _bucket(0, _around(y_cell, cells[1]), _around(z_cell, cells[2]), box, cells)
                first = _around(column - 1, ring)
            else:
                base, first = 0, _bucket(column - 1, y_cell, z_cell, box, cells)
            end = first + min(length, ring)
            found = _noted(grid.starts, base + first, base + min(end, ring), runs, found)
            if end > ring:
                found = _noted(grid.starts, base, base + end - ring, runs, found)
    return found


@inlined
def look(
    grid: Grid,
    first: int,
    left: int,
    x: float,
    y: float,
    z: float,
    squared_radius: float,
    solid: bool,
    periodic: bool,
) -> tuple[Lanes, Lanes, Lanes, Lanes, Lanes]:
    """Look from a point at the slots from `first` on, of which `left` belong to the run.

    `solid` means three dimensions. Loops are fastest if it and `periodic` are constants.

    Returns:
        Which are strictly within the radius, their offsets along x, y and z to the nearest image,
        and their squared distances.
    """
    dx = _offsets(grid, 0, first, x, periodic)
    dy = _offsets(grid, 1, first, y, periodic)
    dz = _offsets(grid, 2, first, z, periodic) if solid else zeros()
    squared = fma(dy, dy, dx * dx)
    if solid:
        squared = fma(dz, dz, squared)
    return (squared < squared_radius) & (load(_LANE_NUMBERS, 0) < left), dx, dy, dz, squared


@inlined
def zeros() -> Lanes:
    """Where a sum over neighbours starts."""
    return load(_LANE_NUMBERS, 0) * 0.0


@inlined
def total(sums: Lanes) -> float:
    """The sum of the lanes, in a fixed order."""
    return float((lane(sums, 0) + lane(sums, 2)) + (lane(sums, 1) + lane(sums, 3)))


@inlined
def _offsets(grid: Grid, axis: int, first: int, origin: float, periodic: bool) -> Lanes:
    offsets = load(grid.points[axis], first) - origin
    if periodic:
        return offsets - grid.box[axis] * nearest(offsets * (1 / grid.box[axis]))
    return offsets


@inlined
def _cells_along(length: float, side: float) -> int:
    return int(min(max(length / side, 1.0), 2.0**20))


@inlined
def _cell(
    x: float,
    y: float,
    z: float,
    box: tuple[float, float, float],
    scale: tuple[float, float, float],
    cells: tuple[int, int, int],
) -> tuple[int, int, int]:
    column, row, layer = _whole(x * scale[0]), _whole(y * scale[1]), _whole(z * scale[2])
    if box[0] > 0:
        return _around(column, cells[0]), _around(row, cells[1]), _around(layer, cells[2])
    return column, row, layer


@inlined
def _whole(value: float) -> int:
    return math.floor(value) if abs(value) < _FARTHEST_CELL else 0


@inlined
def _around(cell: int, cells: int) -> int:
    # A division would cost more than all the rest.
    if cell == -1:
        return cells - 1
    return cell if 0 <= cell < cells else 0 if cell == cells else cell % cells


@inlined
def _bucket(
    column: int, row: int, layer: int, box: tuple[float, float, float], cells: tuple[int, int, int]
) -> int:
    if box[0] > 0:
        return column + cells[0] * (row + cells[1] * layer)
    return (column + cells[1] * row + cells[2] * layer) & (cells[0] - 1)


@inlined
def _noted(starts: Array, first_bucket: int, end_bucket: int, runs: Array, found: int) -> int:
    first, end = starts[np.uint64(first_bucket)], starts[np.uint64(end_bucket)]
    runs[np.uint64(found), 0], runs[np.uint64(found), 1] = first, end
    return found + int(end > first)
