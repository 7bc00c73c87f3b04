"""How velocity fluctuations correlate with distance (Charlesworth 2019, §4.2)."""

import math
from typing import NamedTuple, Self

import numpy as np

from hpcswarm.analysis.averages import Average
from hpcswarm.analysis.periodic import Box, three_sides
from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.tree import Sides, apart

MOST_BINS = 4096
_SPARSE = 0.01


def pair_sums(
    positions: Floats,
    velocities: Floats,
    bin_width: float,
    box: Box = None,
    sample: slice = slice(None),
) -> Floats:
    """One frame's part of the correlation function: shape (2, 1 + bins).

    With u an agent's velocity less the mean, row 0 sums u_i·u_j over the pairs in each bin of
    distance, and row 1 counts them. Column 0 is for i = j. Agents of unknown velocity are left out.
    With a `sample` of the agents as i, the sums are estimates.
    """
    known = ~np.isnan(velocities).any(axis=1)
    if not known.any():
        return np.zeros((2, 1))
    places, speeds = positions[known], velocities[known]
    span = np.linalg.norm(np.ptp(places, axis=0))
    sums = np.zeros((2, min(int(span / bin_width) + 3, MOST_BINS + 2)))
    fluctuations = speeds - speeds.mean(axis=0)
    # A swarm that moves as one body has only rounding errors for fluctuations.
    fluctuations *= abs(fluctuations).max() > 1e-9 * abs(speeds).max()
    sides = three_sides(box and tuple(side / bin_width for side in box))
    rows = np.ascontiguousarray(places.T / bin_width), np.ascontiguousarray(fluctuations.T)
    first, _, stride = sample.indices(len(places))
    _add_pairs(*rows, sides, first, stride, sums)
    # The last column has taken the pairs beyond the last bin.
    return sums[:, :-1] * stride


@kernel
def _add_pairs(
    places: Floats, fluctuations: Floats, sides: Sides, first: int, stride: int, sums: Floats
) -> None:
    agents, last = places.shape[1], sums.shape[1] - 1
    squares, products = np.empty(agents), np.empty(agents)
    for i in range(first, agents, stride):
        squares[: i + 1], products[: i + 1] = 0, 0
        for axis in range(len(places)):
            place, fluctuation, side = places[axis], fluctuations[axis], sides[axis]
            for j in range(i + 1):
                squares[j] += apart(place[j], place[i], side) ** 2
                products[j] += fluctuation[j] * fluctuation[i]
        for j in range(i + 1):
            column = 0 if j == i else np.uint64(min(math.sqrt(squares[j]) + 1, last))
            sums[0, int(column)] += products[j]
            sums[1, int(column)] += 1


class Correlation(NamedTuple):
    """The mean of u_i·u_j against distance, over that of u_i·u_i.

    Bins with under 1% of the pairs of the fullest are mostly noise, and are left out.

    Attributes:
        length: Where the function crosses zero after its main peak.
    """

    distances: Floats
    values: Floats
    errors: Floats
    length: Average

    @classmethod
    def from_blocks(cls, blocks: Floats, bin_width: float) -> Self:
        """From `pair_sums` added up over stretches of time. Errors come from leaving each out."""
        blocks = blocks[blocks[:, 1, 0] > 0]
        whole = blocks.sum(axis=0)
        filled = np.flatnonzero(whole[1, 1:] > _SPARSE * whole[1, 1:].max())
        distances = (filled + 0.5) * bin_width
        with np.errstate(divide="ignore", invalid="ignore"):
            means = np.array([sums[0] / sums[1] for sums in (whole, *(whole - blocks))])
            curves = means[:, 1 + filled] / means[:, :1]
        lengths = np.array(
            [_end_of_peak(distances, curve, whole[1, 1 + filled]) for curve in curves]
        )
        length = Average(float(lengths[0]), float(_jackknife(lengths[1:])))
        return cls(distances, curves[0], _jackknife(curves[1:]), length)


def _jackknife(estimates: Floats) -> Floats:
    if len(estimates) < 4:
        return np.full(estimates.shape[1:], np.nan)
    return np.asarray(np.sqrt(len(estimates) - 1) * estimates.std(axis=0))


def _end_of_peak(distances: Floats, curve: Floats, pairs: Floats) -> float:
    """Where the stretch of distances with the greatest sum of u_i·u_j ends.

    Going by sums passes over a dip at short range, and over noise in bins with few pairs.
    """
    known = np.isfinite(curve)
    distances, curve = distances[known], curve[known]
    running = np.concatenate([[0], np.cumsum(curve * pairs[known])])
    end = int((running - np.minimum.accumulate(running)).argmax())
    if not 0 < end < len(curve):
        return math.nan
    return float(np.interp(0, curve[[end, end - 1]], distances[[end, end - 1]]))
