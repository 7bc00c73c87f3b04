"""Names for array types, and the two ways to hold points of the plane."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Complexes: TypeAlias = NDArray[np.complex128]
Integers: TypeAlias = NDArray[np.integer[Any]]
Flags: TypeAlias = NDArray[np.bool_]


def as_complex(pairs: Floats) -> Complexes:
    """Rows (x, y) as x + iy."""
    return np.ascontiguousarray(pairs, np.float64).view(np.complex128)[:, 0]


def as_pairs(points: Complexes) -> Floats:
    """x + iy as rows (x, y)."""
    return points.view(np.float64).reshape(-1, 2)
