"""The price α*(x0) that divides useful from useless activity (fig. 5.7b).

The caption puts α* at the greatest curvature of the best fitness against α, and the text at its
greatest slope. On a linear axis the slope is −E, which has no greatest size, so both are taken
against log10 α, for x0 from 0.2 to 2.
"""

import numpy as np
from scipy.interpolate import CubicSpline

from hpcswarm.numerics.arrays import Floats
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.sizes import Size
from hpcswarm.studies.threat import _optima
from hpcswarm.view.colours import BLUE

SIZE = Size(0.5)

_KINDS = ("slope", "curvature")

CLAIMS = [
    claim
    for kind in _KINDS
    for claim in (
        Claim(f"Share of steps in x0 where alpha* falls, by {kind} (5.6)", 1),
        Claim(f"R^2 of a line through alpha*(x0), by {kind} (5.6)", 0.95, 0, "above"),
        Claim(f"R^2 of a line through log alpha*(x0), by {kind} (5.6)", 0.95, 0, "above"),
    )
]


def crossovers(alphas: Floats, energies: Floats) -> tuple[float, float]:
    """α* by each definition. At the optimum dJ/dα = −E, which saves one derivative."""
    slope = CubicSpline(np.log10(alphas), -np.log(10) * alphas * energies)
    fine = np.linspace(slope.x[0], slope.x[-1], 20_001)
    curvature = abs(slope(fine, 1)) / (1 + slope(fine) ** 2) ** 1.5
    return 10 ** fine[abs(slope(fine)).argmax()], 10 ** fine[curvature.argmax()]


def run(lab: Lab) -> list[Finding]:
    alphas = _optima.powers(-4, 2, lab.size(5, 20))
    starts = np.arange(20, 201, lab.size(20, 5)) / 100
    found = _optima.optima(lab, starts, alphas)
    critical = np.array([crossovers(alphas, energies) for energies in found["energy"]]).T

    left, *panels = lab.figure("crossover", 14, 4.2).subplots(1, 3)
    drawn = np.linspace(0, len(starts) - 1, 10).astype(int)
    for k, colour in zip(drawn, _optima.shades(10), strict=True):
        left.semilogx(alphas, found["fitness"][k], color=colour, label=f"x₀ = {starts[k]:g}")
    left.set(xlabel="α", ylabel="best fitness J")
    values = []
    for kind, prices, axes in zip(_KINDS, critical, panels, strict=True):
        axes.plot(starts, prices, "o-", color=BLUE)
        axes.set(xlabel="x₀", ylabel="α*", title=f"Greatest {kind}")
        values.append(np.mean(np.diff(prices) < 0))
        values += [np.corrcoef(starts, y)[0, 1] ** 2 for y in (prices, np.log(prices))]
    left.legend(fontsize="small")
    return _optima.exactly(CLAIMS, *values)
