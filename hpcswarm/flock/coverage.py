"""The integral behind the `continuous` score, for all first moves in one sweep of the circle.

The edges are dealt into sectors of a few dozen each, which are sorted side by side in lanes.
"""

import numpy as np

from hpcswarm.flock.futures import load_moves
from hpcswarm.numerics.arrays import Array, Integers
from hpcswarm.numerics.compiler import borrowing, compiled, inlined
from hpcswarm.numerics.lanes import (
    WIDTH,
    Lanes,
    empty_rows,
    fill,
    highest,
    load,
    store,
    to_float32,
    to_float64,
    where,
)
from hpcswarm.numerics.network import BLOCK, sort_lanes
from hpcswarm.numerics.views import TURN_BITS

TURN = 1 << TURN_BITS
_NO_EDGE = 2**31 - 1


@compiled
def integrate_disagreement(
    angles: Integers, firsts: Integers, changes: Integers, ahead: Lanes, sequences: Integers
) -> Lanes:
    """Per move, the mean over directions of c(n - c), where c of n sequences see one covered.

    Args:
        angles, firsts: The edges. Those of view v are from `firsts[v]` up to `firsts[v + 1]`.
        changes: (rows, MOST_MOVES). At the edges of view v, c grows by rows 2v and 2v + 1 in turn.
        ahead: c at angle 0.
        sequences: n.
    """
    # A sort key is the angle within the sector, above the row.
    row_bits = 6
    while 1 << row_bits < 2 * len(firsts):
        row_bits += 1
    sectors, angle_bits = 1 << row_bits - 2, TURN_BITS - row_bits + 2
    # A last group of sectors takes the edges at a full turn, which change nothing.
    sizes, places = np.zeros(sectors + WIDTH, np.int32), np.empty(sectors + WIDTH, np.uint32)
    for k in range(len(angles)):
        sizes[np.uint64(angles[k] >> angle_bits)] += 1
    height = tallest = 0
    for first in range(0, len(sizes), WIDTH):
        for k in range(WIDTH):
            places[first + k] = height * WIDTH + k
        height, tallest = height + _height(sizes, first), max(tallest, _height(sizes, first))
    keys = empty_rows(height)
    for row in range(height):
        store(keys, row, fill(np.int32(_NO_EDGE)))
    flat = keys.ravel()
    for view in range(len(firsts) - 1):
        row = 2 * view
        for k in range(firsts[view], firsts[view + 1]):
            sector = np.uint64(angles[k] >> angle_bits)
            place = places[sector]
            flat[place] = (angles[k] & (1 << angle_bits) - 1) << row_bits | row
            places[sector], row = place + WIDTH, row ^ 1
    lengths = np.empty((tallest + 1, WIDTH), np.float32)
    return _sweep(keys, sizes[:sectors], row_bits, angle_bits, changes, ahead, sequences, lengths)


@inlined
def _height(sizes: Integers, first: int) -> int:
    """The rows that a group of WIDTH sectors takes up."""
    return int(highest(load(sizes, first)) + BLOCK - 1) // BLOCK * BLOCK


@borrowing
def _sweep(
    keys: Integers,
    sizes: Integers,
    row_bits: int,
    angle_bits: int,
    changes: Integers,
    covered: Lanes,
    sequences: Integers,
    lengths: Array,
) -> Lanes:
    views = load_moves(sequences, 0)
    totals, top = to_float64(views * 0), 0
    for first in range(0, len(sizes), WIDTH):
        height = _height(sizes, first)
        group, top = keys[top : top + height], top + height
        sort_lanes((group,), height)
        previous = fill(np.int32(0))
        for row in range(height):
            key = load(group, row)
            angle = where(key == _NO_EDGE, 1 << angle_bits, key >> row_bits)
            store(lengths, row, to_float32(angle - previous))
            store(group, row, key & (1 << row_bits) - 1)
            previous = angle
        store(lengths, height, to_float32((1 << angle_bits) - previous))
        for k in range(WIDTH):
            # A sector's sum is short enough for float32.
            part = to_float32(covered) * to_float32(views - covered) * lengths[0, k]
            for row in range(sizes[first + k]):
                covered += load_moves(changes, group[row, k])
                part += to_float32(covered) * to_float32(views - covered) * lengths[row + 1, k]
            totals += to_float64(part)
    return totals / TURN
