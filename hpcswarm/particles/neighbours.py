"""Who is within a radius of whom, in two or three dimensions, in open space or a periodic box.

`sort_into_cells` gives each particle a *slot*, so that a row of cells is a run of slots, and
`runs_near_slots` gives the runs that hold the neighbours of a few consecutive ones. Slots and runs
follow from the positions alone, so sums over them have the same bits on any partition.
"""

import math
from typing import NamedTuple

import numpy as np

from hpcswarm.numerics.arrays import Array, Floats
from hpcswarm.numerics.compiler import compiled, inlined, kernel

OPEN_SPACE = 0.0

# Sorted arrays end with this many zeros, so that lanes may be loaded from any slot.
_PADDING = 16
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
    box: float
    """The periodic side, or `OPEN_SPACE`."""
    scale: float
    """Cells per unit of length."""
    cells: tuple[int, int, int]
    """Cells along each axis of a box. In open space, the ring's length and the shifts on it."""


@kernel
def sort_into_cells(position: Floats, radius: float, box: float) -> Grid:
    """Prepare to find the neighbours within `radius`, or less.

    Args:
        position: Shape (particles, 2 or 3). In a box, any image will do.
        radius: Above 0.
        box: The periodic side, or `OPEN_SPACE`.
    """
    count, solid = len(position), position.shape[1] == 3
    # The margin keeps rounding from putting neighbours two cells apart.
    side = radius * (1 + 1e-9)
    if box > 0:
        while True:
            along = int(min(max(box / side, 1.0), 2.0**20))
            cells = along, along, along if solid else 1
            buckets = cells[0] * cells[1] * cells[2]
            if buckets <= 8 * count + 64:
                break
            side *= 1.25
        scale = along / box
    else:
        buckets = 256
        while buckets < 2 * count:
            buckets *= 2
        cells = buckets, int(buckets * _ROW_SHIFT) | 1, int(buckets * _LAYER_SHIFT) | 1
        scale = 1 / side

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
    rows = np.empty((values.shape[1], len(order) + _PADDING))
    for component in range(values.shape[1]):
        for slot in range(len(order)):
            rows[component, slot] = values[order[slot], component]
        for slot in range(len(order), len(order) + _PADDING):
            rows[component, slot] = 0.0
    return rows


@compiled
def room_for_runs() -> Array:
    """What `runs_near_slots` writes to."""
    return np.empty((_MOST_RUNS, 2), np.int64)


@inlined
def runs_near_slots(grid: Grid, slot: int, most: int, runs: Array) -> tuple[int, int]:
    """Write the runs (first slot, end) that hold the neighbours of the particles from `slot` on.

    It takes as many particles as lie in a short row of cells. No slot is in two runs, and no run is
    empty. Returns the number of particles, from 1 to `most`, and that of the runs.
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
    return cell, bucket, min(_LONGEST_SPAN, cells[0] - (column if box > 0 else bucket))


@inlined
def _runs_round(grid: Grid, cell: tuple[int, int, int], length: int, runs: Array) -> int:
    """The runs of `length` cells from the column before this cell's, in the rows round it."""
    (column, row, layer), box, cells, periodic = cell, grid.box, grid.cells, grid.box > 0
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
def _cell(
    x: float,
    y: float,
    z: float,
    box: float,
    scale: float,
    cells: tuple[int, int, int],
) -> tuple[int, int, int]:
    column, row, layer = _whole(x * scale), _whole(y * scale), _whole(z * scale)
    if box > 0:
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
def _bucket(column: int, row: int, layer: int, box: float, cells: tuple[int, int, int]) -> int:
    if box > 0:
        return column + cells[0] * (row + cells[1] * layer)
    return (column + cells[1] * row + cells[2] * layer) & (cells[0] - 1)


@inlined
def _noted(starts: Array, first_bucket: int, end_bucket: int, runs: Array, found: int) -> int:
    first, end = starts[np.uint64(first_bucket)], starts[np.uint64(end_bucket)]
    runs[np.uint64(found), 0], runs[np.uint64(found), 1] = first, end
    return found + int(end > first)
