"""The measures that depend on the shape of a body, for ellipses in the open plane.

`axes` are the semi-axes along and across the unit `directions`, in radii.
"""

from typing import Any

import numpy as np
import scipy

from hpcswarm.numerics import overlaps
from hpcswarm.numerics.arcs import ellipse_arcs
from hpcswarm.numerics.arrays import Complexes, Floats, as_complex
from hpcswarm.numerics.compiler import kernel

Axes = tuple[float, float]


def opacity(positions: Floats, directions: Floats, radius: float, axes: Axes) -> float:
    """The mean part of an agent's view that the others cover."""
    centres = as_complex((positions - positions[0]) / radius)
    # The last digits of an arctangent depend on the CPU.
    return round(_mean_cover(centres, as_complex(directions), *axes), 9)


def collisions(positions: Floats, directions: Floats, radius: float, axes: Axes) -> int:
    """The number of pairs that overlap."""
    tree, centres, facings = (
        scipy.spatial.cKDTree(positions),
        as_complex(positions),
        as_complex(directions),
    )
    first, second = tree.query_pairs(2 * radius * max(axes), output_type="ndarray").T
    offsets = (centres[second] - centres[first]) / facings[first] / radius
    turns = facings[second] / facings[first]
    overlap: Any = overlaps.overlap
    return int(overlap.py_func(offsets.real, offsets.imag, turns.real, turns.imag, *axes).sum())


@kernel
def _mean_cover(centres: Complexes, facings: Complexes, along: float, across: float) -> float:
    offsets, others = np.empty_like(centres[1:]), np.empty_like(facings[1:])
    total = 0.0
    for agent in range(len(centres)):
        for k in range(len(offsets)):
            other = k + (k >= agent)
            offsets[k], others[k] = centres[other] - centres[agent], facings[other]
        for arc in ellipse_arcs(offsets, others, along, across, 0.0):
            total += arc[1] - arc[0]
    return total / len(centres)
