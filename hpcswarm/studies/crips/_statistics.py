"""How the studies of CriPS compare their runs with the thesis's."""

import math
from typing import NamedTuple

import numpy as np
from scipy import stats

from hpcswarm.numerics.arrays import Floats
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.measured import Measured, bootstrapped, mean_of

SIGNIFICANCE = 0.05


class Summary(NamedTuple):
    """Some runs, as the tables give them."""

    mean: float
    deviation: float
    runs: int

    @classmethod
    def of(cls, values: Floats) -> "Summary":
        return cls(float(values.mean()), float(values.std(ddof=1)), len(values))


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
    (found,) = bootstrapped(lambda rows: stats.kruskal(*rows).statistic, groups)
    return Finding(Claim(f"{text}, Kruskal-Wallis H", critical, relation="above"), found)
