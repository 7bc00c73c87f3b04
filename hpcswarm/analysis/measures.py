"""Measures of one frame (Charlesworth 2019, §4.2). Positions have the shape (agents, 2)."""

import math

import numpy as np
from scipy import sparse, spatial
from scipy.sparse import csgraph

from hpcswarm.analysis.opacity import covered_fractions
from hpcswarm.numerics.arrays import Floats, Integers, as_complex


def main_swarm(positions: Floats, link: float) -> Integers:
    """The members of the largest group, where agents within `link` of each other are linked."""
    pairs = spatial.cKDTree(positions).query_pairs(link, output_type="ndarray").astype(np.int32)
    # In a small swarm, scipy's conversions would take most of the time. Links in both
    # directions, sorted into rows, need none.
    ends, partners = pairs.ravel(), pairs[:, ::-1].ravel()
    by_end = np.argsort(ends)
    rows = np.searchsorted(ends[by_end], np.arange(len(positions) + 1)).astype(np.int32)
    links = sparse.csr_array((np.ones(len(ends)), partners[by_end], rows), (len(positions),) * 2)
    _, groups = csgraph.connected_components(links, connection="strong")
    # Of groups of one size, that of the first agent counts, however scipy has numbered them.
    return np.flatnonzero(groups == groups[np.bincount(groups)[groups].argmax()])


def order(directions: Floats) -> float:
    """The length of the mean of unit vectors: 1 if all agree, and near 0 in disorder."""
    return math.hypot(*directions.mean(axis=0))


def opacity(positions: Floats, radius: float, *, tangent: bool = False) -> float:
    """The part of an agent's view that the others cover, averaged over the agents."""
    return float(covered_fractions(as_complex((positions - positions[0]) / radius), tangent).mean())


def density(positions: Floats) -> float:
    """Agents per area of their convex hull. NaN if they lie on a line, and so have no area."""
    try:
        return len(positions) / spatial.ConvexHull(positions - positions[0]).volume
    except spatial.QhullError:
        return math.nan
