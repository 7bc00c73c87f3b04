"""The Lyapunov exponent over the plane, and the critical curves (figures 3.4, 3.5 and 3.9).

The thesis read its critical α from a grid with steps of 0.1. Two independent methods agree on ours.
It calls the mean-square curve wrong, but that curve is exact for the stability of the second
moment, as λ = 0 is for almost sure stability.
"""

from typing import Any

import numpy as np
from matplotlib.colors import CenteredNorm

from hpcswarm.pso import stability
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import Measured
from hpcswarm.studies.pso import _theory
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import CATEGORIES
from hpcswarm.view.stability import draw_curves, draw_measure

SIZE = Size(30)

_SPLITS, _MEASURED_ALPHAS = (0.5, 0.0), (0.5, 1.5, 2.5, 3.5, 4.5)

CLAIMS = [
    Claim("Critical alpha at omega = 0.55 (3.4.2.3)", 5, 0.1),
    Claim("Mean-square alpha at omega = 0.55 (3.4.2.3)", 3.94, 0.005),
    Claim("Mean of the critical less the mean-square alpha (fig. 3.5)", 0, 0, "above"),
    Claim("Mean fall in the critical alpha with alpha1 = 0, omega > 0 (fig. 3.5)", 0, 0, "above"),
    Claim("Mean fall in the critical alpha with alpha1 = 0, omega < 0 (fig. 3.5)", 0, 0, "above"),
    Claim("The omega at which that fall is greatest: 'medium' (3.4.4)", 0.5, 0.25),
    Claim("Greatest distance from 1.25 times the mean-square curve (fig. 3.9)", 0.1, 0, "above"),
    Claim("Least rise in the measure's peak from one alpha to the next (fig. 3.4)", 0, 0, "above"),
]


def run(lab: Lab) -> list[Finding]:
    stride = lab.size(2, 1)
    omegas, alphas = np.arange(-22, 23, stride) / 20, np.arange(1, 61, stride) / 10
    vary: dict[str, Any] = {"split": _SPLITS, "omega": omegas, "alpha": alphas}
    found = lab.sweep("exponents", _theory.exponents, vary | {"tolerance": [lab.size(1e-3, 1e-4)]})
    even, lone = _theory.curves(lab, _SPLITS)

    figure = lab.figure("lyapunov", 11, 8)
    (*maps, both), norm = figure.subplots(2, 2).flat[:3], CenteredNorm(halfrange=1)
    for axes, curves, values in zip(maps, (even, lone), found["exponent"][..., 0, 0], strict=True):
        mesh = axes.pcolormesh(omegas, alphas, values.T, cmap="RdBu_r", norm=norm)
        draw_curves(curves, axes).legend(fontsize="small", loc="upper left")
    figure.colorbar(mesh, ax=maps, label="Lyapunov exponent λ", extend="both")
    draw_curves(lone, draw_curves(even, both), CATEGORIES[0])
    both.plot(
        even.omega, 1.25 * even.mean_square, ":", color=CATEGORIES[4], label="1.25 × dashed black"
    )
    both.legend(fontsize="small")
    measures = [stability.invariant_measure(0.7, 0, alpha) for alpha in _MEASURED_ALPHAS]
    for measure, alpha, colour in zip(measures, _MEASURED_ALPHAS, CATEGORIES, strict=False):
        draw_measure(measure, figure.axes[3], colour, f"α₂ = {alpha}")
    figure.axes[3].legend(fontsize="small", title="ω = 0.7, α₁ = 0")

    fall, error = even.critical - lone.critical, _theory.CURVE_ERROR
    widest = int(fall.argmax())
    peaks = [measure.density.max() for measure in measures[1:]]
    measured = [
        Measured(stability.critical_alpha(0.55), error),
        Measured(stability.mean_square_alpha(0.55), 0),
        Measured((even.critical - even.mean_square).mean(), error),
        Measured(fall[even.omega > 0].mean(), error),
        Measured(fall[even.omega < 0].mean(), error),
        Measured(even.omega[widest], (even.omega[widest + 1] - even.omega[widest - 1]) / 4),
        Measured(abs(even.critical - 1.25 * even.mean_square).max(), error),
        Measured(np.diff(peaks).min(), 0),
    ]
    return list(map(Finding, CLAIMS, measured))
