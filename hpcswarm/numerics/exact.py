"""One eye's view in float64, for where the rounding of `looking.look` might matter."""

import math

import numpy as np

from hpcswarm.numerics.arcs import covered_arcs
from hpcswarm.numerics.arrays import Complexes, Floats, Integers
from hpcswarm.numerics.compiler import compiled
from hpcswarm.numerics.elementary import direction
from hpcswarm.numerics.generic import generic
from hpcswarm.numerics.lanes import WIDTH, bitmask, load, trailing_zeros
from hpcswarm.numerics.views import Bodies, Eyes, Views, scale_of


@compiled
def exact_view(
    views: Views, eyes: Eyes, tile: int, lane: int, bodies: Bodies, first: float, last: float
) -> Floats:
    """Arcs as from `covered_arcs`, which are right from `first` to `last` turns."""
    scene, eye = eyes.scenes[tile], complex(eyes.x[tile, lane], eyes.y[tile, lane])
    offsets, which = np.empty(bodies.number, np.complex128), np.empty(bodies.number, np.int64)
    x, y = bodies.x[scene], bodies.y[scene]
    heading = eyes.headings[tile, lane] + views.origin * math.tau
    right, left = direction(-heading - first * math.tau), direction(-heading - last * math.tau)
    # Bodies that cannot reach into the wedge are dropped.
    kept, reach = 0, np.inf if last - first > 0.5 else 1.01 * scale_of(bodies).extent
    for group in range(0, bodies.number, WIDTH):
        dx, dy = load(x, group) - eye.real, load(y, group) - eye.imag
        inside = bitmask(
            (dx * right.imag + dy * right.real > -reach) & (dx * left.imag + dy * left.real < reach)
        )
        inside &= (1 << min(bodies.number - group, WIDTH)) - 1
        while inside:
            k, inside = group + trailing_zeros(inside), inside & inside - 1
            offsets[kept], which[kept] = complex(x[k], y[k]) - eye, k
            kept += 1
    return exact_arcs(bodies, views, scene, eye, which, offsets[:kept], heading)


@generic
@compiled
def exact_arcs(
    discs: Bodies,
    views: Views,
    scene: int,
    eye: complex,
    which: Integers,
    offsets: Complexes,
    heading: float,
) -> Floats:
    """The arcs that some of the bodies cover, given their indices and offsets from the eye."""
    return covered_arcs(offsets, heading, views.tangent)
