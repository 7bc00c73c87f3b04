"""Sort every lane of a stack of rows at once, with no branch that depends on the data."""

import itertools
from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from hpcswarm.numerics.arrays import Integers
from hpcswarm.numerics.compiler import borrowing, vector_bits
from hpcswarm.numerics.lanes import WIDTH, load, store

_utils: Any = cgutils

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
    """Make `apply(stacks, blocks)`, which runs a network over those blocks of each stack."""
    exchanges = list(network)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        # Otherwise, a spilled register may straddle two cache lines.
        builder.function.attributes.alignstack = 64
        # One hardware register per row at a time, or the two blocks would not fit.
        bits = signature.args[0].dtype.dtype.bitwidth
        width = min(WIDTH, max(vector_bits(), 256) // bits)
        vector, parts = ir.VectorType(ir.IntType(bits), width), WIDTH // width
        stacks, blocks = (_utils.unpack_tuple(builder, value) for value in values)
        for rows, part in itertools.product(stacks, range(parts)):
            array = context.make_array(signature.args[0].dtype)(context, builder, rows)
            data = builder.bitcast(array.data, vector.as_pointer())
            firsts = [builder.gep(data, [builder.mul(b, b.type(BLOCK * parts))]) for b in blocks]
            places = [
                builder.gep(first, [ir.IntType(64)(row * parts + part)])
                for first in firsts
                for row in range(BLOCK)
            ]
            held = [builder.load(place, align=2) for place in places]
            for low, high in exchanges:
                a, b = held[low], held[high]
                ordered = builder.icmp_signed("<", a, b)
                held[low], held[high] = builder.select(ordered, a, b), builder.select(ordered, b, a)
            for value, place in zip(held, places, strict=True):
                builder.store(value, place, align=2)

    intrinsic: Any = extending.intrinsic
    return intrinsic(lambda _, stacks, blocks: (types.none(stacks, blocks), emit))


_sort_block = _in_registers(_sorting(list(range(BLOCK))))
_merge_blocks = _in_registers(_merging(list(range(2 * BLOCK))))


@borrowing
def sort_lanes(stacks: tuple[Integers, ...], count: int) -> None:
    """Sort each column of each stack's first `count` rows. The rest of their block is spoilt.

    This is Batcher's merge exchange (Knuth's algorithm 5.2.2M), with blocks for elements.
    """
    blocks = (count + BLOCK - 1) // BLOCK
    for rows in stacks:
        for row in range(count, blocks * BLOCK):
            store(rows, row, load(rows, 0) & 0 | np.iinfo(rows.dtype).max)
    for block in range(blocks):
        _sort_block(stacks, (block,))
    half = 1
    while 2 * half < blocks:
        half *= 2
    bit = half
    while bit:
        stride, wanted, reach = bit, 0, half
        while stride:
            low = wanted
            while low + stride < blocks:
                _merge_blocks(stacks, (low, low + stride))
                low += 1 + ((low + 1) & bit ^ wanted)
            stride, wanted, reach = reach - bit, bit, reach // 2
        bit //= 2
