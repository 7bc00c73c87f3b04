"""The capture probability and the initial speed against the price of energy (fig. 5.6b).

x0 = 0.2. The third panel shows how the capture probability over α creeps up as α falls. The
approximate speed is too high for small α, and too low near α = 0.2.
"""

import math

import numpy as np

from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.sizes import Size
from hpcswarm.studies.threat import _optima
from hpcswarm.view.colours import BLUE, ORANGE

SIZE = Size(0.1)

_X0 = 0.2
_PASSIVE = math.erfc(_X0 / 2)

CLAIMS = [
    Claim("Exponent of the capture probability, alpha = 1e-6 to 1e-3 (fig. 5.6b)", 1, 0.05),
    Claim("Capture probability over a passive particle's, alpha = 1000 (5.6)", 1, 0.01),
    Claim("Approximate over true initial speed, alpha = 1e-3 (fig. 5.6b)", 2, 0, "above"),
    Claim("log10 of the largest alpha where it is 20% too high (5.6)", -2, 0.5),
    Claim("Its largest relative error for alpha from 0.1 up (5.6)", 0, 0.1),
]


def run(lab: Lab) -> list[Finding]:
    alphas = _optima.powers(-8, 3, lab.size(4, 20))
    found = _optima.optima(lab, [_X0], alphas)
    captured, speeds = found["capture_probability"], found["initial_speed"]
    ratios = found["approximate_initial_speed"] / speeds

    panels = lab.figure("price", 14, 4.2).subplots(1, 3)
    labels = {"initial_speed": "initial speed", "capture_probability": "capture probability"}
    for axes, (name, label) in zip(panels, labels.items(), strict=False):
        axes.loglog(alphas, found[name], color=BLUE, label="optimum")
        axes.loglog(alphas, found[f"approximate_{name}"], "--", color=ORANGE, label="eq. 5.43")
        axes.set(xlabel="α", ylabel=label, title=f"x₀ = {_X0}")
    panels[1].axhline(_PASSIVE, color="black", linestyle=":", label="no drift")
    panels[1].set_ylim(captured[0] / 3, 3)
    panels[0].legend(fontsize="small")
    panels[1].legend(fontsize="small")
    cheap = alphas <= 1e-2
    panels[2].semilogx(alphas[cheap], captured[cheap] / alphas[cheap], color=BLUE)
    panels[2].set(xlabel="α", ylabel="capture probability / α", title="Nearly in proportion")

    fitted = (alphas >= 1e-6) & (alphas <= 1e-3)
    return _optima.exactly(
        CLAIMS,
        _optima.exponent_of(alphas[fitted], captured[fitted]),
        captured[-1] / _PASSIVE,
        ratios[alphas == 1e-3][0],
        np.log10(alphas[ratios > 1.2].max()),
        abs(ratios[alphas >= 0.1] - 1).max(),
    )
