"""The sensor pattern at each surviving pose, exactly as the reference gives it.

Arcs in int16 settle nearly every sensor, those in int32 nearly all of the rest, and the reference
decides what remains.
"""

import numpy as np

from hpcswarm.flock.definitions import sensor_pattern
from hpcswarm.flock.gaps import WORD, Gaps, bits_from, cover_of, make_gaps, read_gaps
from hpcswarm.flock.optics import Optics
from hpcswarm.numerics.arcs import MARGIN, within
from hpcswarm.numerics.arrays import Integers
from hpcswarm.numerics.compiler import borrowing, compiled
from hpcswarm.numerics.exact import exact_view
from hpcswarm.numerics.lanes import WIDTH, all_lanes, fill, load, store, where
from hpcswarm.numerics.looking import cast_arcs, cut_off
from hpcswarm.numerics.rough import roughened
from hpcswarm.numerics.views import TURN_BITS, UNKNOWN, Bodies, Eyes, Views, make_views, number_seen


@compiled
def read_sensors(eyes: Eyes, others: Bodies, optics: Optics) -> Integers:
    """The patterns as bits, shape (tiles, words, WIDTH)."""
    # Angles are scaled so that a sensor spans 2**shift.
    sensors, span, shift = optics.sensors, optics.span, TURN_BITS
    while (sensors << shift) / span > 1 << TURN_BITS:
        shift -= 1
    circle = (sensors << shift) / span
    views = make_views(number_seen(others), circle, optics.tangent, optics.origin)
    patterns = np.empty((len(eyes.sizes), (sensors + WORD - 1) // WORD, WIDTH), np.int32)
    doubts = np.empty((len(eyes.sizes), 2, WIDTH), np.int32)
    gaps = make_gaps(len(views.starts), sensors, shift, optics.threshold + MARGIN)
    _estimate(views, gaps, eyes, roughened(others), optics, patterns, doubts)

    for tile in range(len(eyes.sizes)):
        if all_lanes(load(doubts[tile], 1) < 0):
            continue
        for lane in range(eyes.sizes[tile]):
            first, last = doubts[tile, 0, lane], min(doubts[tile, 1, lane], sensors - 1)
            if first <= last:
                start, end = first * span / sensors, (last + 1) * span / sensors
                arcs = within(exact_view(views, eyes, tile, lane, others, start, end), span, span)
                on = sensor_pattern(arcs, sensors, optics.threshold)
                for sensor in range(first, last + 1):
                    word, bit = divmod(sensor, WORD)
                    cleared = patterns[tile, word, lane] & ~(1 << bit)
                    patterns[tile, word, lane] = cleared | int(on[sensor]) << bit
    # Behind a narrowed field, `_estimate` carries on with sensors that do not exist.
    _switch_off(patterns, sensors, patterns.shape[1] * WORD)
    _switch_off(patterns, optics.first_blind, optics.end_blind)
    return patterns


@borrowing
def _switch_off(patterns: Integers, first: int, end: int) -> None:
    zero = fill(np.int32(0))
    for word in range(first // WORD, (end + WORD - 1) // WORD):
        kept = ~bits_from(zero + (first - word * WORD)) | bits_from(zero + (end - word * WORD))
        for tile in range(len(patterns)):
            store(patterns[tile], word, load(patterns[tile], word) & kept)


@borrowing
def _estimate(
    views: Views,
    gaps: Gaps,
    eyes: Eyes,
    others: Bodies,
    optics: Optics,
    patterns: Integers,
    doubts: Integers,
) -> None:
    """Write the patterns that float32 gives, and the range of sensors that it leaves in doubt."""
    shift, zero = gaps.shift + gaps.drop, fill(np.int32(0))
    level, limit = (optics.threshold + MARGIN) * (1 << shift), optics.sensors + 1 << shift
    for tile in range(len(eyes.sizes)):
        rows = cast_arcs(views, eyes, tile, others, 0, True)
        if limit < views.turn:
            cut_off(views, rows, limit)
        errors = load(views.errors, 0)
        hopeless = (errors == UNKNOWN) | (4 * errors + 2 >= (1 << shift) - level)
        store(doubts[tile], 0, where(hopeless, zero, views.turn))
        store(doubts[tile], 1, where(hopeless, views.turn, zero - 1))
        for k in range(read_gaps(gaps, views, rows, min(limit, views.turn), patterns[tile])):
            sensor, lane = gaps.doubts[k] // WIDTH, gaps.doubts[k] % WIDTH
            if 0 <= sensor < optics.sensors:
                least, most = cover_of(gaps, views, rows, lane, sensor)
                patterns[tile, sensor // WORD, lane] &= ~(int(most <= level) << sensor % WORD)
                if least <= level < most:
                    doubts[tile, 0, lane] = min(doubts[tile, 0, lane], sensor)
                    doubts[tile, 1, lane] = max(doubts[tile, 1, lane], sensor)
