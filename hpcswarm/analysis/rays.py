"""How much of each agent's view the others cover in space, where a sphere covers a cap.

A view is sampled along rays of equal solid angle. They lie in bands of height, each in order of
azimuth, so that a cap need be tried on only a few vectors of them. The flock's own painter,
`numerics.sphere`, rounds the size of a cap, and would lose the distant birds of a film.
"""

import functools
import math

import numpy as np

from hpcswarm.analysis.offsets import offsets_from, padded_rows
from hpcswarm.analysis.periodic import Box, three_sides
from hpcswarm.numerics.arcs import MARGIN
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.numerics.compiler import inlined, kernel
from hpcswarm.numerics.elementary import directions
from hpcswarm.numerics.lanes import (
    WIDTH,
    Lanes,
    bitmask,
    fma,
    load,
    maximum,
    minimum,
    sqrt,
    store,
    to_float32,
    to_int32,
    where,
)
from hpcswarm.numerics.tree import Sides
from hpcswarm.numerics.views import bearing_of

_BANDS, _TILES = 16, 32
_RAYS = _BANDS * _TILES * WIDTH
_GOLDEN = 0.6180339887498949
_FINE_BITS = 20
_BITS_SET = np.array([byte.bit_count() for byte in range(256)])


@functools.cache
def all_rays() -> Array:
    """Unit vectors of the shape (tiles, 3, WIDTH), spread evenly over the sphere."""
    turns = (np.arange(_RAYS) + 0.5) / (_TILES * WIDTH)
    heights = (np.floor(turns) + np.arange(_RAYS) * _GOLDEN % 1) * 2 / _BANDS - 1
    across = np.sqrt(1 - heights * heights) * directions(math.tau * (turns % 1))
    tiles = np.stack([across.real, across.imag, heights]).reshape(3, -1, WIDTH).swapaxes(0, 1)
    return np.ascontiguousarray(tiles, np.float32)


def covered_fractions(centres: Floats, tangent: bool, eyes: Integers, box: Box = None) -> Floats:
    """For some spheres of radius 1, the part of the view from the centre that the others cover."""
    tiles = all_rays().reshape(-1, WIDTH)
    return _look_from(eyes, padded_rows(centres), three_sides(box), tangent, tiles)


@kernel
def _look_from(eyes: Integers, rows: Floats, sides: Sides, tangent: bool, rays: Array) -> Floats:
    fractions, number = np.empty(len(eyes)), rows.shape[1] - WIDTH
    caps, bounds = np.empty((4, WIDTH), np.float32), np.empty((4, WIDTH), np.int32)
    for row, eye in enumerate(eyes):
        covered = np.zeros(_BANDS * _TILES, np.uint16)
        for first in range(0, number, WIDTH):
            x = offsets_from(rows, 0, first, eye, sides)
            y = offsets_from(rows, 1, first, eye, sides)
            _place_caps(x, y, offsets_from(rows, 2, first, eye, sides), tangent, caps, bounds)
            for k in range(min(WIDTH, number - first)):
                if first + k != eye:
                    _cover(covered, rays, caps[:, k], bounds[:, k])
        hits = 0
        for byte in covered.view(np.uint8):
            hits += _BITS_SET[byte]
        fractions[row] = hits / _RAYS
    return fractions


@inlined
def _place_caps(x: Lanes, y: Lanes, z: Lanes, tangent: bool, caps: Array, bounds: Array) -> None:
    """Write each cap's centre and squared chord, and its first and last band and tile."""
    squared = x * x + y * y + z * z
    is_within = squared <= (tangent + MARGIN) ** 2
    scale = 1 / sqrt(maximum(to_float32(squared), 1e-30))
    x, y, z = to_float32(x) * scale, to_float32(y) * scale, to_float32(z) * scale
    sine = minimum(scale if tangent else 1 / sqrt(1 + to_float32(squared)), 1)
    # A cosine would lose a small cap to rounding.
    chord = where(is_within, 5 * tangent, 2 * sine * sine / (1 + sqrt(1 - sine * sine)))
    store(caps, 0, x)
    store(caps, 1, y)
    store(caps, 2, z)
    store(caps, 3, chord)

    across = x * x + y * y
    rise = sqrt(across) * sine + chord / 2 + 1e-6
    store(bounds, 0, to_int32(maximum(z - rise + 1, 0) * (_BANDS / 2)))
    store(bounds, 1, minimum(to_int32((z + rise + 1) * (_BANDS / 2)), _BANDS - 1))
    # This is the tangent of the half-width in azimuth, which is enough for a bound.
    half = minimum(sine / sqrt(maximum(across - sine * sine, 1e-30)) + 1e-5, math.pi)
    turn = _TILES << _FINE_BITS
    middle, half = bearing_of(x + 1e-30, y, turn), to_int32(half * (turn / math.tau))
    store(bounds, 2, middle - half >> _FINE_BITS)
    store(bounds, 3, middle + half >> _FINE_BITS)


@inlined
def _cover(covered: Array, rays: Array, cap: Array, bounds: Array) -> None:
    for band in range(bounds[0], bounds[1] + 1):
        for column in range(bounds[2], bounds[3] + 1):
            tile = band * _TILES + (column & _TILES - 1)
            x, y = load(rays, 3 * tile) - cap[0], load(rays, 3 * tile + 1) - cap[1]
            z = load(rays, 3 * tile + 2) - cap[2]
            covered[np.uint64(tile)] |= bitmask(fma(z, z, fma(y, y, x * x)) < cap[3])
