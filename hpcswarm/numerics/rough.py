"""Cheaper arcs of discs, for callers that settle by other means whatever the error might decide.

Far discs take shorter polynomials. Distant ones take a series about the tile's centre, which needs
no division. Let p + iq be an eye's offset from the centre, divided by the disc's. To the third
order, the eye sees the disc turned by -q·a and magnified by a, where a = 1 + p + p² - q²/3.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from hpcswarm.numerics import views
from hpcswarm.numerics.arrays import Array, Floats
from hpcswarm.numerics.compiler import compiled, inlined
from hpcswarm.numerics.generic import generic, version_of
from hpcswarm.numerics.lanes import WIDTH, Lanes, fma, load, sqrt, store, to_float32, to_int32
from hpcswarm.numerics.views import FAR, Bodies, Discs, Scale, Views, bearing_of

FAR_ERROR, DISTANT_ERROR = 3e-6, 1.5e-5
"""How far each may move an edge, in radians."""

# Like those of `views`, and good to 2e-6 rad.
_ASIN = (0.0732687766, 0.0680437822, 0.167260153, 0.999986554)
_SMALL_ATAN, _SMALL_ASIN = (-0.326537081, 0.99995322), (0.169319167, 0.999981441)


class RoughDiscs(NamedTuple):
    """Like `Discs`, with a row of room for each part of a `Series`."""

    x: Floats
    y: Floats
    number: int
    series: Array


class Series(NamedTuple):
    """For each disc: the inverse of its offset, its bearing, and its half-width in radians."""

    inverse_x: Array
    inverse_y: Array
    bearings: Array
    halves: Array


@generic
@compiled
def roughened(bodies: Bodies) -> Bodies:
    """The same bodies, of a kind with cheaper arcs if there is one."""
    return bodies


@version_of(roughened, Discs)
@compiled
def _roughened(discs: Discs) -> RoughDiscs:
    return RoughDiscs(discs.x, discs.y, discs.number, np.empty((4, discs.x.shape[1]), np.float32))


@version_of(views.scale_of, RoughDiscs)
@inlined
def _scale(discs: RoughDiscs) -> Scale:
    return Scale(1.0, FAR, 1.0, True)


@version_of(views.far_arc, RoughDiscs)
@inlined
def _far_arc(
    discs: RoughDiscs, seen: Views, nearness: Lanes, sine: Lanes, compass: int
) -> tuple[Lanes, Lanes]:
    radian = seen.turn / math.tau
    bearing = fma(views.horner(_ASIN, sine * sine, radian), sine, compass)
    ratio = views.horner(_SMALL_ASIN if seen.tangent else _SMALL_ATAN, nearness * nearness, radian)
    return to_int32(fma(-ratio, nearness, bearing)), to_int32(fma(ratio, nearness, bearing))


@inlined
def distant_from(reach: float) -> float:
    """Where the series begins to hold, for eyes within `reach` of the centre."""
    return 12 * reach + 18


@generic
@inlined
def expanded(bodies: Bodies, seen: Views) -> Bodies:
    """The kind of body as which the distant ones are seen from the present tile."""
    return bodies


@version_of(expanded, RoughDiscs)
@inlined
def _expanded(discs: RoughDiscs, seen: Views) -> Series:
    series = Series(discs.series[0], discs.series[1], discs.series[2], discs.series[3])
    for k in range(0, discs.number, WIDTH):
        x, y = load(seen.offsets_x, k), load(seen.offsets_y, k)
        nearness_squared = 1 / fma(x, x, y * y)
        store(series.inverse_x, k, x * nearness_squared)
        store(series.inverse_y, k, y * nearness_squared)
        store(series.bearings, k, to_float32(bearing_of(x, y, seen.turn)))
        outline = fma(nearness_squared, 1 / 6 if seen.tangent else -1 / 3, 1)
        store(series.halves, k, sqrt(nearness_squared) * outline)
    return series


@version_of(views.locate_far, Series)
@inlined
def _locate_distant(
    series: Series, seen: Views, scene: int, key: int, eye_x: Lanes, eye_y: Lanes
) -> tuple[Lanes, Lanes, Any]:
    disc = np.uint64(key & seen.index_mask)
    x, y = series.inverse_x[disc], series.inverse_y[disc]
    return fma(eye_x, x, eye_y * y), fma(-eye_y, x, eye_x * y), disc


@version_of(views.far_arc, Series)
@inlined
def _distant_arc(
    series: Series, seen: Views, p: Lanes, minus_q: Lanes, disc: int
) -> tuple[Lanes, Lanes]:
    radian, bearing, half = seen.turn / math.tau, series.bearings[disc], series.halves[disc]
    a = fma(fma(p, radian, radian), p, fma(minus_q * minus_q, radian / -3, radian))
    return to_int32(fma(a, minus_q - half, bearing)), to_int32(fma(a, minus_q + half, bearing))
