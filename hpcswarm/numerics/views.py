"""What a tile of sixteen nearby eyes sees of discs of radius 1, one eye to a lane.

Offsets are float32 and angles are fixed-point integers. Each lane comes with a bound on its
rounding, so that callers can redo with `arcs.covered_arcs` whatever the rounding might decide.

Most of the speed comes from taking the discs in order of their bearing from the tile's centre.
Arcs that follow each other then mostly overlap in every lane, and are joined before the sort.

Another kind of body gives its own versions of the `generic` functions, as `ellipses` does.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from hpcswarm.numerics.arrays import Array, Complexes, Floats, Integers
from hpcswarm.numerics.compiler import borrowing, compiled, inlined
from hpcswarm.numerics.generic import generic
from hpcswarm.numerics.lanes import (
    WIDTH,
    Lanes,
    all_lanes,
    empty_rows,
    fill,
    floor,
    fma,
    highest,
    load,
    lowest,
    maximum,
    minimum,
    padded,
    sqrt,
    store,
    to_float32,
    to_int32,
    where,
)
from hpcswarm.numerics.network import sort_lanes

TURN_BITS = 29
"""A full turn is at most 2**29, which leaves an int32 room for arcs that run past it."""

UNKNOWN = -1
"""The error of a lane that float32 cannot resolve: its eye almost touches a disc."""

# Minimax polynomials for f(t)/t in t², each good to 5e-8 rad on its interval.
ATAN = (  # [0, 1]
    *(-0.00405456205, 0.0218629397, -0.0559123013, 0.0964219552),
    *(-0.139086289, 0.199465655, -0.333298608, 0.999999336),
)
ASIN = (0.0585045233, 0.0353326288, 0.0762615156, 0.166598558, 1.00000102)  # [0, 0.535]
SMALL_ATAN = (0.193248588, -0.333240528, 0.99999968)  # [0, 1 / FAR]
SMALL_ASIN = (0.0772257045, 0.166635469, 1.00000011)  # [0, 1 / FAR]
FAR = 6.0

# An edge is wrong by at most _ERROR + _PARALLAX_ERROR · (reach + blur) / distance, in radians.
# The first term is the rounding of the angles. The second is that of the offsets, which grows
# with the eye's reach from the tile's centre.
_ERROR, _PARALLAX_ERROR = 8e-7, 2.4e-7
_WORST_ERROR = 5e-5

# A disc's sort key holds, from the top: whether it is near, its bearing's rank, and its index.
# The rank runs evenly round the square |x| + |y| = 1, and its leading bits name a compass point.
_NEAR, _COMPASS_BITS = 1 << 30, 7
_ranks = np.arange(0.5, 1 << _COMPASS_BITS) / (1 << _COMPASS_BITS) * 2 - 1
_across, _up = 1 - 2 * abs(_ranks), np.sign(_ranks) * (1 - abs(1 - 2 * abs(_ranks)))
_COMPASS_X = (_across / np.sqrt(_across**2 + _up**2)).astype(np.float32)
_COMPASS_Y = (_up / np.sqrt(_across**2 + _up**2)).astype(np.float32)
_COMPASS_TURNS = np.array(
    [round(math.atan2(y, x) / math.tau, 10) for x, y in zip(_COMPASS_X, _COMPASS_Y, strict=True)]
)


class Eyes(NamedTuple):
    """Tiles of eyes. The closer a tile's eyes are, the faster and more exact its views.

    Attributes:
        x, y, headings: (tiles, WIDTH), in radii and radians. A short tile repeats its last eye.
        scenes: (tiles,), ascending. The arrangement of the discs that each tile looks at.
        sizes: (tiles,). Each tile's number of eyes.
    """

    x: Floats
    y: Floats
    headings: Floats
    scenes: Integers
    sizes: Integers


class Discs(NamedTuple):
    """The centres of `number` discs: `x` and `y` are (scenes, padded(number)), in radii."""

    x: Floats
    y: Floats
    number: int


Bodies = Any
"""In annotations, `Discs` or another named tuple that begins like it."""


class Scale(NamedTuple):
    """The lengths of a kind of body.

    Attributes:
        extent: How far it reaches from its centre.
        far: The distance from which `far_arc` holds.
        blur: Its own part in the rounding of offsets.
    """

    extent: float
    far: float
    blur: float


class Views(NamedTuple):
    """The result of `look`, and its working memory. Angles count `turn` to the circle.

    Attributes:
        origin: The direction of angle 0, in turns from an eye's heading.
        rounding: How far whole numbers may move an edge.
        starts, ends: (rows, WIDTH). The arcs' starts and ends, each sorted on its own, so a lane
            has a gap wherever `starts[k + 1] > ends[k]`.
        errors: (WIDTH,). How far each lane's edges may be from the truth, or UNKNOWN.
    """

    turn: int
    tangent: bool
    origin: float
    rounding: int
    starts: Integers
    ends: Integers
    errors: Integers
    compass: Integers
    index_mask: int
    keys: Integers
    far_counts: Integers
    centres: Floats
    offsets_x: Array
    offsets_y: Array


@compiled
def make_views(discs: int, circle: float, tangent: bool, origin: float = 0.0) -> Views:
    """Room to look at `discs` bodies, in angles that count `circle` to a turn."""
    turn = int(circle) // 8 * 8
    size, indices = padded(discs + 1), 1
    while indices < discs:
        indices *= 2
    compass = np.empty(len(_COMPASS_TURNS), np.int32)
    for point in range(len(compass)):
        compass[point] = round(_COMPASS_TURNS[point] * turn)
    return Views(
        turn,
        tangent,
        origin,
        4 + math.ceil(circle - turn),
        empty_rows(size),
        empty_rows(size),
        np.empty(WIDTH, np.int32),
        compass,
        indices - 1,
        empty_rows(size),
        np.empty(WIDTH, np.int32),
        np.empty((4, WIDTH)),
        np.empty(size, np.float32),
        np.empty(size, np.float32),
    )


@compiled
def offsets_from(eyes: Eyes, tile: int, lane: int, discs: Bodies) -> Complexes:
    """The discs' centres relative to one eye, for `arcs.covered_arcs`."""
    scene, x, y = eyes.scenes[tile], eyes.x[tile, lane], eyes.y[tile, lane]
    offsets = np.empty(discs.number, np.complex128)
    for k in range(discs.number):
        offsets[k] = complex(discs.x[scene, k] - x, discs.y[scene, k] - y)
    return offsets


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
            rank = (1 - dx / (abs(dx) + abs(dy) + 1e-30)) * (_NEAR / 4)
            key = minimum(to_int32(where(dy < 0, -rank, rank)) + _NEAR // 2, _NEAR - 1)
            key = where(dx * dx + dy * dy > far_squared, key & ~views.index_mask, _NEAR) | k
            far_counts += where(here, 1 - (key >> 30), 0)
            store(views.keys, k, where(here, key, load(views.keys, k)))
    store(views.far_counts, 0, far_counts)
    sort_lanes(views.keys, discs.number)


@inlined
def _odd_polynomial(coefficients: tuple[float, ...], t: Lanes, turn: int) -> Lanes:
    """An angle in radians, as a polynomial in t, converted to fixed point."""
    square, scale = t * t, turn / math.tau
    total = fill(np.float32(coefficients[0] * scale))
    for k in range(1, len(coefficients)):
        total = fma(total, square, coefficients[k] * scale)
    return to_int32(total * t)


@generic
@inlined
def scale_of(discs: Bodies) -> Scale:
    """The lengths of this kind of body."""
    return Scale(1.0, FAR, 1.0)


@inlined
def far_offset(
    views: Views, key: int, eye_x: Lanes, eye_y: Lanes
) -> tuple[Any, Lanes, Lanes, float, float, int]:
    """A far body's index and offset, and the vector and angle of the compass point nearest it."""
    disc, point = np.uint64(key & views.index_mask), np.uint64(key >> 30 - _COMPASS_BITS)
    dx, dy = views.offsets_x[disc] - eye_x, views.offsets_y[disc] - eye_y
    return disc, dx, dy, _COMPASS_X[point], _COMPASS_Y[point], views.compass[point]


@generic
@inlined
def locate_far(
    discs: Bodies, views: Views, scene: int, key: int, eye_x: Lanes, eye_y: Lanes
) -> tuple[Lanes, Lanes, int]:
    """A far disc's inverse distance, the sine of its angle from a compass point, and that point."""
    _, dx, dy, point_x, point_y, compass = far_offset(views, key, eye_x, eye_y)
    nearness = 1 / sqrt(fma(dx, dx, dy * dy))
    return nearness, fma(dy, point_x, dx * -point_y) * nearness, compass


@generic
@inlined
def far_arc(
    discs: Bodies, views: Views, nearness: Lanes, sine: Lanes, compass: int
) -> tuple[Lanes, Lanes]:
    """The start and end of a far body's arc, from the result of `locate_far`."""
    bearing = _odd_polynomial(ASIN, sine, views.turn) + compass
    half = _odd_polynomial(SMALL_ASIN if views.tangent else SMALL_ATAN, nearness, views.turn)
    return bearing - half, bearing + half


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
def arctangent(slope: Lanes, turn: int) -> Lanes:
    """For slopes from -1 to 1."""
    return _odd_polynomial(ATAN, slope, turn)


@inlined
def _first_quadrant_angle(x: Lanes, y: Lanes, turn: int) -> Lanes:
    return arctangent((y - x) / (y + x), turn) + turn // 8


@inlined
def bearing_of(x: Lanes, y: Lanes, turn: int) -> Lanes:
    """A vector's angle, within half a turn of 0."""
    bearing = _first_quadrant_angle(abs(x), abs(y), turn)
    bearing = where(x < 0, turn // 2 - bearing, bearing)
    return where(y < 0, -bearing, bearing)


@generic
@inlined
def near_arc(
    discs: Bodies, views: Views, scene: int, disc: int, dx: Lanes, dy: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    """The start and end of any body's arc, and the square of the length that sets its width."""
    bearing = bearing_of(dx, dy, views.turn)
    # Both half-widths are atan(1 / leg): the leg is the distance, or the tangent's length.
    leg_squared = fma(dx, dx, fma(dy, dy, -1 if views.tangent else 0))
    half = _first_quadrant_angle(sqrt(abs(leg_squared)), fill(np.float32(1)), views.turn)
    half = where(leg_squared < 0, views.turn // 2, half)
    return bearing - half, bearing + half, leg_squared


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
