"""Counting over bitmaps: the ones in a word, and how many bitmaps have each bit set."""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import extending, types

from hpcswarm.numerics.arrays import Flags, Integers
from hpcswarm.numerics.compiler import borrowing, compiled, inlined
from hpcswarm.numerics.lanes import WIDTH, Lanes, LanesType, fill, load, store

WORD = 32

_numba: Any = extending


def _load_bytes(_: Any, array: Any, row: Any) -> Any:
    """The eight bytes of a uint64, as lanes of int32."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        rows = builder.bitcast(data, ir.VectorType(ir.IntType(8), 8).as_pointer())
        return builder.zext(
            builder.load(builder.gep(rows, [values[1]]), align=1), ir.VectorType(ir.IntType(32), 8)
        )

    return LanesType(types.int32, 8)(array, types.intp), emit


load_bytes = _numba.intrinsic(_load_bytes)


@inlined
def ones_in(words: Lanes) -> Lanes:
    """How many bits are set in each lane."""
    pairs = words - (words >> 1 & 0x55555555)
    fours = (pairs & 0x33333333) + (pairs >> 2 & 0x33333333)
    return (fours + (fours >> 4) & 0x0F0F0F0F) * 0x01010101 >> 24


class Tally(NamedTuple):
    """Several counts of bitmaps, in which each binary digit is itself a bitmap.

    A digit lets one bitmap wait for a second and then adds both, which carries half as often.

    Attributes:
        digits, waiting: (counts, digits, words).
        is_waiting: (counts, digits).
        carry: (words,).
    """

    digits: Integers
    waiting: Integers
    is_waiting: Flags
    carry: Integers


@compiled
def make_tally(most: Integers, words: int) -> Tally:
    """Zeros, for counts that reach at most these values. `words` is a multiple of WIDTH."""
    digits = 1
    for count in most:
        while count >> digits:
            digits += 1
    shape = len(most), digits, words
    is_waiting, carry = np.zeros(shape[:2], np.bool_), np.empty(words, np.int32)
    return Tally(np.zeros(shape, np.int32), np.empty(shape, np.int32), is_waiting, carry)


@inlined
def add_bitmap(tally: Tally, count: int, bitmap: Integers, times: int) -> None:
    """Add a bitmap to one count, so many times."""
    digit = 0
    while times >> digit:
        if times >> digit & 1:
            _add(tally, count, digit, bitmap)
        digit += 1


@borrowing
def _add(tally: Tally, count: int, digit: int, bitmap: Integers) -> None:
    while tally.is_waiting[count, digit]:
        tally.is_waiting[count, digit] = False
        sums, waiting = tally.digits[count, digit], tally.waiting[count, digit]
        for place in range(0, len(bitmap), WIDTH):
            a, b, c = load(sums, place), load(waiting, place), load(bitmap, place)
            store(sums, place, a ^ b ^ c)
            store(tally.carry, place, a & b | (a ^ b) & c)
        digit, bitmap = digit + 1, tally.carry
        if digit == tally.digits.shape[1]:
            return
    tally.is_waiting[count, digit] = True
    for place in range(0, len(bitmap), WIDTH):
        store(tally.waiting[count, digit], place, load(bitmap, place))


@borrowing
def settle(tally: Tally, count: int) -> None:
    """Add the bitmaps that still wait."""
    for digit in range(tally.digits.shape[1]):
        if tally.is_waiting[count, digit]:
            for place in range(0, len(tally.carry), WIDTH):
                store(tally.carry, place, fill(np.int32(0)))
            _add(tally, count, digit, tally.carry)


@inlined
def counts_at(tally: Tally, count: int, place: int, bit: int) -> Lanes:
    """A settled count, at one bit of each of the words from `place` on."""
    total = fill(np.int32(0))
    for digit in range(tally.digits.shape[1] - 1, -1, -1):
        total += total + (load(tally.digits[count, digit], place) >> bit & 1)
    return total
