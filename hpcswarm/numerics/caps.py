"""A longitude-latitude grid, and the cells of it that a sphere covers.

A sphere is seen as a cap, and a cell is covered if its centre lies in that. So that caps can be
looked up, they are first rounded to a sixth of a cell or less in place and in size.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from hpcswarm.numerics.arcs import MARGIN
from hpcswarm.numerics.arrays import Array, Flags, Floats, Integers
from hpcswarm.numerics.compiler import inlined, kernel
from hpcswarm.numerics.elementary import directions

AZIMUTHS, SINES, SIZES = 16, 2, 3
"""The rounding: steps to a cell of azimuth, and to 1/rows of sin(elevation) and of r/d."""

STAMP_ROWS, TALLEST, WIDEST = 8, 3.9, 7.9
"""A stamp's rows, and how many cells its cap may reach up and sideways from its centre."""

STAMP_SIZES = math.ceil(SIZES * TALLEST * math.pi)


class Grid(NamedTuple):
    """`rows` equal steps of elevation from the bottom up, by twice as many of azimuth.

    Attributes:
        secants, tangents: Of each row's elevation.
        areas: The part of the sphere that one cell of each row takes.
    """

    rows: int
    secants: Array
    tangents: Array
    areas: Floats


@functools.cache
def grid_of(rows: int) -> Grid:
    """The grid with so many rows, which must be a multiple of 16."""
    elevations = _elevations(rows)
    cosines, sines = elevations.real, elevations.imag
    areas = cosines / (2 * rows * math.fsum(cosines))
    return Grid(rows, (1 / cosines).astype(np.float32), (sines / cosines).astype(np.float32), areas)


def _elevations(rows: int) -> Array:
    return directions((np.arange(rows) + 0.5 - rows / 2) * (math.pi / rows))


def covered_cells(
    offsets: Floats, radii: Floats, tangent: bool, heading: float, rows: int
) -> Flags:
    """The reference: which of the (rows, 2 rows) cells spheres at these offsets cover."""
    distances = np.linalg.norm(offsets, axis=1)
    if tangent and (distances <= radii).any():
        return np.ones((rows, 2 * rows), np.bool_)
    (x, y, z), radii, distances = (a[distances > MARGIN].T for a in (offsets, radii, distances))

    def rounded(values: Floats, steps: float) -> Floats:
        return np.rint(values * steps * rows) / (steps * rows)

    azimuths = rounded(np.arctan2(y, x) - heading, AZIMUTHS / math.pi)
    elevations, sizes = np.arcsin(rounded(z / distances, SINES)), rounded(radii / distances, SIZES)
    half_angles = np.arcsin(np.minimum(sizes, 1)) if tangent else np.arctan(sizes)
    up, around = (np.indices((rows, 2 * rows))[..., None] + 0.5) * math.pi / rows
    cosines = np.sin(up) * np.cos(elevations) * np.cos(around - azimuths)
    cosines -= np.cos(up) * np.sin(elevations)
    return np.asarray((cosines > np.cos(half_angles)).any(axis=-1))


class Stamps(NamedTuple):
    """The small caps, by the steps of their sine, counted from -1, and of their size.

    Attributes:
        tangent: Whether a sphere at the distance d has the half-angle asin(r/d), not atan(r/d).
        widths: At `sine * STAMP_SIZES + size`, a byte for each row of the stamp: its width in
            steps of azimuth.
        levels, secants, firsts: By sine, the elevation in rows from the bottom, its secant, and
            the stamp's first row.
    """

    tangent: bool
    widths: Integers
    levels: Floats
    secants: Floats
    firsts: Integers


@functools.lru_cache(maxsize=8)
def stamps_of(rows: int, tangent: bool) -> Stamps:
    """The stamps for a grid."""
    return _make_stamps(_elevations(rows), tangent)


@inlined
def cap_cosine(size: float, tangent: bool) -> float:
    """The cosine of the half-angle of a sphere, from its r/d."""
    return math.sqrt(max(1 - size * size, 0.0)) if tangent else 1 / math.sqrt(1 + size * size)


@kernel
def _make_stamps(elevations: Array, tangent: bool) -> Stamps:
    rows, per_radian = len(elevations), len(elevations) / math.pi
    levels, firsts = np.empty(2 * SINES * rows + 1), np.empty(2 * SINES * rows + 1, np.uint16)
    widths = np.zeros((len(levels), STAMP_SIZES, STAMP_ROWS), np.uint8)
    secants = np.empty(len(levels))
    for step in range(len(levels)):
        sine = step / (SINES * rows) - 1
        flat, levels[step] = math.sqrt(1 - sine * sine), math.asin(sine) * per_radian + rows / 2
        secants[step] = 1 / max(flat, 1e-10)
        firsts[step] = min(max(int(levels[step] - 3.499), 0), rows - STAMP_ROWS)
        for size in range(1, STAMP_SIZES):
            for row in range(STAMP_ROWS):
                elevation = elevations[firsts[step] + row]
                excess = cap_cosine(size / (SIZES * rows), tangent) - sine * elevation.imag
                if abs(excess) < flat * elevation.real:
                    half = math.acos(excess / (flat * elevation.real)) * per_radian
                    widths[step, size, row] = min(2 * int(half * AZIMUTHS) + 1, 255)
    return Stamps(tangent, widths.reshape(-1).view(np.uint64), levels, secants, firsts)
