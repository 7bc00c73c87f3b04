"""How CriPS's errors depend on the swarm's size and on ε (tables D.4 and D.5).

The default size has the six functions that the thesis discusses. At ε = 5 our swarm diverges,
whereas the thesis finds it nearly indifferent to ε. The notes on σ under `crips-cec2013` apply here
too.
"""

import functools
import math
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from hpcswarm.numerics.arrays import Floats
from hpcswarm.pso.functions.cec import NUMBERS
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.crips import _appendices as appendix
from hpcswarm.studies.crips._panels import ERROR, FLOOR, legend
from hpcswarm.studies.crips._statistics import kruskal_wallis, rounding
from hpcswarm.studies.crips._swarms import RUNS_ON_CEC, cec_protocol, swarms
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import bootstrapped
from hpcswarm.studies.sizes import Size

SIZE = Size(4, "51 runs of each of 28 functions")


class Scan(NamedTuple):
    """A table of appendix D, and the functions on which its text says the parameter matters."""

    table: str
    values: tuple[float, ...]
    means: Floats
    deviations: Floats
    sensitive: tuple[int, ...]


SCANS = {
    "particles": Scan(
        "D.4", appendix.SIZES, appendix.SIZE_MEANS, appendix.SIZE_DEVIATIONS, (1, 10, 12)
    ),
    "epsilon": Scan(
        "D.5", appendix.EPSILONS, appendix.EPSILON_MEANS, appendix.EPSILON_DEVIATIONS, (1, 7, 28)
    ),
}
DISCUSSED = [1, 7, 10, 12, 17, 28]
"""The functions that figures D.4 and D.6 and their text single out."""


def run(lab: Lab) -> list[Finding]:
    numbers, findings = lab.size(DISCUSSED, list(NUMBERS)), []
    for name, scan in SCANS.items():
        errors = swarms(lab, name, RUNS_ON_CEC, cec_protocol(numbers, 10), {name: scan.values})[
            "cost"
        ]
        columns = lab.size(3, 7)
        rows = math.ceil(len(numbers) / columns)
        figure = lab.figure(name, 3 * columns, 0.6 + 2.4 * rows)
        panels = figure.subplots(rows, columns, sharex=True).ravel()
        for number, ours, axes in zip(numbers, errors, panels, strict=True):
            findings += _findings(f"Table {scan.table}, F{number}", name, scan, number, ours)
            _draw(axes, scan, number, ours)
        figure.supxlabel(name)
        figure.supylabel(ERROR)
        legend(panels[0])
    return findings


def _findings(text: str, name: str, scan: Scan, number: int, errors: Floats) -> list[Finding]:
    miss = functools.partial(_largest_miss, scan.means[number - 1], scan.deviations[number - 1])
    claim = Claim(f"{text}, largest miss of a mean, in published deviations", 0, 1, "below")
    findings = [Finding(claim, *bootstrapped(miss, errors))]
    if number in scan.sensitive:
        findings.append(kruskal_wallis(f"{text}, effect of {name}", errors))
    return findings


def _largest_miss(means: Floats, deviations: Floats, errors: Floats) -> float:
    return float(np.max(abs(errors.mean(axis=1) - means) / (deviations + rounding(means))))


def _draw(axes: Axes, scan: Scan, number: int, errors: Floats) -> None:
    low, high = np.maximum(np.quantile(errors, [0.25, 0.75], axis=1), FLOOR)
    axes.fill_between(scan.values, low, high, alpha=0.25, label="middle half of our runs")
    axes.loglog(scan.values, np.maximum(errors.mean(axis=1), FLOOR), "o-", label="our mean")
    published = np.maximum(scan.means[number - 1], FLOOR)
    axes.loglog(scan.values, published, "C3x:", label="published mean")
    axes.set_title(f"F{number}")
