"""Particles are sorted by place into slots, and ranks and threads share blocks of slots.

Each rule gives *sums* of the shape (blocks, 4, BLOCK): x, y and z of the velocities of a slot's
neighbours and itself, and their number.
"""

import numpy as np

from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.numerics.compiler import inlined, kernel

BLOCK = 64


def blocks_for(particles: int) -> int:
    """How many blocks hold them."""
    return -(-particles // BLOCK)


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
