"""What `looking.look` needs in order to see ellipses, by their true outlines.

Scaled along its axes, an ellipse is a unit circle. Its tangents are taken there, and scaled back.
"""

from typing import NamedTuple

import numpy as np

from hpcswarm.numerics import exact, views
from hpcswarm.numerics.arcs import ellipse_arcs
from hpcswarm.numerics.arrays import Complexes, Floats, Integers
from hpcswarm.numerics.compiler import compiled, inlined
from hpcswarm.numerics.generic import version_of
from hpcswarm.numerics.lanes import Lanes, fma, maximum, sqrt, where
from hpcswarm.numerics.views import Scale, Views, arctangent, bearing_of, far_offset


class Ellipses(NamedTuple):
    """Like `Discs`, with semi-axes of at least 1 along and across the unit vectors `facings`."""

    x: Floats
    y: Floats
    number: int
    facings: Complexes
    along: float
    across: float


@version_of(views.scale_of, Ellipses)
@inlined
def _scale(bodies: Ellipses) -> Scale:
    # From five extents away, both tangents lie within 45° of the compass point.
    extent = max(bodies.along, bodies.across)
    return Scale(extent, 5 * extent, 4 * extent, False)


@inlined
def _tangents(
    bodies: Ellipses, facing: complex, dx: Lanes, dy: Lanes
) -> tuple[Lanes, Lanes, Lanes, Lanes, Lanes]:
    """x and y of each tangent, in the body's frame, and their squared length on the unit circle."""
    cosine, sine = np.float32(facing.real), np.float32(facing.imag)
    x, y = fma(dx, cosine, dy * sine), fma(dy, cosine, dx * -sine)
    inverse_x, inverse_y = np.float32(1 / bodies.along**2), np.float32(1 / bodies.across**2)
    leg_squared = fma(x * inverse_x, x, fma(y * inverse_y, y, -1))
    leg = sqrt(abs(leg_squared))
    side_x, side_y = y * -(bodies.along / bodies.across), x * (bodies.across / bodies.along)
    right_x, right_y = fma(leg, x, -side_x), fma(leg, y, -side_y)
    return right_x, right_y, fma(leg, x, side_x), fma(leg, y, side_y), leg_squared


@inlined
def _slope(x: Lanes, y: Lanes, axis: complex) -> Lanes:
    """The tangent of a vector's angle from an axis."""
    cosine, sine = np.float32(axis.real), np.float32(axis.imag)
    return fma(y, cosine, x * -sine) / fma(x, cosine, y * sine)


@version_of(views.locate_far, Ellipses)
@inlined
def _locate_far(
    bodies: Ellipses, seen: Views, scene: int, key: int, eye_x: Lanes, eye_y: Lanes
) -> tuple[Lanes, Lanes, int]:
    body, dx, dy, point_x, point_y, compass = far_offset(seen, key, eye_x, eye_y)
    facing = bodies.facings[np.uint64(scene), body]
    right_x, right_y, left_x, left_y, _ = _tangents(bodies, facing, dx, dy)
    point = complex(point_x, point_y) * facing.conjugate()
    return _slope(right_x, right_y, point), _slope(left_x, left_y, point), compass


@version_of(views.far_arc, Ellipses)
@inlined
def _far_arc(
    bodies: Ellipses, seen: Views, right: Lanes, left: Lanes, compass: int
) -> tuple[Lanes, Lanes]:
    start = arctangent(right, seen.turn) + compass
    return start, maximum(start, arctangent(left, seen.turn) + compass)


@version_of(views.near_arc, Ellipses)
@inlined
def _near_arc(
    bodies: Ellipses, seen: Views, scene: int, body: int, dx: Lanes, dy: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    facing, turn = bodies.facings[scene, body], seen.turn
    right_x, right_y, left_x, left_y, leg_squared = _tangents(bodies, facing, dx, dy)
    start, end = _bearing(right_x, right_y, facing, turn), _bearing(left_x, left_y, facing, turn)
    # Rounding may reverse the edges of a distant body, which then do not enclose a whole turn.
    end = where(end < start - turn // 4, end + turn, maximum(start, end))
    return start, where(leg_squared < 0, start + turn, end), leg_squared


@inlined
def _bearing(x: Lanes, y: Lanes, facing: complex, turn: int) -> Lanes:
    """That of a vector which is given in a body's frame."""
    cosine, sine = np.float32(facing.real), np.float32(facing.imag)
    return bearing_of(fma(x, cosine, y * -sine), fma(y, cosine, x * sine), turn)


@version_of(exact.exact_arcs, Ellipses)
@compiled
def _exact_arcs(
    bodies: Ellipses,
    seen: Views,
    scene: int,
    eye: complex,
    which: Integers,
    offsets: Complexes,
    heading: float,
) -> Floats:
    facings = np.empty(len(offsets), np.complex128)
    for k in range(len(offsets)):
        facings[k] = bodies.facings[scene, which[k]]
    return ellipse_arcs(offsets, facings, bodies.along, bodies.across, heading)
