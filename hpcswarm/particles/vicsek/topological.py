"""The Voronoi rule as a plain function of arrays."""

import math

import numpy as np

from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.tree import build_tree
from hpcswarm.particles.neighbours import in_slots
from hpcswarm.particles.vicsek.blocks import BLOCK, blocks_for, unsorted
from hpcswarm.particles.vicsek.turning import Noise, turn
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
    blocks = np.arange(blocks_for(len(positions)))
    sums = voronoi_sums(blocks, tree, in_slots(directions, tree.order), math.inf)
    new = np.empty((len(blocks), 2, BLOCK))
    turn(blocks, sums, tree.order, Noise(float(noise), False, seed, purpose, step), 1.0, new)
    return unsorted(new, tree.order)
