"""Values with their errors, from the runs of a study."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from hpcswarm.numerics.arrays import Flags, Floats
from hpcswarm.numerics.keyed import Purpose, uniforms

_RESAMPLES = 200


class Measured(NamedTuple):
    """Our value and its standard error, which is 0 for an exact value.

    Attributes:
        runs: How many runs the error comes from, if they are few enough to matter.
    """

    value: float
    error: float
    runs: float = math.inf


NOT_RUN = Measured(math.nan, math.nan)
"""For a claim that only the full size can test."""


def mean_of(values: Floats) -> Measured:
    """The mean of independent runs."""
    return Measured(float(values.mean()), float(stats.sem(values)), len(values))


def share_of(flags: Flags) -> Measured:
    """The share of runs, with Agresti and Coull's error, which is not 0 when all agree."""
    size = len(flags) + 4
    centre = (flags.sum() + 2) / size
    return Measured(float(flags.mean()), math.sqrt(centre * (1 - centre) / size))


def difference(a: Measured, b: Measured) -> Measured:
    """One measurement less another that is independent of it."""
    return Measured(a.value - b.value, math.hypot(a.error, b.error), min(a.runs, b.runs))


def ratio(a: Measured, b: Measured) -> Measured:
    """One measurement over another that is independent of it."""
    value = a.value / b.value
    error = math.hypot(a.error, value * b.error) / abs(b.value)
    return Measured(value, error, min(a.runs, b.runs))


def bootstrapped(statistics: Callable[[Floats], ArrayLike], runs: Floats) -> list[Measured]:
    """One statistic or several, of groups of runs that lie along the last axis.

    The errors come from drawing each group's runs again, with replacement.
    """
    count, again = runs.shape[-1], []
    for step in range(_RESAMPLES):
        picks = (count * uniforms(0, Purpose.TIE.value, step, runs.size)).astype(np.intp)
        again.append(np.ravel(statistics(np.take_along_axis(runs, picks.reshape(runs.shape), -1))))
    # Without Bessel's factor, a mean of few runs would get too small an error.
    errors = np.std(again, axis=0, ddof=1) * math.sqrt(count / (count - 1))
    return list(map(Measured, np.ravel(statistics(runs)).astype(float).tolist(), errors.tolist()))
