"""Opacity in the open plane, sixteen eyes at a time: the quickest way for a small swarm."""

import numpy as np

from hpcswarm.numerics.arcs import covered_arcs
from hpcswarm.numerics.arrays import Complexes, Floats, Integers
from hpcswarm.numerics.compiler import kernel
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
                fraction = 0.0
                for arc in covered_arcs(offsets[:-1], 0.0, tangent):
                    fraction += arc[1] - arc[0]
            fractions[order[tile * WIDTH + k]] = fraction
    return fractions
