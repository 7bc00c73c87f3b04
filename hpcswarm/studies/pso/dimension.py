"""The best parameters of PSO in 2, 5 and 10 dimensions (figure 3.13)."""

import numpy as np

from hpcswarm.numerics.arrays import Floats
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import bootstrapped
from hpcswarm.studies.pso._plane import Plane
from hpcswarm.studies.pso._swarms import best_cells, combined
from hpcswarm.studies.sizes import Size

SIZE = Size(170, "26 × 24 points × 100 runs on each function")

_DIMS = (10, 5, 2)

CLAIMS = [
    Claim(f"Rise in the mean exponent of the best 5% from {change} (fig. 3.13)", 0, 0, "above")
    for change in ("10 to 5 dimensions", "5 to 2 dimensions")
]


def run(lab: Lab) -> list[Finding]:
    plane = Plane.of(lab)
    costs = np.array([plane.swarms(quick_repeats=2, dim=dim)["cost"][..., -1] for dim in _DIMS])

    def maps(means: Floats) -> dict[str, Floats]:
        return {f"{dim} dimensions": combined(m, dim) for dim, m in zip(_DIMS, means, strict=True)}

    def statistics(runs: Floats) -> list[float]:
        means = runs.mean(axis=-1)
        return list(np.diff([plane.exponent[best_cells(m)].mean() for m in maps(means).values()]))

    axes = lab.figure("dimension").add_subplot(title="The best 5% over 28 functions")
    plane.draw_regions(maps(costs.mean(axis=-1)), axes)
    return list(map(Finding, CLAIMS, bootstrapped(statistics, costs)))
