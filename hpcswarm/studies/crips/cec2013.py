"""CriPS under the CEC2013 protocol, ranked among six competitors (tables 4.9, C and D.1 to D.3).

Swarms have 25 particles, and 10,000 evaluations per dimension. F7 and F9 are not judged in 30 and
50 dimensions, where their published rows have no spread or impossibly small errors. Welch's test is
stricter than our tolerance for a mean. The competitors' means are the published ones.

The thesis defines σ as the box's width, which we use, but its errors fit the box's diagonal better.
With that, 48 runs in 10 dimensions gave means of 4e-7 on F1, 1.7e5 on F2 and 2.9e-6 on F5, near the
published ones; F18's was still 38.
"""

import functools

import numpy as np
from matplotlib.axes import Axes
from scipy import stats

from hpcswarm.numerics.arrays import Floats
from hpcswarm.pso.functions.cec import NUMBERS
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.crips import _panels
from hpcswarm.studies.crips._appendices import COMPETITORS, PROTOCOL
from hpcswarm.studies.crips._statistics import SIGNIFICANCE, Summary, rounding, same_mean
from hpcswarm.studies.crips._swarms import RUNS_ON_CEC, cec_protocol, swarms
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import bootstrapped
from hpcswarm.studies.sizes import Size

SIZE = Size(14, "51 runs of each function in 10, 30 and 50 dimensions")

TABLES = {10: "D.1", 30: "D.2", 50: "D.3"}
RANKS = {10: 4.86, 30: 5.09, 50: 4.95}
RANK_TOLERANCE = 0.25
PLACES = {
    "DE-APC": Claim("Section 4.4.6, mean rank less that of the 15th", 0, relation="above"),
    "GA": Claim("Section 4.4.6, mean rank less that of the 17th", 0, relation="below"),
}
# Appendix D gives these rows no spread, or errors near 0 that no competitor approached.
CORRUPT = {(30, 7), (30, 9), (50, 7), (50, 9)}


def run(lab: Lab) -> list[Finding]:
    dims = lab.size([10], [10, 30, 50])
    errors = np.array(
        [
            swarms(lab, f"dim{dim}", RUNS_ON_CEC, cec_protocol(list(NUMBERS), dim))["cost"]
            for dim in dims
        ]
    )
    tables = np.array([PROTOCOL[dim] for dim in dims])
    panels = lab.figure("errors", 13, 4.5 * len(dims)).subplots(len(dims), squeeze=False)[:, 0]
    findings = []
    for dim, ours, table, axes in zip(dims, errors, tables, panels, strict=True):
        findings += _means(dim, ours, table)
        findings.append(_rank(f"Table C.4, {dim} dimensions", RANKS[dim], ours, table))
        _draw(axes, dim, ours, table)
    _panels.legend(panels[0])
    if lab.full:
        findings.append(_rank("Table 4.9, all dimensions", 4.96, errors, tables))
        findings.append(_rank("Table C.4, F8 to F28", 4.63, errors[:, 7:], tables[:, 7:]))
    for rival, claim in PLACES.items():
        lag = functools.partial(_rank_beyond, 1 + COMPETITORS.index(rival), tables)
        findings.append(Finding(claim, *bootstrapped(lag, errors)))
    return findings


def mean_ranks(means: Floats, table: Floats) -> Floats:
    """The mean ranks of CriPS and of the competitors. Ours are rounded as theirs were."""
    printed = np.char.mod("%.2e", np.maximum(means, _panels.FLOOR)).astype(float)
    field = np.concatenate([printed[..., None], table[..., 2:]], axis=-1)
    ranks: Floats = stats.rankdata(field, axis=-1).reshape(-1, field.shape[-1]).mean(axis=0)
    return ranks


def _means(dim: int, errors: Floats, table: Floats) -> list[Finding]:
    """Each function's mean, and how many of them Welch's test tells from the published ones."""
    sound = np.array([number - 1 for number in NUMBERS if (dim, number) not in CORRUPT])
    means, deviations = table[sound, :2].T
    findings = [
        same_mean(
            f"Table {TABLES[dim]}, F{k + 1}, mean error", Summary(m, d, RUNS_ON_CEC), errors[k], r
        )
        for k, m, d, r in zip(sound, means, deviations, rounding(means), strict=True)
    ]

    def told_apart(runs: Floats) -> float:
        ours = runs.mean(axis=1), runs.std(axis=1, ddof=1), runs.shape[1]
        test = stats.ttest_ind_from_stats(*ours, means, deviations, RUNS_ON_CEC, equal_var=False)
        return float(np.sum(test.pvalue < SIGNIFICANCE))

    by_chance = float(stats.binom.ppf(0.99, len(sound), SIGNIFICANCE))
    text = f"Table {TABLES[dim]}, functions on which Welch's test finds another mean"
    claim = Claim(text, 0, by_chance, "below")
    return [*findings, Finding(claim, *bootstrapped(told_apart, errors[sound]))]


def _rank(text: str, published: float, errors: Floats, table: Floats) -> Finding:
    (found,) = bootstrapped(lambda runs: mean_ranks(runs.mean(axis=-1), table)[0], errors)
    return Finding(Claim(f"{text}, mean rank among seven", published, RANK_TOLERANCE), found)


def _rank_beyond(rival: int, table: Floats, errors: Floats) -> float:
    ranks = mean_ranks(errors.mean(axis=-1), table)
    return float(ranks[0] - ranks[rival])


def _draw(axes: Axes, dim: int, errors: Floats, table: Floats) -> None:
    names = [f"F{number}" for number in NUMBERS]
    axes.plot(table[:, 2:], "x", color="0.6", markersize=4, label="competitors' means")
    _panels.compare(
        axes, dict(zip(names, table[:, 0], strict=True)), dict(zip(names, errors, strict=True))
    )
    axes.set(title=f"{dim} dimensions", ylabel=_panels.ERROR)
