"""Sort every lane of a stack of rows at once, with no branch that depends on the data."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types

from hpcswarm.numerics.arrays import Integers
from hpcswarm.numerics.compiler import borrowing, vector_bits
from hpcswarm.numerics.lanes import WIDTH, fill, store

BLOCK = 8
"""Rows are sorted in blocks of this many: two blocks fit in the registers."""


def _merging(rows: list[int]) -> Iterator[tuple[int, int]]:
    """Batcher's odd-even network, which merges the two sorted halves of `rows`."""
    if len(rows) == 2:
        yield rows[0], rows[1]
    else:
        yield from _merging(rows[::2])
        yield from _merging(rows[1::2])
        yield from zip(rows[1:-1:2], rows[2::2], strict=True)


def _sorting(rows: list[int]) -> Iterator[tuple[int, int]]:
    if len(rows) > 1:
        yield from _sorting(rows[: len(rows) // 2])
        yield from _sorting(rows[len(rows) // 2 :])
        yield from _merging(rows)


def _in_registers(network: Iterator[tuple[int, int]]) -> Any:
    """Make `apply(rows, blocks)`, which runs a network over a tuple of blocks of rows."""
    exchanges = list(network)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.function.attributes.alignstack = 64
        # One hardware register per row at a time, or the two blocks would not fit.
        width = WIDTH if vector_bits() == 512 else WIDTH // 2
        vector = ir.VectorType(ir.IntType(32), width)
        array = context.make_array(signature.args[0])(context, builder, values[0])
        data, parts = builder.bitcast(array.data, vector.as_pointer()), WIDTH // width
        blocks = [builder.extract_value(values[1], k) for k in range(signature.args[1].count)]
        firsts = [builder.gep(data, [builder.mul(b, b.type(BLOCK * parts))]) for b in blocks]
        for part in range(parts):
            places = [
                builder.gep(first, [ir.IntType(64)(row * parts + part)])
                for first in firsts
                for row in range(BLOCK)
            ]
            held = [builder.load(place, align=4) for place in places]
            for low, high in exchanges:
                a, b = held[low], held[high]
                ordered = builder.icmp_signed("<", a, b)
                held[low], held[high] = builder.select(ordered, a, b), builder.select(ordered, b, a)
            for value, place in zip(held, places, strict=True):
                builder.store(value, place, align=4)

    intrinsic: Any = extending.intrinsic
    return intrinsic(lambda _, rows, blocks: (types.none(rows, blocks), emit))


_sort_block = _in_registers(_sorting(list(range(BLOCK))))
_merge_blocks = _in_registers(_merging(list(range(2 * BLOCK))))


@borrowing
def sort_lanes(rows: Integers, count: int) -> None:
    """Sort each column of the first `count` rows of int32. The rest of their block is spoilt.

    This is Batcher's merge sort once more, with blocks for elements.
    """
    blocks = (count + BLOCK - 1) // BLOCK
    for row in range(count, blocks * BLOCK):
        store(rows, row, fill(np.int32(2**31 - 1)))
    for block in range(blocks):
        _sort_block(rows, (block,))
    run = 1
    while run < blocks:
        stride = run
        while stride:
            for group in range(stride & (run - 1), blocks - stride, 2 * stride):
                for low in range(group, min(group + stride, blocks - stride)):
                    if low ^ (low + stride) < 2 * run:
                        _merge_blocks(rows, (low, low + stride))
            stride //= 2
        run *= 2
