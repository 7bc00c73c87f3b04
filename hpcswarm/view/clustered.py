"""A histogram of pair distances beside the clusters that it suggests."""

import numpy as np
from matplotlib.figure import Figure

from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.particles.chemistry.clustering import PairHistogram
from hpcswarm.view.colours import BLUE, CATEGORIES, GREY, ORANGE


def broadside(positions: Floats) -> Floats:
    """Positions from their median along the two axes of greatest spread, whatever strays do."""
    centred = positions - np.median(positions, axis=0)
    lengths = np.linalg.norm(centred, axis=1)
    core = centred[lengths <= np.percentile(lengths, 90)]
    return np.asarray(centred @ np.linalg.eigh(core.T @ core).eigenvectors[:, :-3:-1])


def draw_clusters(
    figure: Figure, positions: Floats, histogram: PairHistogram, labels: Integers
) -> None:
    """Fill a figure with both."""
    left, right = figure.subplots(1, 2)
    left.step(histogram.distance, histogram.pairs, where="mid", color=GREY, label="pairs")
    left.plot(histogram.distance, histogram.smoothed, color=BLUE, label="smoothed")
    lows = histogram.distance[histogram.minima], histogram.smoothed[histogram.minima]
    left.plot(*lows, "v", color=ORANGE, label="minima")
    left.set(xlabel="distance", ylabel="pairs")
    left.legend(frameon=False)
    x, y = broadside(positions).T
    right.scatter(x, y, s=6, c=np.take(CATEGORIES, labels, mode="wrap"), linewidths=0)
    right.set(xlabel="longest axis", ylabel="second axis")
    right.set_aspect("equal", adjustable="datalim")
