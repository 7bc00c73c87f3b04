"""Means with their errors: of independent values, and of series that are correlated in time."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.numerics.arrays import Floats

_MOST_BLOCKS = 2048
_READ_AT_ONCE = 1 << 18


class Average(NamedTuple):
    """A mean and its standard error. The error is NaN if there are too few values to tell."""

    mean: float
    error: float


def as_numbers(summary: Mapping[str, Average]) -> dict[str, float]:
    """Averages as plain numbers: `order`, `order_error` and so on."""
    return {
        key: number
        for name, (mean, error) in summary.items()
        for key, number in ((name, mean), (f"{name}_error", error))
    }


def mean_and_error(values: ArrayLike) -> Average:
    """The average of independent values."""
    values = np.ravel(values)
    error = values.std(ddof=1) / math.sqrt(len(values)) if len(values) > 1 else math.nan
    return Average(float(values.mean()) if len(values) else math.nan, float(error))


def share_of(hits: float, count: float) -> Average:
    """The part of independent trials that hit. By Laplace's rule, none or all has an error too."""
    chance = (hits + 1) / (count + 2)
    return Average(hits / count, math.sqrt(chance * (1 - chance) / count))


def average(series: Any, first: int = 0) -> Average:
    """The average of `series[first:]`, without its NaNs. An HDF5 dataset is read in pieces."""
    length = max(1, math.ceil((len(series) - first) / _MOST_BLOCKS))
    stride = length * max(1, _READ_AT_ONCE // length)
    sums, counts = [np.empty(0)], [np.empty(0)]
    for start in range(first, len(series), stride):
        values = np.asarray(series[start : start + stride], np.float64)
        known, blocks = ~np.isnan(values), np.arange(0, len(values), length)
        sums.append(np.add.reduceat(np.where(known, values, 0), blocks))
        counts.append(np.add.reduceat(known.astype(np.float64), blocks))
    total, count = np.concatenate(sums), np.concatenate(counts)
    if not count.any():
        return Average(math.nan, math.nan)
    mean = total.sum() / count.sum()
    deviations = (total - mean * count)[count > 0]
    return Average(float(mean), float(_deviation_of_sum(deviations) / count.sum()))


def _deviation_of_sum(deviations: Floats) -> float:
    """Sum the autocovariances in pairs of lags while the pairs stay positive.

    This is the initial positive sequence estimator of Geyer (1992), Statistical Science 7, 473.
    """
    size = len(deviations)
    if size < 8:
        return math.nan
    squares = (deviations * deviations).sum()
    variance, lags = 0.0 - squares, 0
    while lags < size // 2:
        pair = sum((deviations[lag:] * deviations[: size - lag]).sum() for lag in (lags, lags + 1))
        if pair <= 0:
            break
        variance, lags = variance + 2 * pair, lags + 2
    # Each lag in the sum is too small by the variance of the mean that was subtracted.
    return math.sqrt(max(variance, squares) / (1 - min(max(2 * lags - 1, 1) / size, 0.75)))
