"""Contact, sensors and equation 4.5 in float64, for the reference and the fast kernel alike.

The kernel always calls `touches`, and the rest wherever its own rounding might matter.
"""

import math

import numpy as np

from hpcswarm.numerics.arcs import MARGIN
from hpcswarm.numerics.arrays import Flags, Floats, Integers
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.lanes import Lanes

CONTACT = 2 * (1 - MARGIN)


@kernel
def touches(first_x: Lanes, first_y: Lanes, last_x: Lanes, last_y: Lanes, swept: bool) -> Lanes:
    """Whether two agents collide in a move that takes their offset from first to last."""
    hit = last_x * last_x + last_y * last_y < CONTACT**2
    if swept:
        travel_x, travel_y = last_x - first_x, last_y - first_y
        travel = travel_x * travel_x + travel_y * travel_y
        closing = -(first_x * travel_x + first_y * travel_y)
        miss = first_x * travel_y - first_y * travel_x
        was_clear = first_x * first_x + first_y * first_y >= CONTACT**2
        hit |= was_clear & (closing > 0) & (closing < travel) & (miss * miss < CONTACT**2 * travel)
    return hit


@kernel
def touches_in_space(first: Lanes, last: Lanes, swept: bool) -> Lanes:
    """`touches`, for offsets of x, y and z."""
    (x, y, z), (last_x, last_y, last_z) = first, last
    hit = last_x * last_x + last_y * last_y + last_z * last_z < CONTACT**2
    if swept:
        dx, dy, dz = last_x - x, last_y - y, last_z - z
        travel, closing = dx * dx + dy * dy + dz * dz, -(x * dx + y * dy + z * dz)
        a, b, c = y * dz - z * dy, z * dx - x * dz, x * dy - y * dx
        passes = (closing > 0) & (closing < travel) & (a * a + b * b + c * c < CONTACT**2 * travel)
        hit |= passes & (x * x + y * y + z * z >= CONTACT**2)
    return hit


@kernel
def sensor_pattern(arcs: Floats, sensors: int, threshold: float) -> Flags:
    """Which sensors are covered by more than the threshold."""
    covered, pattern = sensor_cover(arcs, sensors), np.empty(sensors, np.bool_)
    for sensor in range(sensors):
        pattern[sensor] = covered[sensor] > threshold + MARGIN
    return pattern


@kernel
def sensor_cover(arcs: Floats, sensors: int) -> Floats:
    """The part of each sensor that is covered."""
    covered = np.zeros(sensors)
    for k in range(len(arcs)):
        start, end = arcs[k, 0] * sensors, arcs[k, 1] * sensors
        for sensor in range(int(start), math.ceil(end)):
            covered[sensor] += min(end, sensor + 1) - max(start, sensor)
    return covered


@kernel
def summed_difference(edges: Floats, changes: Integers, views: int) -> float:
    """Equation 4.5: the views' differences from each other, summed, over their number.

    Where c of n views are covered, 2c(n - c) ordered pairs differ. At `edges[k]` turns, c
    changes by `changes[k]`.
    """
    total, covered, previous = 0.0, 0, 0.0
    for k in np.argsort(edges, kind="mergesort"):
        total += 2.0 * covered * (views - covered) * (edges[k] - previous)
        covered, previous = covered + changes[k], edges[k]
    return total / views
