"""From a tile's arcs to its sensors, in int16, which halves the work of int32.

The arcs contain the true ones, so a sensor that is off here is off. One that is on is in doubt
if the widening of the edges in it could account for that.
"""

import math
from typing import NamedTuple

import numpy as np

from hpcswarm.numerics.arcs import cover
from hpcswarm.numerics.arrays import Integers
from hpcswarm.numerics.compiler import borrowing, compiled, inlined
from hpcswarm.numerics.lanes import (
    WIDTH,
    Lanes,
    all_lanes,
    any_lane,
    bitmask,
    fill,
    lane,
    load,
    maximum,
    minimum,
    store,
    to_int16,
    to_int32,
    trailing_zeros,
    where,
)
from hpcswarm.numerics.network import sort_lanes
from hpcswarm.numerics.views import Views

WORD = 32
"""The sensors in one int32 of a pattern."""

# Errors are added up to this many binary places.
_PLACES = 3


class Gaps(NamedTuple):
    """The coarse angles in which gaps are measured, and working memory.

    Attributes:
        drop, shift: An angle loses its last `drop` bits, and a sensor then spans 2**shift.
        zero: The coarse angle at which sensor 0 begins.
        needed: A sensor is off if gaps take up this much of it.
        doubts: After `read_gaps`, sensor · WIDTH + lane for each sensor in doubt.
    """

    drop: int
    shift: int
    zero: int
    needed: float
    starts: Integers
    ends: Integers
    doubts: Integers
    touching: Integers
    edges: Integers


@compiled
def make_gaps(rows: int, sensors: int, fine_shift: int, threshold: float) -> Gaps:
    """For sensors that span 2**fine_shift in the views, and are on above the threshold."""
    # The angles leave room for two sensors on either side, and a sensor's slack must fit too.
    shift = min(fine_shift, 10)
    while sensors + 4 << shift > 1 << 16:
        shift -= 1
    starts, ends = np.empty((rows, WIDTH), np.int16), np.empty((rows, WIDTH), np.int16)
    zero, needed = (2 << shift) - (1 << 15), (1 - threshold) * (1 << shift)
    doubts, touching = np.empty(2 * rows * WIDTH, np.int32), np.empty(rows, np.int32)
    edges = np.empty(2 * rows, np.int32)
    return Gaps(fine_shift - shift, shift, zero, needed, starts, ends, doubts, touching, edges)


@inlined
def read_gaps(gaps: Gaps, views: Views, rows: int, limit: int, words: Integers) -> int:
    """Write the patterns of unsorted arcs up to the angle `limit`. Returns the number of doubts."""
    starts, ends, drop, zero = gaps.starts, gaps.ends, gaps.drop, gaps.zero
    for row in range(rows):
        # These are the first and the last coarse angle that an arc touches.
        store(starts, row, to_int16(load(views.starts, row) >> drop) + zero)
        store(ends, row, to_int16(load(views.ends, row) - 1 >> drop) + zero)
    sort_lanes((starts, ends), rows)
    store(starts, rows, fill(np.int16((limit >> drop) + zero)))
    widening = to_int16((2 * load(views.errors, 0) << _PLACES >> drop) + 1)
    # Arcs that overlap by less than this may have a gap between them after all.
    overlap = (2 * widening >> _PLACES) + 2
    rows = _drop_overlaps(starts, ends, rows, overlap)
    doubts = _find_runs(gaps, rows, widening, overlap)
    _pack_runs(starts, ends, rows, gaps.zero >> gaps.shift, words)
    return doubts


@inlined
def _drop_overlaps(starts: Integers, ends: Integers, rows: int, overlap: Lanes) -> int:
    """Keep the pairs of an end and the next start that may have a gap between them in any lane."""
    kept = 0
    for row in range(rows):
        end, start = load(ends, row), load(starts, row + 1)
        store(ends, kept, end)
        store(starts, kept, start)
        kept += any_lane(start > end - overlap)
    return kept


