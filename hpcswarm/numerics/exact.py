"""One eye's view in float64, for where the rounding of `looking.look` might matter."""

import math

import numpy as np

from hpcswarm.numerics.arcs import covered_arcs
from hpcswarm.numerics.arrays import Complexes, Floats, Integers
from hpcswarm.numerics.compiler import compiled
from hpcswarm.numerics.elementary import direction
from hpcswarm.numerics.generic import generic
from hpcswarm.numerics.views import Bodies, Eyes, Views, offsets_from, scale_of


@compiled
def exact_view(
    views: Views, eyes: Eyes, tile: int, lane: int, bodies: Bodies, first: float, last: float
) -> Floats:
    """Arcs as from `covered_arcs`, which are right from `first` to `last` turns."""
    offsets, which = offsets_from(eyes, tile, lane, bodies), np.empty(bodies.number, np.int64)
    heading = eyes.headings[tile, lane] + views.origin * math.tau
    right, left = direction(-heading - first * math.tau), direction(-heading - last * math.tau)
    # Bodies that cannot reach into the wedge are dropped.
    kept, reach = 0, np.inf if last - first > 0.5 else 1.01 * scale_of(bodies).extent
    for k in range(len(offsets)):
        offset = offsets[k]
        offsets[kept], which[kept] = offset, k
        kept += ((offset * right).imag > -reach) & ((offset * left).imag < reach)
    return exact_arcs(bodies, views, eyes.scenes[tile], which, offsets[:kept], heading)


@generic
@compiled
def exact_arcs(
    discs: Bodies, views: Views, scene: int, which: Integers, offsets: Complexes, heading: float
) -> Floats:
    """The arcs that some of the bodies cover, given their indices and offsets."""
    return covered_arcs(offsets, heading, views.tangent)
