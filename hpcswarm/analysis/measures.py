"""Measures of one frame (Charlesworth 2019, §4.2 and §4.8).

Positions and velocities have the shape (agents, 2 or 3). What is undefined is NaN. A measure
of shape takes no box: give it a group that is `periodic.unwrapped`.
"""

import math
from typing import Any

import numpy as np
from scipy import spatial

from hpcswarm.analysis.opacity import covered_fraction, covered_fractions, covered_solid_fractions
from hpcswarm.analysis.periodic import Box, shortest
from hpcswarm.numerics.arrays import Floats, as_complex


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
    in_space = [np.pad(a, [(0, 0), (0, 3 - a.shape[1])]) for a in (outward, directions)]
    spins = np.cross(in_space[0], in_space[1])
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

    In a box, an agent sees the nearest image of each other. The open plane needs no sample.
    """
    eyes, is_solid = np.arange(len(positions))[sample], positions.shape[1] == 3

    def in_box(eye: int) -> float:
        offsets = shortest(positions - positions[eye], box) / radius
        if is_solid:
            return float(covered_solid_fractions(offsets, tangent, np.array([eye]))[0])
        return covered_fraction(np.delete(as_complex(offsets), eye), tangent)

    if box:
        return float(np.mean([in_box(eye) for eye in eyes]))
    centres = (positions - positions[0]) / radius
    if is_solid:
        return float(covered_solid_fractions(centres, tangent, eyes.copy()).mean())
    return float(covered_fractions(as_complex(centres), tangent).mean())


def _hull(positions: Floats) -> spatial.ConvexHull | None:
    try:
        return spatial.ConvexHull(positions)
    except spatial.QhullError:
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
        return _diameter(centred[hull.vertices]), _shortest_chord(hull.equations)
    if len(centred) < 3:
        return _diameter(centred), 0.0
    principal = np.linalg.svd(centred, full_matrices=False).Vh[:-1]
    flat = centred @ principal.T
    return (float(np.ptp(flat)) if flat.shape[1] == 1 else extent(flat)[0]), 0.0


def _diameter(corners: Floats) -> float:
    blocks = np.array_split(corners, math.ceil(len(corners) / 256))
    return max(float(spatial.distance.cdist(block, corners).max()) for block in blocks)


def _shortest_chord(faces: Floats) -> float:
    """Try directions all round, and then ever closer to the best of them."""
    poles, dimensions = faces[:, :-1] / -faces[:, -1:], faces.shape[1] - 1
    steps = np.linspace(-1, 1, 5)
    nearby = np.stack(np.meshgrid(*[steps] * dimensions), axis=-1).reshape(-1, dimensions)
    normals = faces[:: math.ceil(len(faces) / 500), :-1]
    tried = np.concatenate([normals, np.random.default_rng(0).normal(size=(500, dimensions))])
    for spread in 0.05 * 0.4 ** np.arange(8):
        tried = unit_vectors(tried)
        slopes = tried @ poles.T
        chords = 1 / slopes.max(axis=1) - 1 / slopes.min(axis=1)
        tried = tried[chords.argmin()] + spread * nearby
    return float(chords.min())


def _tree(positions: Floats, box: Box) -> Any:
    return spatial.cKDTree(positions, boxsize=box)  # type: ignore[arg-type]


def nearest_neighbour(positions: Floats, box: Box = None) -> Floats:
    """Each agent's distance to the nearest other."""
    if len(positions) < 2:
        return np.full(len(positions), np.nan)
    return np.asarray(_tree(positions, box).query(positions, k=2)[0])[:, 1]


def collisions(positions: Floats, radius: float, box: Box = None) -> int:
    """The number of pairs that overlap. Those that only touch do not."""
    tree = _tree(positions, box)
    return int(tree.count_neighbors(tree, 2 * radius * (1 - 1e-9)) - len(positions)) // 2
