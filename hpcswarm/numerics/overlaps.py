"""When two equal ellipses meet, in closed form, on lanes or on numpy's arrays.

All is stated in the frame of one of them, in which the other lies at (x, y) and faces
(cosine, sine). The semi-axes are `along` and `across` the way that each faces.
"""

from typing import Any

import numpy as np
from numba import extending

from hpcswarm.numerics.arcs import MARGIN
from hpcswarm.numerics.compiler import inlined
from hpcswarm.numerics.lanes import Lanes, sqrt

_SHRUNK = 1 - MARGIN


def _root(x: Lanes) -> Lanes:
    return np.sqrt(x)


_numba: Any = extending
_numba.overload(_root, inline="always")(lambda x: lambda x: sqrt(x))


@inlined
def overlap(x: Lanes, y: Lanes, cosine: Lanes, sine: Lanes, along: float, across: float) -> Lanes:
    """Whether they overlap.

    By the criterion of Perram and Wertheim, they are apart if t³ + pt² + qt + 1 has a positive
    root. One root is always negative, and the other two are alike in sign if they are real.
    """
    per_x, per_y = (along * _SHRUNK) ** -2, (across * _SHRUNK) ** -2
    other_x, other_y = x * cosine + y * sine, y * cosine - x * sine
    at_rest = 3 + (along / across - across / along) ** 2 * (sine * sine)
    p = at_rest - (x * x * per_x + y * y * per_y)
    q = at_rest - (other_x * other_x * per_x + other_y * other_y * per_y)
    discriminant = p * q * (p * q + 18) - 4 * (p * p * p + q * q * q) - 27
    return (discriminant < 0) | (p > 0) & (q > 0)


@inlined
def passes_through(
    first_x: Lanes,
    first_y: Lanes,
    last_x: Lanes,
    last_y: Lanes,
    cosine: Lanes,
    sine: Lanes,
    along: float,
    across: float,
) -> Lanes:
    """Whether they meet as their offset goes straight from first to last, if at neither end.

    The offsets at which they overlap form a convex set. A line that meets it crosses the diameter
    between the two points of the set that lie farthest to either side.
    """
    travel_x, travel_y = last_x - first_x, last_y - first_y
    turned = travel_x * cosine + travel_y * sine, travel_y * cosine - travel_x * sine
    # The travel's cross and dot product with the point of the set that is farthest to its left.
    width = lean = travel_x * 0
    for x, y in ((travel_x, travel_y), turned):
        part = _root(x * x * across**2 + y * y * along**2 + 1e-300)
        width, lean = width + part, lean + x * y * (across**2 - along**2) / part
    miss = travel_x * first_y - travel_y * first_x
    closing = miss / width * lean - (first_x * travel_x + first_y * travel_y)
    travel = travel_x * travel_x + travel_y * travel_y
    return (abs(miss) < width * _SHRUNK) & (closing > 0) & (closing < travel)
