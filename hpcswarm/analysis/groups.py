"""Groups of agents: those within a link distance of each other belong together."""

import itertools

import numpy as np
from scipy import sparse, spatial
from scipy.sparse import csgraph

from hpcswarm.numerics.arrays import Floats, Integers

_MOST_LINKS_EACH = 200


def group_labels(positions: Floats, link: float) -> Integers:
    """Each agent's group: 0 for the main swarm, which is the largest, and so on by size.

    Of groups of one size, the one with the earliest agent comes first.
    """
    pairs = _links(positions, link).astype(np.int32)
    # In a small swarm, scipy's conversions would take most of the time. Links in both
    # directions, sorted into rows, need none.
    ends, partners = pairs.ravel(), pairs[:, ::-1].ravel()
    by_end = np.argsort(ends)
    rows = np.searchsorted(ends[by_end], np.arange(len(positions) + 1)).astype(np.int32)
    links = sparse.csr_array((np.ones(len(ends)), partners[by_end], rows), (len(positions),) * 2)
    count, groups = csgraph.connected_components(links, connection="strong")
    if count == 1:
        return groups
    _, earliest, sizes = np.unique(groups, return_index=True, return_counts=True)
    return np.argsort(np.lexsort((earliest, -sizes)))[groups]


def main_swarm(positions: Floats, link: float) -> Integers:
    """The members of the largest group."""
    return np.flatnonzero(group_labels(positions, link) == 0)


def _links(positions: Floats, link: float) -> Integers:
    """Enough pairs within the link distance to join every group, each pair once."""
    tree, agents = spatial.cKDTree(positions), len(positions)
    if agents > _MOST_LINKS_EACH:
        sample = positions[:: agents // 100]
        if np.mean(tree.query_ball_point(sample, link, return_length=True)) > _MOST_LINKS_EACH:
            # All pairs would be too many. A Delaunay triangulation holds a shortest spanning tree.
            corners = spatial.Delaunay(positions - positions[0], qhull_options="QJ Qbb").simplices
            sides = itertools.combinations(range(corners.shape[1]), 2)
            pairs = np.unique(np.sort(np.concatenate([corners[:, s] for s in sides])), axis=0)
            lengths = np.linalg.norm(positions[pairs[:, 0]] - positions[pairs[:, 1]], axis=1)
            return np.compress(lengths <= link, pairs, axis=0)
    return tree.query_pairs(link, output_type="ndarray")
