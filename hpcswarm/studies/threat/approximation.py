"""The approximate optimal drift of eq. 5.43, by starting distance and by price (fig. 5.4)."""

import numpy as np

from hpcswarm import threat
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.sizes import Size
from hpcswarm.studies.threat import _optima
from hpcswarm.studies.threat._optima import TIMES
from hpcswarm.view.colours import BLUE

SIZE = Size(0.1)

_STARTS = (0.01, 0.05, 0.2, 0.5, 1, 2)

CLAIMS = [
    Claim("Exponent of v from t = 0.01 to 0.1, x0 = 0.01 (fig. 5.4a)", -0.5, 0.05),
    Claim("Exponent of v(0), alpha = 1e-6 to 1e-3, x0 = 0.2 (fig. 5.4b)", -0.5, 0.05),
]


def run(lab: Lab) -> list[Finding]:
    alphas = _optima.powers(-6, 3, 4)
    speeds = np.array([threat.approximate_escape(0.2, alpha).initial_speed for alpha in alphas])
    drifts = np.array([threat.approximate_escape(x0, 0.05).drift(TIMES) for x0 in _STARTS])
    lab.sizes["drifts"] = f"{len(alphas) + len(_STARTS)} points"

    left, right = lab.figure("approximation", 11, 4.5).subplots(1, 2)
    _optima.draw_drifts(left, drifts, [f"x₀ = {x0:g}" for x0 in _STARTS])
    left.set(title="α = 0.05", ylabel="approximate drift v(t)")
    right.loglog(alphas, speeds, color=BLUE, label="eq. 5.44")
    right.loglog(alphas, speeds[0] * (alphas / alphas[0]) ** -0.5, "k:", label="∝ 1/√α")
    right.set(xlabel="α", ylabel="initial speed", title="x₀ = 0.2")
    right.legend(fontsize="small")

    middle, cheap = (TIMES >= 0.01) & (TIMES <= 0.1), alphas <= 1e-3
    return _optima.exactly(
        CLAIMS,
        _optima.exponent_of(TIMES[middle], drifts[0, middle]),
        _optima.exponent_of(alphas[cheap], speeds[cheap]),
    )
