"""How the studies of CriPS compare their runs with the thesis's. See docs/studies-crips.md."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import stats

from hpcswarm.numerics.arrays import Floats
from hpcswarm.studies.claims import Claim, Finding, Measured, mean_of

SIGNIFICANCE = 0.05
_RESAMPLES = 200


class Summary(NamedTuple):
    """Some runs, as the tables give them."""

    mean: float
    deviation: float
    runs: int

    @classmethod
    def of(cls, values: Floats) -> "Summary":
        return cls(float(values.mean()), float(values.std(ddof=1)), len(values))


def bootstrapped(statistic: Callable[[Floats], float], values: Floats) -> Measured:
    """A statistic of groups of runs, which lie along the last axis and are resampled."""
    rng = np.random.default_rng(0)
    draws = (rng.integers(values.shape[-1], size=values.shape) for _ in range(_RESAMPLES))
    again = [statistic(np.take_along_axis(values, draw, -1)) for draw in draws]
    return Measured(float(statistic(values)), float(np.std(again, ddof=1)))


def rounding(printed: Floats) -> Floats:
    """The most that printing three figures can have changed positive numbers."""
    unit: Floats = 10 ** np.floor(np.log10(printed))
    return 0.005 * unit


def same_mean(text: str, published: Summary, values: Floats, rounded: float = 0) -> Finding:
    """A mean agrees if it lies within one published deviation between runs, plus rounding."""
    return Finding(Claim(text, published.mean, published.deviation + rounded), mean_of(values))


def welch(text: str, sign: str, high: Summary, low: Summary) -> Finding:
    """A one-sided Welch test, whose published `sign` is + if `high` has the higher mean, - or 0.

    The statistic is t, and its error is how much it would vary if all runs were made again.
    """
    t = float(stats.ttest_ind_from_stats(*high, *low, equal_var=False).statistic)
    freedom = min(high.runs, low.runs) - 1
    critical = round(float(stats.t.isf(SIGNIFICANCE, freedom)), 2)
    text = f"{text}, Welch's t ({sign})"
    claims = {
        "+": Claim(text, critical, relation="above"),
        "-": Claim(text, -critical, relation="below"),
        "0": Claim(text, 0, critical),
    }
    return Finding(claims[sign], Measured(t, math.sqrt(1 + t * t / (2 * freedom))))


def kruskal_wallis(text: str, groups: Floats) -> Finding:
    """The claim that the rows of `groups` do not all come from one distribution."""
    critical = round(float(stats.chi2.isf(SIGNIFICANCE, len(groups) - 1)), 2)
    found = bootstrapped(lambda rows: float(stats.kruskal(*rows).statistic), groups)
    return Finding(Claim(f"{text}, Kruskal-Wallis H", critical, relation="above"), found)
