"""The distance from the personal bests to the global best, over the plane (appendix B).

We take "on or just below" the critical curve as within 20% of its α.
"""

import math

import numpy as np
from matplotlib.colors import LogNorm

from hpcswarm.numerics.arrays import Floats
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import Measured, bootstrapped
from hpcswarm.studies.pso import _theory
from hpcswarm.studies.pso._plane import Plane
from hpcswarm.studies.pso._swarms import best_cells
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import CATEGORIES

SIZE = Size(80, "26 × 24 points × 100 runs on each function")

BEST_CELLS = [
    Claim("Share of each function's best 5% inside the critical curve (app. B)", 1, 0.05, "above"),
    Claim("Their median alpha over the critical alpha: 'on or just below' (app. B)", 1, 0.2),
]
ENDED_EARLY = Claim("Share of runs outside the curve that end early (app. B)", 0.5, 0, "above")


def run(lab: Lab) -> list[Finding]:
    plane = Plane.of(lab)
    swarms = plane.swarms(quick_repeats=4)
    costs, curves = swarms["cost"][..., -1], plane.curves
    with np.errstate(divide="ignore"):
        nearness = plane.alphas / np.interp(plane.omegas, curves.omega, curves.critical)[:, None]

    def statistics(runs: Floats) -> list[float]:
        means = runs.mean(axis=-1)
        own = [best_cells(of_function) for of_function in means]
        return [
            float(np.mean([plane.exponent[cells] < 0 for cells in own])),
            float(np.median([nearness[cells] for cells in own])),
        ]

    gaps, label = swarms["gap"].mean(axis=-1), "mean |p − g|"
    panels = plane.draw_each_function(
        "gaps", gaps, costs.mean(axis=-1), label, norm=LogNorm(0.1, 300)
    )
    omegas = curves.omega[1:-1]
    (neutral,), _ = _theory.neutral_curves(lab, [1.0], omegas)
    for axes in panels:
        axes.plot(omegas, neutral, ":", color=CATEGORIES[3], label="neutral, |p − g| = 1")
    plane.add_legend("gaps")

    ended = swarms["diverged"][:, plane.exponent > 0]
    error = math.sqrt(ended.var(axis=-1, ddof=1).mean() / ended.size)
    early = Finding(ENDED_EARLY, Measured(float(ended.mean()), error))
    return [*map(Finding, BEST_CELLS, bootstrapped(statistics, costs)), early]
