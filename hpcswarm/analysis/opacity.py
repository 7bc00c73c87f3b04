"""How much of each agent's view the others cover."""

import math

import numpy as np

from hpcswarm.numerics.arcs import MARGIN, covered_arcs
from hpcswarm.numerics.arrays import Complexes, Floats, Integers
from hpcswarm.numerics.compiler import borrowing, kernel
from hpcswarm.numerics.hilbert import hilbert_order
from hpcswarm.numerics.lanes import WIDTH, fill, lane, load, maximum, padded
from hpcswarm.numerics.looking import look
from hpcswarm.numerics.views import TURN_BITS, UNKNOWN, Discs, Eyes, make_views, offsets_from


def covered_fractions(centres: Complexes, tangent: bool) -> Floats:
    """For each disc of radius 1, the part of the view from its centre that the others cover."""
    return _look_from_each(centres, hilbert_order(centres), tangent)


@kernel
def _look_from_each(centres: Complexes, order: Integers, tangent: bool) -> Floats:
    number, tiles = len(centres), padded(len(centres)) // WIDTH
    x, y = np.empty((tiles, WIDTH)), np.empty((tiles, WIDTH))
    for k in range(tiles * WIDTH):
        centre = centres[order[min(k, number - 1)]]
        x[k // WIDTH, k % WIDTH], y[k // WIDTH, k % WIDTH] = centre.real, centre.imag
    sizes = np.full(tiles, WIDTH)
    sizes[-1] = number - (tiles - 1) * WIDTH
    eyes = Eyes(x, y, np.zeros((tiles, WIDTH)), np.zeros(tiles, np.int64), sizes)
    discs = Discs(x.reshape(1, -1), y.reshape(1, -1), number)

    views, fractions = make_views(number, 1 << TURN_BITS, tangent), np.empty(number)
    for tile in range(tiles):
        covered = end = fill(np.int32(0))
        for row in range(look(views, eyes, tile, discs, 1, False)):
            start, end = maximum(load(views.starts, row), end), load(views.ends, row)
            covered += end - start
        for k in range(sizes[tile]):
            fraction = lane(covered, k) / views.turn
            if views.errors[k] == UNKNOWN:
                offsets = offsets_from(eyes, tile, k, discs)
                offsets[tile * WIDTH + k] = offsets[-1]
                fraction = covered_fraction(offsets[:-1], tangent)
            fractions[order[tile * WIDTH + k]] = fraction
    return fractions


@kernel
def covered_fraction(offsets: Complexes, tangent: bool) -> float:
    """The part of the view from 0 that discs of radius 1 cover."""
    fraction = 0.0
    for arc in covered_arcs(offsets, 0.0, tangent):
        fraction += arc[1] - arc[0]
    return fraction


_RINGS, _SECTORS = 64, 128


@kernel
def covered_solid_fractions(centres: Floats, tangent: bool, eyes: Integers) -> Floats:
    """Like `covered_fractions` for some spheres, from 8,192 directions of equal solid angle."""
    fractions = np.empty(len(eyes))
    for row, eye in enumerate(eyes):
        # Along each ring, how many more caps cover a sector than the one before it.
        changes = np.zeros((_RINGS, 2 * _SECTORS + 1), np.int32)
        for other in range(len(centres)):
            x, y = centres[other, 0] - centres[eye, 0], centres[other, 1] - centres[eye, 1]
            if other != eye:
                _add_cap(changes, x, y, centres[other, 2] - centres[eye, 2], tangent)
        covered, caps = 0, np.empty(2 * _SECTORS, np.int32)
        for ring in changes:
            depth = 0
            for sector in range(len(caps)):
                depth += ring[sector]
                caps[sector] = depth
            for sector in range(_SECTORS):
                covered += caps[sector] + caps[sector + _SECTORS] > 0
        fractions[row] = covered / (_RINGS * _SECTORS)
    return fractions


@borrowing
def _add_cap(changes: Integers, x: float, y: float, z: float, tangent: bool) -> None:
    distance = math.sqrt(x * x + y * y + z * z)
    if tangent and distance <= 1 + MARGIN:
        for ring in range(_RINGS):
            changes[ring, 0] += 1
        return
    if distance <= MARGIN:
        return
    sine = 1 / distance if tangent else 1 / math.sqrt(1 + distance * distance)
    cosine, height, across = math.sqrt(1 - sine * sine), z / distance, math.hypot(x, y) / distance
    top = 1.0 if height > cosine else height * cosine + across * sine
    bottom = -1.0 if -height > cosine else height * cosine - across * sine
    for ring in range(
        math.ceil((bottom + 1) * _RINGS / 2 - 0.5), int((top + 1) * _RINGS / 2 + 0.5)
    ):
        level = (2 * ring + 1) / _RINGS - 1
        reach = (cosine - level * height) / (across * math.sqrt(1 - level * level) + 1e-300)
        half = math.acos(min(max(reach, -1.0), 1.0)) / math.tau
        start = math.atan2(y, x) / math.tau - half
        # Each ring is turned a little, so that no direction of the swarm lines up with the grid.
        start = (start + ring * 0.618034) % 1 * _SECTORS
        changes[ring, math.ceil(start)] += 1
        changes[ring, math.ceil(start + 2 * half * _SECTORS)] -= 1
