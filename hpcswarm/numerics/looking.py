"""What a tile of eyes sees of all the bodies.

Each lane comes with a bound on its rounding, so that callers can redo with `exact.exact_view`
whatever the rounding might decide.

Most of the speed comes from taking the discs in order of their bearing from the tile's centre.
Arcs that follow each other then mostly overlap in every lane, and are joined before the sort.
"""

import math

import numpy as np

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


@borrowing
def look(views: Views, eyes: Eyes, tile: int, discs: Bodies, own_discs: int, widen: bool) -> int:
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

    rows = _cast_far_arcs(discs, views, scene, column, eye_x, eye_y)
    nearest, coincident = fill(np.float32((scale.far / scale.extent) ** 2)), fill(np.int32(0))
    for k in range(views.far_counts[column], discs.number):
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
    errors = to_int32(minimum(radians, _WORST_ERROR) * (views.turn / math.tau)) + views.rounding
    resolved = (radians < _WORST_ERROR) & (coincident == own_discs)
    store(views.errors, 0, where(resolved, errors, UNKNOWN))

    turns = load(eyes.headings, tile) / math.tau + views.origin
    heading = to_int32((turns - floor(turns)) * views.turn)
    rows = _cut_at_heading(views, rows, heading, errors * int(widen))
    sort_lanes(views.starts, rows)
    sort_lanes(views.ends, rows)
    return rows


@borrowing
def _order_discs(views: Views, eyes: Eyes, first: int, discs: Bodies) -> None:
    """For the next WIDTH tiles, one to a lane, sort the far discs by bearing and the near last."""
    last = min(first + WIDTH, len(eyes.scenes)) - 1
    for column in range(WIDTH):
        tile = min(first + column, last)
        x, y = load(eyes.x, tile), load(eyes.y, tile)
        centre_x, centre_y = (lowest(x) + highest(x)) / 2, (lowest(y) + highest(y)) / 2
        x, y = x - centre_x, y - centre_y
        reach = math.sqrt(highest(x * x + y * y))
        views.centres[0, column], views.centres[1, column] = centre_x, centre_y
        views.centres[2, column] = (reach + max(reach, scale_of(discs).far)) ** 2
        views.centres[3, column] = eyes.scenes[tile]
    centres_x, centres_y = load(views.centres, 0), load(views.centres, 1)
    far_squared, scenes = to_float32(load(views.centres, 2)), load(views.centres, 3)
    far_counts = fill(np.int32(0))
    for scene in range(eyes.scenes[first], eyes.scenes[last] + 1):
        x, y, here = discs.x[scene], discs.y[scene], to_int32(scenes) == scene
        for k in range(discs.number):
            dx, dy = to_float32(x[k] - centres_x), to_float32(y[k] - centres_y)
            rank = (1 - dx / (abs(dx) + abs(dy) + 1e-30)) * (NEAR_BIT / 4)
            key = minimum(to_int32(where(dy < 0, -rank, rank)) + NEAR_BIT // 2, NEAR_BIT - 1)
            key = where(dx * dx + dy * dy > far_squared, key & ~views.index_mask, NEAR_BIT) | k
            far_counts += where(here, 1 - (key >> 30), 0)
            store(views.keys, k, where(here, key, load(views.keys, k)))
    store(views.far_counts, 0, far_counts)
    sort_lanes(views.keys, discs.number)


@inlined
def _cast_far_arcs(
    discs: Bodies, views: Views, scene: int, column: int, eye_x: Lanes, eye_y: Lanes
) -> int:
    """Write the far discs' arcs, joining those that overlap beyond doubt in every lane."""
    keys, last = views.keys, views.far_counts[column] - 1
    if last < 0:
        return 0
    margin = int(2 * _WORST_ERROR / math.tau * views.turn)
    located = locate_far(discs, views, scene, keys[0, column], eye_x, eye_y)
    row, (run_start, run_end) = 0, far_arc(discs, views, *located)
    start, end = run_start, run_end
    located = locate_far(discs, views, scene, keys[min(1, last), column], eye_x, eye_y)
    # Three discs are in flight, each at its own stage, to hide the stages' latencies.
    for k in range(2, last + 3):
        apart = not all_lanes(minimum(run_end - start, end - run_start) > margin)
        store(views.starts, row, run_start)
        store(views.ends, row, run_end)
        row += apart
        # Arithmetic, because a branch here would be mispredicted.
        forget = np.int32(apart) << 30
        run_start, run_end = minimum(run_start + forget, start), maximum(run_end - forget, end)
        start, end = far_arc(discs, views, *located)
        located = locate_far(
            discs, views, scene, keys[np.uint64(min(k, last)), column], eye_x, eye_y
        )
    store(views.starts, row, run_start)
    store(views.ends, row, run_end)
    return row + 1


@inlined
def _cut_at_heading(views: Views, rows: int, heading: Lanes, widening: Lanes) -> int:
    """Measure arcs from the heading, and move the parts that pass it to one more row."""
    starts, ends, turn = views.starts, views.ends, views.turn
    overhang = fill(np.int32(0))
    for row in range(rows):
        start, end = (
            load(starts, row) - (heading + widening),
            load(ends, row) - (heading - widening),
        )
        shift = (start >> 31 & turn) + (start + turn >> 31 & turn) + (start + 2 * turn >> 31 & turn)
        overhang = maximum(overhang, end + shift - turn)
        store(starts, row, start + shift)
        store(ends, row, minimum(end + shift, turn))
    store(starts, rows, fill(np.int32(0)))
    store(ends, rows, minimum(overhang, turn))
    return rows + 1
