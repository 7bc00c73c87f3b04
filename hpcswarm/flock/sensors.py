"""The sensor pattern at each surviving pose, exactly as the reference gives it."""

import numpy as np

from hpcswarm.flock.definitions import sensor_pattern
from hpcswarm.flock.optics import Optics
from hpcswarm.numerics.arcs import MARGIN, within
from hpcswarm.numerics.arrays import Integers
from hpcswarm.numerics.compiler import borrowing, compiled, inlined
from hpcswarm.numerics.exact import exact_view
from hpcswarm.numerics.lanes import (
    WIDTH,
    Lanes,
    all_lanes,
    any_lane,
    fill,
    load,
    maximum,
    minimum,
    store,
    where,
)
from hpcswarm.numerics.looking import look
from hpcswarm.numerics.views import TURN_BITS, UNKNOWN, Bodies, Eyes, Views, make_views, number_seen

_WORD = 32


@compiled
def read_sensors(eyes: Eyes, others: Bodies, optics: Optics) -> Integers:
    """The patterns as bits, shape (tiles, words, WIDTH)."""
    # Angles are scaled so that a sensor spans 2**shift.
    sensors, span, shift = optics.sensors, optics.span, TURN_BITS
    while (sensors << shift) / span > 1 << TURN_BITS:
        shift -= 1
    views = make_views(
        number_seen(others), (sensors << shift) / span, optics.tangent, optics.origin
    )
    patterns = np.empty((len(eyes.sizes), (sensors + _WORD - 1) // _WORD, WIDTH), np.int32)
    doubts = np.empty((len(eyes.sizes), 2, WIDTH), np.int32)
    level = int((optics.threshold + MARGIN) * (1 << shift))
    _estimate(views, eyes, others, shift, level, patterns, doubts)

    for tile in range(len(eyes.sizes)):
        for lane in range(eyes.sizes[tile]):
            first, last = doubts[tile, 0, lane], min(doubts[tile, 1, lane], sensors - 1)
            if first <= last:
                start, end = first * span / sensors, (last + 1) * span / sensors
                arcs = within(exact_view(views, eyes, tile, lane, others, start, end), span, span)
                on = sensor_pattern(arcs, sensors, optics.threshold)
                for sensor in range(first, last + 1):
                    word, bit = divmod(sensor, _WORD)
                    cleared = patterns[tile, word, lane] & ~(1 << bit)
                    patterns[tile, word, lane] = cleared | int(on[sensor]) << bit
    # Behind a narrowed field, `_estimate` carries on with sensors that do not exist.
    _switch_off(patterns, sensors, patterns.shape[1] * _WORD)
    _switch_off(patterns, optics.first_blind, optics.end_blind)
    return patterns


@borrowing
def _switch_off(patterns: Integers, first: int, end: int) -> None:
    zero = fill(np.int32(0))
    for word in range(first // _WORD, (end + _WORD - 1) // _WORD):
        kept = ~_bits_from(zero + (first - word * _WORD)) | _bits_from(zero + (end - word * _WORD))
        for tile in range(len(patterns)):
            store(patterns[tile], word, load(patterns[tile], word) & kept)


@borrowing
def _estimate(
    views: Views,
    eyes: Eyes,
    others: Bodies,
    shift: int,
    level: int,
    patterns: Integers,
    doubts: Integers,
) -> None:
    """Write the patterns that float32 gives, and the range of sensors that it leaves in doubt."""
    for tile in range(len(eyes.sizes)):
        rows = look(views, eyes, tile, others, 0, True)
        _find_runs(views, rows, shift, level, doubts[tile])
        _pack_runs(views, rows, patterns[tile])


@inlined
def _find_runs(views: Views, rows: int, shift: int, level: int, doubts: Integers) -> None:
    """Replace each arc by the run of sensors that it switches on, end excluded.

    The arcs contain the true ones, so a sensor that is off here is off. One that is on is in
    doubt if the widening of its arcs could account for that.
    """
    starts, ends, errors = views.starts, views.ends, load(views.errors, 0)
    zero, span = fill(np.int32(0)), 1 << shift
    per_arc = 4 * errors + 1
    hopeless = (errors == UNKNOWN) | (level + 2 * per_arc >= span)
    store(doubts, 0, where(hopeless, zero, views.turn))
    store(doubts, 1, where(hopeless, views.turn, zero - 1))
    # The sensor in which the last arc ended, by how much its cover exceeds the level, and how
    # much of that the widening might explain. One arc's worth is for the sensor's borders.
    sensor, excess, slack, end = zero - 1, zero, zero, zero
    for row in range(rows):
        start, end = maximum(load(starts, row), end), load(ends, row)
        first, last = start >> shift, end >> shift
        continues, stays = first == sensor, last == first
        # A doubt is negative exactly where 0 <= excess < slack in a sensor that is finished.
        earlier_doubt = where(continues, 0, ~excess & excess - slack)
        excess = where(continues, excess, ~level) + minimum(end, (start | span - 1) + 1) - start
        slack = where(continues, slack, per_arc) + per_arc
        store(starts, row, first - (excess >> 31))
        doubt = where(stays, 0, ~excess & excess - slack)
        if any_lane(earlier_doubt | doubt < 0):
            _note_doubts(doubts, earlier_doubt, sensor)
            _note_doubts(doubts, doubt, first)
        excess = where(stays, excess, (end & span - 1) + ~level)
        slack = where(stays, slack, 2 * per_arc)
        store(ends, row, last + 1 + (excess >> 31))
        sensor = last
    _note_doubts(doubts, ~excess & excess - slack, sensor)


@inlined
def _note_doubts(doubts: Integers, doubt: Lanes, sensor: Lanes) -> None:
    first, last = load(doubts, 0), load(doubts, 1)
    store(doubts, 0, where(doubt < 0, minimum(first, sensor), first))
    store(doubts, 1, where(doubt < 0, maximum(last, sensor), last))


@inlined
def _bits_from(place: Lanes) -> Lanes:
    """A word with ones from that bit up."""
    return -1 << maximum(place, 0)


@inlined
def _pack_runs(views: Views, rows: int, words: Integers) -> None:
    first_row = 0
    for word in range(len(words)):
        bits, row = fill(np.int32(0)), first_row
        while row < rows:
            low, high = load(views.starts, row) - word * _WORD, load(views.ends, row) - word * _WORD
            bits |= _bits_from(low) & ~_bits_from(high)
            row += 1
            if all_lanes(high < _WORD):
                first_row = row
            elif all_lanes(low > _WORD):
                break
        store(words, word, bits)
