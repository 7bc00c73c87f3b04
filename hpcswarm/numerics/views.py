"""Tiles of sixteen nearby eyes, one to a lane, and the arc that a disc of radius 1 covers for each.

Offsets are float32 and angles are fixed-point integers. `looking` unites the arcs into views.
Another kind of body gives its own versions of the `generic` functions, as `ellipses` does.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from hpcswarm.numerics.arrays import Array, Complexes, Floats, Integers
from hpcswarm.numerics.compiler import compiled, inlined
from hpcswarm.numerics.generic import generic
from hpcswarm.numerics.lanes import (
    WIDTH,
    Lanes,
    empty_rows,
    fill,
    fma,
    load,
    nearest,
    padded,
    sqrt,
    store,
    to_int32,
    where,
)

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

# A disc's sort key holds, from the top: whether it is distant, whether it is near, its bearing's
# rank, and its index. The rank runs evenly round the square |x| + |y| = 1, and its leading bits
# name a compass point.
NEAR_BIT, _COMPASS_BITS = 1 << 30, 7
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
        rough: Whether its arcs have the errors, and the series, of `rough`.
    """

    extent: float
    far: float
    blur: float
    rough: bool


class Views(NamedTuple):
    """The result of `looking.look`, and its working memory. Angles count `turn` to the circle.

    Attributes:
        origin: The direction of angle 0, in turns from an eye's heading.
        rounding: How far whole numbers may move an edge.
        starts, ends: (rows, WIDTH). The arcs' starts and ends. `look` sorts each on its own, so
            a lane has a gap wherever `starts[k + 1] > ends[k]`.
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
    tiers: Integers
    centres: Floats
    offsets_x: Array
    offsets_y: Array


@compiled
def make_views(discs: int, circle: float, tangent: bool, origin: float = 0.0) -> Views:
    """Room to look at `discs` bodies, in angles that count `circle` to a turn."""
    turn = int(circle) // 8 * 8
    # Two tiers may each repeat an arc, and the cut at the heading and the end each take a row.
    size, indices = padded(discs + 4), 1
    while indices < discs:
        indices *= 2
    compass = np.empty(len(_COMPASS_TURNS), np.int32)
    for point in range(0, len(compass), WIDTH):
        store(compass, point, to_int32(nearest(load(_COMPASS_TURNS, point) * turn)))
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
        empty_rows(2),
        np.empty((2, WIDTH)),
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


@inlined
def horner(coefficients: tuple[float, ...], x: Lanes, scale: float) -> Lanes:
    """A multiple of a polynomial, in float32."""
    total = fill(np.float32(coefficients[0] * scale))
    for k in range(1, len(coefficients)):
        total = fma(total, x, coefficients[k] * scale)
    return total


@inlined
def _odd_polynomial(coefficients: tuple[float, ...], t: Lanes, turn: int) -> Lanes:
    """An angle in radians, as a polynomial in t, converted to fixed point."""
    return to_int32(horner(coefficients, t * t, turn / math.tau) * t)


@generic
@inlined
def scale_of(discs: Bodies) -> Scale:
    """The lengths of this kind of body."""
    return Scale(1.0, FAR, 1.0, False)


@generic
@inlined
def number_seen(discs: Bodies) -> int:
    """The number of arcs in a view, before they unite."""
    return int(discs.number)


@generic
@inlined
def cast_fixed(discs: Bodies, views: Views, row: int, eye_x: Lanes, eye_y: Lanes) -> int:
    """Write the arcs of any fixed things from this row on, and return the next free row."""
    return row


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
def arctangent(slope: Lanes, turn: int) -> Lanes:
    """For slopes from -1 to 1."""
    return _odd_polynomial(ATAN, slope, turn)


@inlined
def first_quadrant_angle(x: Lanes, y: Lanes, turn: int) -> Lanes:
    """The angle of a vector whose parts are not negative."""
    return arctangent((y - x) / (y + x), turn) + turn // 8


@inlined
def bearing_of(x: Lanes, y: Lanes, turn: int) -> Lanes:
    """A vector's angle, within half a turn of 0."""
    bearing = first_quadrant_angle(abs(x), abs(y), turn)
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
    half = first_quadrant_angle(sqrt(abs(leg_squared)), fill(np.float32(1)), views.turn)
    half = where(leg_squared < 0, views.turn // 2, half)
    return bearing - half, bearing + half, leg_squared