@borrowing
def _find_runs(gaps: Gaps, rows: int, widening: Lanes, overlap: Lanes) -> int:
    """Replace each gap by the run of sensors that it switches off, end excluded."""
    starts, ends, shift, needed = gaps.starts, gaps.ends, gaps.shift, math.ceil(gaps.needed)
    span, one, count = 1 << shift, 1 << _PLACES, 0
    # An edge is off by a coarse angle and its widening. Only the widening can cross a border.
    per_edge = one + widening
    least_slack = 2 * widening + math.ceil((needed - gaps.needed) * one)
    # The sensor in which the last gap ended, by how much its gaps exceed what is needed, how much
    # more the widening might hide, and a number that is negative if that leaves it in doubt.
    excess = slack = doubt = fill(np.int16(0))
    sensor = excess + (gaps.zero >> shift) - 2
    for row in range(rows):
        # The gap lies strictly between these two.
        end, start = load(ends, row), load(starts, row)
        edge, start = where(start > end - overlap, per_edge, 0), maximum(start, end)
        first, last = end >> shift, start >> shift
        continues, stays = first == sensor, last == first
        earlier_doubt = where(continues, 0, doubt)
        length = maximum(where(stays, start & span - 1, span) + ~(end & span - 1), 0)
        excess = where(continues, excess, -needed) + length
        slack = where(continues, minimum(slack, span * one), least_slack) + edge
        store(starts, row, first - (excess >> 15))
        doubt = where(stays, 0, excess & ~(excess + (slack >> _PLACES)))
        if any_lane(earlier_doubt | doubt < 0):
            count = _note(gaps, _note(gaps, count, earlier_doubt, sensor), doubt, first)
        excess = where(stays, excess, (start & span - 1) - needed)
        slack = where(stays, slack, least_slack) + edge
        store(ends, row, last + 1 + (excess >> 15))
        sensor, doubt = last, excess & ~(excess + (slack >> _PLACES))
    return _note(gaps, count, doubt, sensor)


@inlined
def _note(gaps: Gaps, count: int, doubt: Lanes, sensors: Lanes) -> int:
    found = bitmask(doubt < 0)
    while found:
        k, found = trailing_zeros(found), found & found - 1
        gaps.doubts[count] = (lane(sensors, k) - (gaps.zero >> gaps.shift)) * WIDTH + k
        count += 1
    return count


@inlined
def bits_from(place: Lanes) -> Lanes:
    """A word with ones from that bit up."""
    return -1 << maximum(place, 0)


@inlined
def _pack_runs(lows: Integers, highs: Integers, rows: int, sensor: int, words: Integers) -> None:
    first_row = 0
    for word in range(len(words)):
        off, row = fill(np.int32(0)), first_row
        while row < rows:
            low, high = load(lows, row), load(highs, row)
            off |= bits_from(to_int32(low) - sensor) & ~bits_from(to_int32(high) - sensor)
            row += 1
            if all_lanes(high < sensor + WORD):
                first_row = row
            elif all_lanes(low > sensor + WORD):
                break
        store(words, word, ~off)
        sensor += WORD


@inlined
def cover_of(gaps: Gaps, views: Views, rows: int, k: int, sensor: int) -> tuple[int, int]:
    """The least and the most that the true arcs of lane k cover of a sensor, in fine angles."""
    starts, ends, widening = views.starts.flat, views.ends.flat, 2 * views.errors[k]
    low, high = sensor << gaps.shift + gaps.drop, sensor + 1 << gaps.shift + gaps.drop
    touching = count = slivers = least = 0
    for place in range(k, rows * WIDTH, WIDTH):
        gaps.touching.flat[touching] = place
        touching += min(ends[place] - low, high - starts[place]) > 0
    for place in gaps.touching[:touching]:
        start, end = max(starts[place] + widening, low), min(ends[place] - widening, high)
        count, slivers = cover(gaps.edges, count, start, end), slivers + (start >= end)
    for edge in range(0, count, 2):
        least += gaps.edges[edge + 1] - gaps.edges[edge]
    return least, least + (count + 2 * slivers) * widening
