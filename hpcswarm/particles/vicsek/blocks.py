"""Particles are sorted by place into slots, and ranks and threads share blocks of slots.

Each rule gives *sums* of the shape (blocks, 4, BLOCK): x, y and z of the velocities of a slot's
neighbours and itself, and their number.
"""

import numpy as np
from numba.extending import register_jitable

from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.numerics.compiler import inlined, kernel
from hpcswarm.numerics.lanes import Lanes, fma, loader, maximum, minimum
from hpcswarm.numerics.tree import Tree

BLOCK, LANES = 64, 8

load_lanes = loader(LANES)


@register_jitable
def blocks_for(particles: int) -> int:
    """How many blocks hold them."""
    return -(-particles // BLOCK)


@inlined
def offset(difference: Lanes, side: float) -> Lanes:
    """A difference of coordinates, the shorter way round and of either sign. 0 is no box."""
    return minimum(abs(difference), side - abs(difference)) if side else difference


@inlined
def put_in_lanes(first: int, points: Floats, own: Floats) -> None:
    """Fill `own`, of the shape (4, LANES), with x, y, z and the slot of a tree's next points."""
    for lane in range(LANES):
        slot = min(first + lane, len(points) - 1)
        own[0, lane], own[1, lane], own[2, lane] = points[slot, 0], points[slot, 1], points[slot, 2]
        own[3, lane] = slot


@inlined
def gaps(tree: Tree, node: int, own: Floats, side: float, axes: int) -> Lanes:
    """The square of each lane's distance to a node's box, along the first `axes`."""
    square = load_lanes(own, 3) * 0.0
    for axis in range(axes):
        between = offset(load_lanes(own, axis) - tree.boxes[node, axis], side)
        gap = maximum(between - tree.boxes[node, 3 + axis], 0.0)
        square = fma(gap, gap, square)
    return square


@inlined
def add_to_sums(sums: Floats, row: int, k: int, velocities: Floats, other: int) -> None:
    """Add a neighbour, from velocities that are `in_slots`."""
    for axis in range(len(velocities)):
        sums[row, axis, k] += velocities[axis, other]
    sums[row, 3, k] += 1


@kernel
def unsorted(blocks: Floats, order: Integers) -> Floats:
    """Vectors of the shape (blocks, dimensions, BLOCK) as a row for each particle."""
    rows = np.empty((len(order), blocks.shape[1]))
    for slot in range(len(order)):
        block, k, own = np.uint64(slot) // np.uint64(BLOCK), np.uint64(slot % BLOCK), order[slot]
        rows[own, 0], rows[own, 1] = blocks[block, 0, k], blocks[block, 1, k]
        if blocks.shape[1] == 3:
            rows[own, 2] = blocks[block, 2, k]
    return rows
