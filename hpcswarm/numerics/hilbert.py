"""An order of points in which neighbours in the list are neighbours in the plane."""

import numpy as np

from hpcswarm.numerics.arrays import Complexes, Integers
from hpcswarm.numerics.compiler import kernel

_CELLS = 1 << 16


def hilbert_order(points: Complexes) -> Integers:
    """The permutation that sorts points along a Hilbert curve through their bounding square."""
    return np.argsort(_distances_along_curve(points), kind="stable")


@kernel
def _distances_along_curve(points: Complexes) -> Integers:
    left, bottom, side = np.inf, np.inf, 1e-300
    for point in points:
        left, bottom = min(left, point.real), min(bottom, point.imag)
    for point in points:
        side = max(side, point.real - left, point.imag - bottom)
    distances = np.empty(len(points), np.int64)
    for k in range(len(points)):
        x = int((points[k].real - left) / side * (_CELLS - 1))
        y = int((points[k].imag - bottom) / side * (_CELLS - 1))
        distance, half = 0, _CELLS // 2
        while half:
            right, upper = int(x & half != 0), int(y & half != 0)
            distance = 4 * distance + ((3 * right) ^ upper)
            if not upper:
                x, y = (~y, ~x) if right else (y, x)
            half //= 2
        distances[k] = distance
    return distances
