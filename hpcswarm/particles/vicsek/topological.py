"""The Voronoi rule as a plain function of arrays."""

import math

import numpy as np

from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.tree import build_tree
from hpcswarm.particles.vicsek.turning import Noise, turned
from hpcswarm.particles.vicsek.voronoi import voronoi_sums


def voronoi_directions(
    positions: Floats, directions: Floats, noise: float, seed: int, purpose: int, step: int
) -> Floats:
    """Where particles in the open plane head next. Each then advances along its new direction.

    Args:
        positions, directions: (particles, 2). Directions are unit vectors, as are the results.
        noise: The full width of the uniform angle that is added, in radians.
        seed, purpose, step: The key of the noise, as in `keyed.uniform`.
    """
    tree = build_tree(np.ascontiguousarray(positions, np.float64))
    sums = voronoi_sums(np.arange(len(positions)), tree, directions[tree.order], math.inf)
    result = np.empty((len(positions), 2))
    result[tree.order] = turned(
        sums, tree.order, Noise(float(noise), False, seed, purpose, step), 2
    )
    return result
