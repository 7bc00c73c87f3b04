"""What a tile of eyes sees of all the bodies.

Each lane comes with a bound on its rounding, so that callers can redo with `exact.exact_view`
whatever the rounding might decide.

Most of the speed comes from taking the discs in order of their bearing from the tile's centre.
Arcs that follow each other then mostly overlap in every lane, and are joined before the sort.
The discs fall into three tiers, each with its own arithmetic: distant, far and near.
"""

import math
from typing import Any

import numpy as np

from hpcswarm.numerics import rough
from hpcswarm.numerics.compiler import borrowing, inlined
from hpcswarm.numerics.lanes import (
    WIDTH,
    Lanes,
    all_lanes,
    fill,
    floor,
    highest,
    load,
    lowest,
    maximum,
    minimum,
    sqrt,
    store,
    to_float32,
    to_int32,
    where,
)
from hpcswarm.numerics.network import sort_lanes
from hpcswarm.numerics.views import (
    NEAR_BIT,
    UNKNOWN,
    Bodies,
    Eyes,
    Views,
    cast_fixed,
    far_arc,
    locate_far,
    near_arc,
    scale_of,
)

# An edge is wrong by at most _ERROR + _PARALLAX_ERROR · (reach + blur) / distance, in radians.
# The first term is the rounding of the angles. The second is that of the offsets, which grows
# with the eye's reach from the tile's centre.
_ERROR, _PARALLAX_ERROR = 8e-7, 2.4e-7
_WORST_ERROR = 5e-5
_JOIN_ERROR = _WORST_ERROR + rough.DISTANT_ERROR
# With fewer discs, the series does not repay its cost.
_MANY = 100
_PLACES = np.arange(WIDTH, dtype=np.int32)


@borrowing
def look(views: Views, eyes: Eyes, tile: int, discs: Bodies, own_discs: int, widen: bool) -> int:
    """Like `cast_arcs`, and then sort the starts and the ends."""
    rows = cast_arcs(views, eyes, tile, discs, own_discs, widen)
    sort_lanes((views.starts, views.ends), rows)
    return rows


@inlined
def cast_arcs(
    views: Views, eyes: Eyes, tile: int, discs: Bodies, own_discs: int, widen: bool
) -> int:
    """Fill `views` with what a tile sees, and return the number of its rows in use.

    Args:
        views: From `make_views`.
        eyes, tile: Tiles must be taken in order, from 0.
        discs: What there is to see.
        own_discs: 1 if each eye sits at the centre of a disc that it must ignore, or else 0.
        widen: Whether to widen arcs by the lane's error, so that they contain the true arcs.
    """
    column = tile % WIDTH
    if column == 0:
        _order_discs(views, eyes, tile, discs)
    centre_x, centre_y = views.centres[0, column], views.centres[1, column]
    scene, scale = eyes.scenes[tile], scale_of(discs)
    x, y = discs.x[scene], discs.y[scene]
    for k in range(0, discs.number, WIDTH):
        store(views.offsets_x, k, to_float32(load(x, k) - centre_x))
        store(views.offsets_y, k, to_float32(load(y, k) - centre_y))
    eye_x = to_float32(load(eyes.x, tile) - centre_x)
    eye_y = to_float32(load(eyes.y, tile) - centre_y)

    rows, first_far, first_near = 0, views.tiers[0, column], views.tiers[1, column]
    eye = eye_x, eye_y
    if scale.rough and first_far:
        series = rough.expanded(discs, views)
        rows = _cast_far_arcs(series, views, scene, column, eye, 0, first_far, rows)
    if first_near > first_far:
        rows = _cast_far_arcs(discs, views, scene, column, eye, first_far, first_near, rows)
    nearest, coincident = fill(np.float32((scale.far / scale.extent) ** 2)), fill(np.int32(0))
    for k in range(first_near, discs.number):
        disc = views.keys[k, column] & views.index_mask
        dx, dy = views.offsets_x[disc] - eye_x, views.offsets_y[disc] - eye_y
        at_eye = (dx == 0) & (dy == 0)
        start, end, leg_squared = near_arc(discs, views, scene, disc, dx, dy)
        store(views.starts, rows, where(at_eye, 0, start))
        store(views.ends, rows, where(at_eye, 0, end))
        nearest = where(at_eye, nearest, minimum(nearest, abs(leg_squared)))
        coincident = where(at_eye, coincident + 1, coincident)
        rows += 1
    rows = cast_fixed(discs, views, rows, load(eyes.x, tile), load(eyes.y, tile))

    reach = sqrt(eye_x * eye_x + eye_y * eye_y)
    radians = _ERROR + _PARALLAX_ERROR * (reach + scale.blur) / sqrt(nearest)
    roughness = rough.DISTANT_ERROR if first_far else rough.FAR_ERROR
    bounded = minimum(radians, _WORST_ERROR) + scale.rough * roughness
    errors = to_int32(bounded * (views.turn / math.tau)) + views.rounding
    resolved = (radians < _WORST_ERROR) & (coincident == own_discs)
    store(views.errors, 0, where(resolved, errors, UNKNOWN))

    turns = load(eyes.headings, tile) / math.tau + views.origin
    heading = to_int32((turns - floor(turns)) * views.turn)
    return _cut_at_heading(views, rows, heading, errors * int(widen))


