"""Where in the (ω, α) plane PSO does best on CEC2013 (figs. 3.1, 3.6, 3.8, 3.10, 3.11).

Good parameters do lie beyond the mean-square curve, but at 2000 iterations the valley follows that
curve more closely than it does the critical one.

Our swarms keep the best of their 25 first points even if they diverge, so their scaled cost stays
well below the 1 of a single random point. The thesis says that its own can exceed 1.
"""

import numpy as np
from matplotlib.colors import LogNorm

from hpcswarm.numerics.arrays import Floats
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import bootstrapped
from hpcswarm.studies.pso._plane import Plane
from hpcswarm.studies.pso._swarms import BUDGETS, best_cells, combined, rescaled
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import CATEGORIES

SIZE = Size(80, "26 × 24 points × 100 runs on each function")

_BUDGETS, _SINGLED_OUT, _SCALED = BUDGETS[:3], (7, 21), (1, 13)
_INSIDE, _OUTSIDE = "inside the critical curve", "outside the mean-square curve"

CLAIMS = [
    *(
        Claim(f"Share of the best 5% {_INSIDE}, {budget} iterations (fig. 3.6)", 1, 0.05, "above")
        for budget in _BUDGETS
    ),
    Claim("Rise in their mean exponent from 20 to 200 iterations (fig. 3.6)", 0, 0, "above"),
    Claim("Rise in their mean exponent from 200 to 2000 iterations (fig. 3.6)", 0, 0, "above"),
    *(
        Claim(f"Share of them {_OUTSIDE}, {budget} iterations (fig. 3.10)", 0, 0.05, "below")
        for budget in _BUDGETS[:2]
    ),
    Claim(f"Number of them {_OUTSIDE}, 2000 iterations (fig. 3.10)", 1, 0.5, "above"),
    *(
        Claim(f"Number of F{number}'s best 5% {_OUTSIDE} (fig. 3.11)", 1, 0.5, "above")
        for number in _SINGLED_OUT
    ),
    Claim(f"Share of each function's own best 5% {_INSIDE} (appendix A)", 1, 0.05, "above"),
    Claim(f"Share of F13's best 5% {_INSIDE} (fig. 3.1)", 1, 0.05, "above"),
    *(
        Claim(f"F{number}'s greatest scaled cost: 'approximately' 1 (fig. 3.8)", 1, 0.5)
        for number in _SCALED
    ),
]


def run(lab: Lab) -> list[Finding]:
    plane = Plane.of(lab)
    costs = np.moveaxis(plane.swarms(quick_repeats=4)["cost"], -1, 0)

    def statistics(runs: Floats) -> list[float]:
        means = runs.mean(axis=-1)
        overall = [best_cells(combined(at_budget)) for at_budget in means]
        own = [best_cells(of_function) for of_function in means[-1]]
        stable, outside = plane.exponent < 0, plane.mean_square > 0
        return [
            *(stable[cells].mean() for cells in overall),
            *np.diff([plane.exponent[cells].mean() for cells in overall]),
            *(outside[cells].mean() for cells in overall[:2]),
            outside[overall[2]].sum(),
            *(outside[own[number - 1]].sum() for number in _SINGLED_OUT),
            float(np.mean([stable[cells] for cells in own])),
            stable[own[13 - 1]].mean(),
            *(rescaled(means[-1])[number - 1].max() for number in _SCALED),
        ]

    _draw(plane, costs.mean(axis=-1))
    return list(map(Finding, CLAIMS, bootstrapped(statistics, costs)))


def _draw(plane: Plane, means: Floats) -> None:
    figure = plane.lab.figure("performance", 10, 8)
    panels, norm = list(figure.subplots(2, 2, sharex=True).flat), LogNorm(0.01, 0.3)
    maps = {f"{n} iterations": combined(m) for n, m in zip(_BUDGETS, means, strict=True)}
    for axes, (title, costs) in zip(panels, maps.items(), strict=False):
        mesh = plane.shade(costs, axes, norm=norm)
        plane.mark_best(costs, axes, marker="o", color=CATEGORIES[4])
        axes.set_title(f"{title}, with the best 5%")
    plane.draw_regions(maps, panels[3])
    panels[3].set_title("The best 5%")
    label = "scaled cost, averaged over 28 functions"
    figure.colorbar(mesh, ax=panels, label=label, shrink=0.6, extend="both")

    figure = plane.lab.figure("scaled", 10, 4)
    panels = list(figure.subplots(1, len(_SCALED)))
    for axes, number in zip(panels, _SCALED, strict=True):
        mesh = plane.shade(rescaled(means[-1])[number - 1], axes, vmin=0, vmax=1)
        axes.set_title(f"F{number}, 2000 iterations")
    figure.colorbar(mesh, ax=panels, label="scaled cost", extend="max")

    # Costs span many decades on some functions and a few percent on others, so ranks are drawn.
    last = means[-1].reshape(len(means[-1]), -1)
    ranks = (100 * last.argsort().argsort() / last.shape[1]).reshape(means[-1].shape)
    plane.draw_each_function(
        "functions", ranks, means[-1], "percentile of the cost", vmin=0, vmax=100
    )
    plane.add_legend("functions")
