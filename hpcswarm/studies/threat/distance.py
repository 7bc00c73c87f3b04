"""The initial speed and the capture probability against the starting distance (fig. 5.7a).

α = 0.05. The constant c is fitted by least squares to the whole range, which the close starts
dominate.
"""

import numpy as np
from scipy import special

from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.sizes import Size
from hpcswarm.studies.threat import _optima
from hpcswarm.view.colours import BLUE, ORANGE

SIZE = Size(0.1)

_ALPHA, _DRAWN = 0.05, [0.05, 0.1, 0.2, 0.5, 1, 2]

CLAIMS = [
    Claim("Exponent of the initial speed, x0 = 0.05 to 1 (fig. 5.7a)", -1, 0.05),
    Claim("Largest misfit of c/x0, x0 up to 0.5 (fig. 5.7a)", 0, 0.05),
    Claim("Largest misfit of c/x0, x0 up to 2 (fig. 5.7a)", 0, 0.05),
    Claim("Capture probability over a passive particle's, x0 = 0.05 (5.6)", 0.5, 0, "below"),
    Claim("Gain in decades with v ~ 1/sqrt(t), x0 = 0.5 to 0.05 (5.6)", 0, 0, "above"),
]


def run(lab: Lab) -> list[Finding]:
    starts = np.arange(5, 201, lab.size(5, 1)) / 100
    found = _optima.optima(lab, starts, [_ALPHA])
    speeds, captured = found["initial_speed"], found["capture_probability"]
    constant = (speeds / starts).sum() / (1 / starts**2).sum()
    misfits, passive = abs(constant / starts / speeds - 1), special.erfc(starts / 2)
    drifts = found["drift"][np.searchsorted(starts, _DRAWN)]

    left, middle, right = lab.figure("distance", 14, 4.2).subplots(1, 3)
    left.loglog(starts, speeds, ".", color=BLUE, label="optimum")
    left.loglog(starts, constant / starts, color=ORANGE, label=f"{constant:.3g} / x₀")
    left.set(xlabel="x₀", ylabel="initial speed", title=f"α = {_ALPHA}")
    middle.plot(starts, captured, color=BLUE, label="optimum")
    middle.plot(starts, passive, "k:", label="no drift")
    middle.set(xlabel="x₀", ylabel="capture probability")
    left.legend(fontsize="small")
    middle.legend(fontsize="small")
    _optima.draw_drifts(right, drifts, [f"x₀ = {x0:g}" for x0 in _DRAWN])

    decades = dict(zip(_DRAWN, map(_optima.matching_decades, drifts), strict=True))
    return _optima.exactly(
        CLAIMS,
        _optima.exponent_of(starts[starts <= 1], speeds[starts <= 1]),
        misfits[starts <= 0.5].max(),
        misfits.max(),
        captured[0] / passive[0],
        decades[0.05] - decades[0.5],
    )
