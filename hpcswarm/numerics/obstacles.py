"""What `looking.look` needs in order to see fixed round obstacles among the discs."""

from typing import NamedTuple

import numpy as np

from hpcswarm.numerics import exact, views
from hpcswarm.numerics.arcs import obstacle_arcs
from hpcswarm.numerics.arrays import Complexes, Floats, Integers
from hpcswarm.numerics.compiler import compiled, inlined
from hpcswarm.numerics.generic import version_of
from hpcswarm.numerics.lanes import Lanes, fill, sqrt, store, to_float32
from hpcswarm.numerics.views import Views, bearing_of, first_quadrant_angle


class Cluttered(NamedTuple):
    """Like `Discs`, with obstacles that are the same in every scene. No eye may touch one."""

    x: Floats
    y: Floats
    number: int
    centres: Complexes
    radii: Floats


@version_of(views.number_seen, Cluttered)
@inlined
def _number_seen(bodies: Cluttered) -> int:
    return bodies.number + len(bodies.radii)


@version_of(views.cast_fixed, Cluttered)
@inlined
def _cast_fixed(bodies: Cluttered, seen: Views, row: int, eye_x: Lanes, eye_y: Lanes) -> int:
    for k in range(len(bodies.radii)):
        dx, dy = bodies.centres[k].real - eye_x, bodies.centres[k].imag - eye_y
        # Close to a large obstacle, the tangent's length needs float64.
        leg = sqrt(to_float32(dx * dx + dy * dy - bodies.radii[k] ** 2))
        half = first_quadrant_angle(leg, fill(np.float32(bodies.radii[k])), seen.turn)
        bearing = bearing_of(to_float32(dx), to_float32(dy), seen.turn)
        store(seen.starts, row + k, bearing - half)
        store(seen.ends, row + k, bearing + half)
    return row + len(bodies.radii)


@version_of(exact.exact_arcs, Cluttered)
@compiled
def _exact_arcs(
    bodies: Cluttered,
    seen: Views,
    scene: int,
    eye: complex,
    which: Integers,
    offsets: Complexes,
    heading: float,
) -> Floats:
    return obstacle_arcs(offsets, bodies.centres - eye, bodies.radii, heading, seen.tangent)
