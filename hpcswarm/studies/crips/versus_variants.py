"""CriPS against the published results of other PSO variants (tables 4.5 to 4.8).

The rivals' values are the published ones. In table 4.6, Griewank's + against Gbest does not follow
from the thesis's own numbers, which give t = 0.8. The thesis omits the domains of table 4.7. We use
±100 for Rosenbrock and Schaffer and ±10 for Rastrigin, which may not be its boxes.
"""

import math
from typing import Any, NamedTuple

from hpcswarm.studies.claims import Finding
from hpcswarm.studies.crips import _panels
from hpcswarm.studies.crips._statistics import Summary, same_mean, welch
from hpcswarm.studies.crips._swarms import BRATTON_KENNEDY, swarms
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.sizes import Size

SIZE = Size(0.2, "30 runs for tables 4.5 and 4.6, and 50 for 4.7 and 4.8", "default")


class Comparison(NamedTuple):
    """A table of means, and the table of tests that follows it.

    Attributes:
        spread: What turns the rivals' printed spreads into deviations between runs.
        rows: For each function, CriPS's mean and deviation, the rivals' means and spreads, and
            whether CriPS beats each rival.
    """

    tables: tuple[str, str]
    runs: int
    protocol: dict[str, Any]
    rivals: tuple[str, ...]
    spread: float
    rows: dict[str, tuple[tuple[float, float], list[tuple[float, float]], str]]


COMPARISONS = {
    "bratton_kennedy": Comparison(
        tables=("4.5", "4.6"),
        runs=30,
        protocol=BRATTON_KENNEDY,
        rivals=("PSO", "Gbest", "Lbest"),
        spread=math.sqrt(30),
        rows={
            "sphere": ((0.00045, 0.00114), [(2.7562, 0.0448), (0, 0), (0, 0)], "+--"),
            "schwefel": ((2884, 522.1), [(4211, 44), (3508, 33), (3360, 34)], "+++"),
            "rastrigin": (
                (34.0739, 23.1707),
                [(400.7194, 4.2981), (140.4876, 4.8538), (144.8155, 4.4066)],
                "+++",
            ),
            "ackley": (
                (19.6452, 0.25027),
                [(20.2769, 0.0082), (17.6628, 1.0232), (17.5891, 1.0264)],
                "+--",
            ),
            "griewank": (
                (0.02386, 0.02879),
                [(1.0111, 0.0031), (0.0308, 0.0063), (0.0009, 0.0005)],
                "++-",
            ),
        },
    ),
    "fernandes": Comparison(
        tables=("4.7", "4.8"),
        runs=50,
        protocol={
            "dim": [30, 30, 30, 30, 2],
            "iterations": [3000, 3000, 3000, 3000, 1000],
            "particles": 20,
            "bound": [100, 100, 10, 600, 100],
        },
        rivals=("BS-PSO",),
        spread=1,
        rows={
            "sphere": ((0.0030, 0.0052), [(0, 0)], "-"),
            "rosenbrock": ((73.7832, 118.864), [(85.6, 79.8)], "0"),
            "rastrigin": ((173.5997, 39.4008), [(202, 41.6)], "+"),
            "griewank": ((0.03978, 0.0485), [(0.0165, 0.0224)], "-"),
            "schaffer": ((0, 0), [(0.00555, 0.0048)], "+"),
        },
    ),
}


def run(lab: Lab) -> list[Finding]:
    return [finding for name in COMPARISONS for finding in _compare(lab, name)]


def _compare(lab: Lab, name: str) -> list[Finding]:
    tables, runs, protocol, rivals, spread, rows = COMPARISONS[name]
    errors = swarms(lab, name, runs, {"objective": list(rows), **protocol})["cost"]
    panels = lab.figure(name, 13, 4).subplots(1, len(rows))
    means, tests = [], []
    for (function, (crips, cells, signs)), ours, axes in zip(
        rows.items(), errors, panels, strict=True
    ):
        text = f"Table {tables[0]}, {function}, CriPS, mean error"
        means.append(same_mean(text, Summary(*crips, runs), ours, rounded=5e-5))
        published = {"CriPS": crips[0]}
        for rival, (mean, printed), sign in zip(rivals, cells, signs, strict=True):
            text = f"Table {tables[1]}, {function}, CriPS against {rival}"
            tests.append(welch(text, sign, Summary(mean, printed * spread, runs), Summary.of(ours)))
            published[rival] = mean
        _panels.compare(axes, published, {"CriPS": ours})
        axes.set_title(function)
    panels[0].set_ylabel(_panels.ERROR)
    _panels.legend(panels[0])
    return means + tests