@borrowing
def _order_discs(views: Views, eyes: Eyes, first: int, discs: Bodies) -> None:
    """For the next WIDTH tiles, one to a lane, sort the discs into tiers, and those by bearing."""
    scale, keys, unsorted = scale_of(discs), views.keys.flat, views.starts.flat
    has_series = scale.rough and discs.number >= _MANY
    for column in range(min(WIDTH, len(eyes.scenes) - first)):
        x, y = load(eyes.x, first + column), load(eyes.y, first + column)
        centre_x, centre_y = (lowest(x) + highest(x)) / 2, (lowest(y) + highest(y)) / 2
        views.centres[0, column], views.centres[1, column] = centre_x, centre_y
        x, y = x - centre_x, y - centre_y
        reach, scene = math.sqrt(highest(x * x + y * y)), eyes.scenes[first + column]
        far = (reach + max(reach, scale.far)) ** 2
        distant = rough.distant_from(reach) ** 2 if has_series else math.inf
        for k in range(0, discs.number, WIDTH):
            dx = to_float32(load(discs.x[scene], k) - centre_x)
            dy = to_float32(load(discs.y[scene], k) - centre_y)
            rank = (1 - dx / (abs(dx) + abs(dy) + 1e-30)) * (NEAR_BIT / 4)
            # Without the 2, LLVM would compare in float64.
            key = minimum(to_int32(where(dy * 2 < 0, -rank, rank)) + NEAR_BIT // 2, NEAR_BIT - 1)
            key = where(dx * dx + dy * dy > far, key & ~views.index_mask, NEAR_BIT)
            key = where(dx * dx + dy * dy > distant, key - 2 * NEAR_BIT, key)
            store(views.starts, k // WIDTH, key | load(_PLACES, 0) + k)
        for k in range(discs.number):
            keys[k * WIDTH + column] = unsorted[k]
    first_far = first_near = fill(np.int32(0))
    for k in range(discs.number):
        first_far -= load(views.keys, k) >> 31
        first_near += where(load(views.keys, k) < NEAR_BIT, fill(np.int32(1)), 0)
    store(views.tiers, 0, first_far)
    store(views.tiers, 1, first_near)
    sort_lanes((views.keys,), discs.number)


@inlined
def _cast_far_arcs(
    discs: Bodies,
    views: Views,
    scene: int,
    column: int,
    eye: tuple[Lanes, Lanes],
    first: int,
    end: int,
    row: int,
) -> int:
    """Write a tier's arcs from `row` on, and return the next free row.

    Each lane joins an arc to the run before it if they overlap beyond doubt. If any lane cannot,
    all runs are written out, which in the other lanes only repeats a part of what is to come.
    """
    keys, margin = views.keys.flat, int(2 * _JOIN_ERROR / math.tau * views.turn)

    def locate(place: int) -> Any:
        key: Any = keys[min(place, end - 1) * WIDTH + column]
        return locate_far(discs, views, scene, key, *eye)

    start, stop = run_start, run_stop = far_arc(discs, views, *locate(first))
    located = locate(first + 1)
    # Three discs are in flight, each at its own stage, to hide the stages' latencies.
    for place in range(first, end):
        joins = minimum(run_stop - start, stop - run_start) > margin
        store(views.starts, row, run_start)
        store(views.ends, row, run_stop)
        row += not all_lanes(joins)
        run_start = where(joins, minimum(run_start, start), start)
        run_stop = where(joins, maximum(run_stop, stop), stop)
        start, stop = far_arc(discs, views, *located)
        located = locate(place + 2)
    store(views.starts, row, run_start)
    store(views.ends, row, run_stop)
    return row + 1


@inlined
def _cut_at_heading(views: Views, rows: int, heading: Lanes, widening: Lanes) -> int:
    """Measure arcs from the heading, and move the parts that pass it to one more row."""
    starts, ends, turn = views.starts, views.ends, views.turn
    # Then no arc starts a whole turn after the heading, or two before it.
    heading = where(heading < turn // 4 * 3, heading, heading - turn)
    farthest = fill(np.int32(turn))
    for row in range(rows):
        start = load(starts, row) - (heading + widening)
        length = load(ends, row) - (heading - widening) - start
        start += start >> 31 & turn
        start += start >> 31 & turn
        farthest = maximum(farthest, start + length)
        store(starts, row, start)
        store(ends, row, minimum(start + length, turn))
    store(starts, rows, fill(np.int32(0)))
    store(ends, rows, minimum(farthest - turn, turn))
    return rows + 1


@borrowing
def cut_off(views: Views, rows: int, limit: int) -> None:
    """Move the edges beyond an angle to that angle."""
    for row in range(rows):
        store(views.starts, row, minimum(load(views.starts, row), limit))
        store(views.ends, row, minimum(load(views.ends, row), limit))
