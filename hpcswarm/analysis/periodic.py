"""Periodic boxes. A box is its side along each axis, from 0, and None is open space."""

from typing import TypeAlias

import numpy as np

from hpcswarm.numerics.arrays import Floats

Box: TypeAlias = tuple[float, ...] | None


def three_sides(box: Box) -> tuple[float, float, float]:
    """For kernels: a side is infinite where space is open."""
    x, y, z, *_ = *map(float, box or ()), np.inf, np.inf, np.inf
    return x, y, z


def shortest(offsets: Floats, box: Box) -> Floats:
    """Differences of positions, taken to the nearest image."""
    return offsets - box * np.rint(offsets / box) if box else offsets


def wrapped(positions: Floats, box: Box) -> Floats:
    """The images within the box."""
    # The remainder of a tiny negative number rounds to the side itself.
    return np.mod(np.mod(positions, box), box) if box else positions


def unwrapped(positions: Floats, box: Box, link: float) -> tuple[Floats, bool]:
    """A group in one piece, cut along each axis at its widest gap, and whether it spans the box.

    It spans the box if along some axis no gap is wider than `link`.
    """
    if not box:
        return positions, False
    ordered = np.sort(positions, axis=0)
    gaps = np.diff(ordered, axis=0, prepend=ordered[-1:] - box)
    lowest = ordered[gaps.argmax(axis=0), range(len(box))]
    return positions + (positions < lowest) * box, bool((gaps.max(axis=0) <= link).any())
