"""Optimal drifts against the approximation, as energy becomes cheap (fig. 5.6a).

x0 = 0.2. The thesis postulates that the drift falls as 1/√t throughout as α → 0, and computes down
to α = 1e-6. We test that at 1e-8, so a verdict holds only so far down.
"""

import numpy as np

from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.sizes import Size
from hpcswarm.studies.threat import _optima
from hpcswarm.studies.threat._optima import TIMES

SIZE = Size(0.1)

_ALPHAS = [10, 1, 0.1, 1e-2, 1e-4, 1e-6, 1e-8]

CLAIMS = [
    Claim("Largest gap of v(t)/v(0) from eq. 5.43's shape, alpha = 10 (fig. 5.6a)", 0, 0.02),
    Claim("Mean of v(t)/v(0) over that of eq. 5.43, alpha = 1e-6 (fig. 5.6a)", 1, 0, "below"),
    Claim("Exponent of v from t = 0.01 to 0.1, alpha = 1e-6 (fig. 5.6a)", -0.5, 0.05),
    Claim("Gain in decades with v ~ 1/sqrt(t), alpha = 1e-2 to 1e-6 (5.6)", 0, 0, "above"),
    Claim("Exponent of v at t = 0.5, alpha = 1e-8 (postulated in 5.6)", -0.5, 0.1),
]


def run(lab: Lab) -> list[Finding]:
    found = _optima.optima(lab, [0.2], _ALPHAS)
    drifts, labels = found["drift"], [f"α = {alpha:g}" for alpha in _ALPHAS]
    shapes = drifts / found["initial_speed"][:, None]
    approximate = found["approximate_drift"][0] / found["approximate_initial_speed"][0]

    left, right = lab.figure("drifts", 11, 4.5).subplots(1, 2)
    for shape, label, colour in zip(shapes, labels, _optima.shades(len(shapes)), strict=True):
        left.plot(TIMES, shape, color=colour, label=label)
    left.plot(TIMES, approximate, "k--", label="eq. 5.43")
    left.set(xlabel="time", ylabel="v(t) / v(0)", title="x₀ = 0.2")
    left.legend(fontsize="small")
    _optima.draw_drifts(right, drifts, labels)

    at, middle = _ALPHAS.index, (TIMES >= 0.01) & (TIMES <= 0.1)
    return _optima.exactly(
        CLAIMS,
        abs(shapes[at(10)] - approximate).max(),
        float(np.trapezoid(shapes[at(1e-6)], TIMES) / np.trapezoid(approximate, TIMES)),
        _optima.exponent_of(TIMES[middle], drifts[at(1e-6), middle]),
        _optima.matching_decades(drifts[at(1e-6)]) - _optima.matching_decades(drifts[at(1e-2)]),
        float(np.interp(0.5, TIMES[:-1], _optima.exponents(drifts[at(1e-8)]))),
    )
