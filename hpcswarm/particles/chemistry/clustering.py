"""The thesis's count of clusters from pair distances, and its k-means (Erskine 2016, §5.3.1.2)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import ndimage, signal, spatial
from scipy.cluster import vq

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.particles.chemistry.measures import points_of

BINS, SMOOTHING, PROMINENCE = 100, 2.0, 0.01
"""The Gaussian's deviation is in bins, and a minimum's prominence a share of the peak."""
MOST_PAIRED = 4000
"""A larger swarm's pairs are those of a random sample of this size."""

_STARTS, _ROUNDS = 10, 30


class PairHistogram(NamedTuple):
    """The distances between all pairs of particles.

    Attributes:
        distance: The middle of each bin.
        minima: The bins at which `smoothed` has a prominent minimum.
    """

    distance: Floats
    pairs: Integers
    smoothed: Floats
    minima: Integers

    @property
    def clusters(self) -> int:
        """The thesis's estimate. Clusters that are equally far apart fool it."""
        return len(self.minima) + 1


def pair_histogram(positions: ArrayLike) -> PairHistogram:
    """From positions of shape (particles, 2 or 3)."""
    points = np.random.default_rng(0).permutation(points_of(positions))[:MOST_PAIRED]
    distances = spatial.distance.pdist(points)
    pairs, edges = np.histogram(distances, BINS, (0, distances.max(initial=0) or 1))
    smoothed = ndimage.gaussian_filter1d(pairs.astype(np.float64), SMOOTHING)
    minima, _ = signal.find_peaks(-smoothed, prominence=PROMINENCE * smoothed.max())
    return PairHistogram((edges[:-1] + edges[1:]) / 2, pairs, smoothed, minima)


def clusters(positions: ArrayLike, count: int | None = None) -> Integers:
    """Each particle's cluster by k-means: 0 for the largest, and -1 for a row of NaN.

    Args:
        positions: Shape (particles, 2 or 3).
        count: How many clusters to find; by default `PairHistogram.clusters`.
    """
    points = points_of(positions)
    count = pair_histogram(points).clusters if count is None else count
    if not 1 <= count <= (distinct := len(np.unique(points, axis=0))):
        raise InputError(f"count = {count}: must be from 1 to the {distinct} distinct positions")
    random = np.random.default_rng(0)
    seeded = (vq.kmeans2(points, count, _ROUNDS, minit="++", seed=random) for _ in range(_STARTS))
    trials = [vq.vq(points, centres) for centres, _ in seeded]
    found, _ = min(trials, key=lambda trial: float((trial[1] ** 2).sum()))
    labels = np.full(len(np.asarray(positions)), -1)
    by_size = np.argsort(np.argsort(-np.bincount(found), kind="stable"))
    labels[~np.isnan(np.asarray(positions, np.float64)).any(axis=1)] = by_size[found]
    return labels
