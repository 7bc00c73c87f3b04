"""The best alpha at omega = 0.55, for up to 20,000 iterations (figure 3.12)."""

import math

import numpy as np

from hpcswarm.numerics.arrays import Floats
from hpcswarm.pso.stability import critical_alpha, mean_square_alpha
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import bootstrapped
from hpcswarm.studies.pso._swarms import BUDGETS, even_swarms, run_swarms
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import CATEGORIES
from hpcswarm.view.stability import PLANE

SIZE = Size(12, "100 runs at each α")

_OMEGA, _FUNCTIONS = 0.55, (7, 21)

CLAIMS = [
    claim
    for n in _FUNCTIONS
    for claim in (
        Claim(
            f"F{n}: best alpha at 20,000 iterations, against Jiang's (fig. 3.12)", 3.94, 0, "above"
        ),
        Claim(f"F{n}: the same, against the critical alpha (fig. 3.12)", 5, 0, "below"),
        Claim(f"F{n}: its rise from 200 to 20,000 iterations (fig. 3.12)", 0, 0, "above"),
    )
]


def run(lab: Lab) -> list[Finding]:
    alphas = np.arange(200, 601, lab.size(25, 5)) / 100
    swarms = run_swarms(
        lab,
        "swarms",
        even_swarms,
        {"omega": [_OMEGA], "alpha": alphas},
        repeats=lab.size(48, 100),
        functions=_FUNCTIONS,
        iterations=BUDGETS[-1],
    )
    costs = np.moveaxis(swarms["cost"][:, 0], -1, 1)

    def statistics(runs: Floats) -> list[float]:
        means = runs.mean(axis=-1)
        best = alphas[means.argmin(axis=-1)]
        return [value for _, early, _, late in best for value in (late, late, late - early)]

    panels = lab.figure("slice", 11, 4.5).subplots(1, 2)
    for axes, number, of_function in zip(panels, _FUNCTIONS, costs, strict=True):
        for budget, runs, colour, marker in zip(
            BUDGETS, of_function, CATEGORIES, "osD^", strict=False
        ):
            errors = runs.std(axis=-1, ddof=1) / math.sqrt(runs.shape[-1])
            style = {"color": colour, "marker": marker, "markersize": 3, "linewidth": 1}
            axes.errorbar(alphas, runs.mean(axis=-1), errors, **style, label=f"{budget} iterations")
        axes.axvline(critical_alpha(_OMEGA), color="black", label="λ = 0")
        axes.axvline(mean_square_alpha(_OMEGA), color="black", linestyle="--", label="L(2) = 0")
        axes.set(title=f"F{number} at ω = {_OMEGA}", xlabel=PLANE["ylabel"], yscale="log")
    panels[0].set_ylabel("mean cost, less the bias")
    panels[0].legend(fontsize="small")
    return list(map(Finding, CLAIMS, bootstrapped(statistics, costs)))
