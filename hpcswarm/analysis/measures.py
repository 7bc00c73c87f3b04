"""Measures of one frame (Charlesworth 2019, §4.2 and §4.8).

Positions and velocities have the shape (agents, 2 or 3). What is undefined is NaN. A measure
of shape takes no box: give it a group that is `periodic.unwrapped`.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
import scipy

from hpcswarm.analysis import rays, sectors
from hpcswarm.analysis.opacity import covered_fractions
from hpcswarm.analysis.periodic import Box
from hpcswarm.numerics.arrays import Floats, as_complex
from hpcswarm.numerics.compiler import kernel

_MOST_IN_TILES = 2000


def unit_vectors(vectors: Floats) -> Floats:
    """Each vector's direction, or NaN if it has none."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 0, lengths, np.nan))


def order(directions: Floats) -> float:
    """The length of the mean of unit vectors: 1 if all agree, and near 0 in disorder."""
    known = directions[~np.isnan(directions[:, 0])]
    return math.hypot(*known.mean(axis=0)) if len(known) else math.nan


def milling(positions: Floats, directions: Floats) -> float:
    """The length of the mean of r × v, both unit vectors with r from the centre: 1 in a mill."""
    outward = unit_vectors(positions - positions.mean(axis=0))
    one, other = ([0], [1]) if positions.shape[1] == 2 else ([1, 2, 0], [2, 0, 1])
    spins = outward[:, one] * directions[:, other] - outward[:, other] * directions[:, one]
    return order(spins[~np.isnan(spins).any(axis=1)])


def opacity(
    positions: Floats,
    radius: float,
    *,
    tangent: bool = False,
    box: Box = None,
    sample: slice = slice(None),
) -> float:
    """The part of an agent's view that the others cover, averaged over a `sample` of the agents.

    In a box, an agent sees the nearest image of each other.
    """
    centres, eyes = (positions - positions[0]) / radius, np.arange(*sample.indices(len(positions)))
    if positions.shape[1] == 2 and not box and len(eyes) == len(positions) <= _MOST_IN_TILES:
        return float(covered_fractions(as_complex(centres), tangent).mean())
    views, box = (
        sectors if positions.shape[1] == 2 else rays,
        box and tuple(side / radius for side in box),
    )
    return float(views.covered_fractions(centres, tangent, eyes, box).mean())


def _hull(positions: Floats) -> scipy.spatial.ConvexHull | None:
    try:
        return scipy.spatial.ConvexHull(positions)
    except scipy.spatial.QhullError:
        return None


def density(positions: Floats) -> float:
    """Agents per area or volume of their convex hull. NaN if the hull is flat."""
    hull = _hull(positions - positions[0])
    return len(positions) / hull.volume if hull else math.nan


def extent(positions: Floats) -> tuple[float, float]:
    """The largest distance between two agents, and the shortest chord of their hull.

    The chord passes through the agents' centre. A flat hull has a width of 0.
    """
    centred = positions - positions.mean(axis=0)
    if hull := _hull(centred):
        inverses = poles(hull)
        width = _shortest_chord(inverses, (inverses * inverses).sum(axis=1))
        return _diameter(centred[hull.vertices]), width
    if len(centred) < 3:
        return _diameter(centred), 0.0
    principal = np.linalg.svd(centred, full_matrices=False).Vh[:-1]
    flat = centred @ principal.T
    return (float(np.ptp(flat)) if flat.shape[1] == 1 else extent(flat)[0]), 0.0


def _diameter(corners: Floats) -> float:
    blocks = np.array_split(corners, math.ceil(len(corners) / 256))
    return max(float(scipy.spatial.distance.cdist(block, corners).max()) for block in blocks)


def poles(hull: scipy.spatial.ConvexHull) -> Floats:
    """Each face's normal over its distance from 0. A ray u leaves the hull at 1 / max(pole·u)."""
    return np.asarray(hull.equations[:, :-1] / -hull.equations[:, -1:])


@kernel
def _shortest_chord(poles: Floats, squares: Floats) -> float:
    """The shortest line through 0 between the planes of any two faces.

    By the Cauchy-Schwarz inequality, that between those with the poles p and q has the length
    1 / min |w² p - (1 - w)² q|, for w from 0 to 1. `squares` are those of the poles' lengths.
    """
    best = 0.0
    for p in range(len(poles)):
        for q in range(p):
            product = 0.0
            for axis in range(poles.shape[1]):
                product += poles[p, axis] * poles[q, axis]
            w, step = 0.5, 0.25
            while True:
                a, b = w * w, (1 - w) * (1 - w)
                along_p, along_q = a * squares[p] - b * product, b * squares[q] - a * product
                squared = a * along_p + b * along_q
                if squared <= best or step < 1e-16:
                    best = max(best, squared)
                    break
                w += step if w * along_p < (1 - w) * along_q else -step
                step /= 2
    return 1 / math.sqrt(best)


def _tree(positions: Floats, box: Box) -> Any:
    return scipy.spatial.cKDTree(positions, boxsize=box)  # type: ignore[arg-type]


def nearest_neighbour(positions: Floats, box: Box = None) -> Floats:
    """Each agent's distance to the nearest other."""
    if len(positions) < 2:
        return np.full(len(positions), np.nan)
    return np.asarray(_tree(positions, box).query(positions, k=2)[0])[:, 1]


def collisions(positions: Floats, radius: float, box: Box = None) -> int:
    """The number of pairs that overlap. Those that only touch do not."""
    tree = _tree(positions, box)
    return int(tree.count_neighbors(tree, 2 * radius * (1 - 1e-9)) - len(positions)) // 2
