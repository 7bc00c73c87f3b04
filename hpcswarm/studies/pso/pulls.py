"""The valley of good parameters in the (alpha1, alpha2) plane (section 3.4.4).

The thesis gives no values of ω. Ours stand for its negative, small and large inertia.
"""

from typing import Any

import numpy as np
from matplotlib.colors import LogNorm

from hpcswarm.numerics.arrays import Floats
from hpcswarm.pso.stability import critical_alpha
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import bootstrapped
from hpcswarm.studies.pso._plane import SHADES
from hpcswarm.studies.pso._swarms import combined, run_swarms, swarms
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import CATEGORIES

SIZE = Size(230)

_OMEGAS = (-0.5, 0.1, 0.9)
# With a larger share of the critical α in α1, the valley runs into the side of the grid.
_VALLEY_ENDS = 0.6

CLAIMS = [
    Claim("Slope of the best alpha2 against alpha1 at omega = -0.5 (3.4.4)", -1, 0.25),
    Claim("Slope of the best alpha2 against alpha1 at omega = 0.1 (3.4.4)", -1, 0.25),
    Claim("Rise in the valley's spread of alpha from omega = 0.1 to 0.9 (3.4.4)", 0, 0, "above"),
]


def run(lab: Lab) -> list[Finding]:
    count = lab.size(10, 20)
    shares = (np.arange(count) + 0.5) / count
    edges, planes = [round(critical_alpha(omega), 2) for omega in _OMEGAS], []
    for omega, edge in zip(_OMEGAS, edges, strict=True):
        pulls = (edge * shares).round(5)
        axes: dict[str, Any] = {"omega": [omega], "alpha1": pulls, "alpha2": pulls}
        found = run_swarms(lab, f"omega{omega}", swarms, axes, repeats=lab.size(2, 100))
        planes.append(found["cost"][:, 0, ..., -1])
    costs, along = np.array(planes), shares[shares < _VALLEY_ENDS]

    def valley(means: Floats) -> Floats:
        """The best α2 for each α1, as shares of the critical α."""
        return np.array(shares[combined(means)[: len(along)].argmin(axis=1)])

    def statistics(runs: Floats) -> list[float]:
        means = runs.mean(axis=-1)
        negative, small, large = map(valley, means)
        slopes = [np.polyfit(along, floor, 1)[0] for floor in (negative, small)]
        return [*slopes, float(np.std(along + large) - np.std(along + small))]

    figure = lab.figure("pulls", 13, 4.3)
    panels, norm = figure.subplots(1, 3), LogNorm(0.01, 0.3)
    for panel, omega, edge, means in zip(panels, _OMEGAS, edges, costs.mean(axis=-1), strict=True):
        mesh = panel.pcolormesh(*2 * [edge * shares], combined(means).T, cmap=SHADES, norm=norm)
        panel.plot([0, edge], [edge, 0], color="black", label="α₁ + α₂ = critical α for α₁ = α₂")
        panel.plot(edge * along, edge * valley(means), "o", color=CATEGORIES[4], label="best α₂")
        panel.set(title=f"ω = {omega}", xlabel="α₁", ylabel="α₂")
    panels[0].legend(fontsize="small")
    figure.colorbar(mesh, ax=panels, label="scaled cost, averaged over 28 functions", extend="both")
    return list(map(Finding, CLAIMS, bootstrapped(statistics, costs)))
