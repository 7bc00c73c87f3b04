"""Escape along the critical curves, and neutral stability with p and g apart (figs. 3.5, 3.7)."""

import math

import numpy as np

from hpcswarm.numerics.arrays import Floats
from hpcswarm.pso import stability
from hpcswarm.pso.stability.parameters import Ray
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import Measured
from hpcswarm.studies.pso import _theory
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import CATEGORIES
from hpcswarm.view.stability import PLANE

SIZE = Size(13, "100,000 particles at each point")

_SPLITS, _GAPS = {0.5: "α₁ = α₂", 0.0: "α₁ = 0"}, [0.0, 0.1, 1.0, 2.5]

CLAIMS = [
    Claim(
        "Escape probability farthest from 1/2 on the curve, alpha1 = alpha2 (fig. 3.5)", 0.5, 0.05
    ),
    Claim("Escape probability farthest from 1/2 on the curve, alpha1 = 0 (fig. 3.5)", 0.5, 0.05),
    Claim("Mean neutral over critical alpha with p = g (3.2.4)", 1, 0.05),
    Claim("Mean fall from the critical alpha to the neutral, kappa = 1 (fig. 3.7)", 0, 0, "above"),
    Claim("Mean fall in the neutral alpha from kappa = 1 to 10 (fig. 3.7)", 0, 0, "above"),
    Claim("Mean fall in the neutral alpha from kappa = 10 to 25 (fig. 3.7)", 0, 0, "above"),
]


def on_curve(split: float, omega: float, samples: int, seed: int) -> dict[str, float]:
    """A cell: the critical α, and the escape probability there."""
    alpha = stability.critical_alpha(omega, split)
    particle = Ray(omega=omega, split=split).at(alpha)
    # Near ω = -1 the noise is weak, and a particle may take a million steps to meet its fate.
    sizes = {"steps": 10**7, "samples": samples, "seed": seed}
    fate = stability.escape_probability(*particle.values, **sizes, threads=1)
    return {"alpha": alpha, "escaped": fate.escaped, "escaped_error": fate.error}


def run(lab: Lab) -> list[Finding]:
    omegas = np.arange(-90, 91, lab.size(30, 5)) / 100
    vary = {"split": list(_SPLITS), "omega": list(omegas), "samples": [lab.size(10_000, 100_000)]}
    found = lab.sweep("escape", on_curve, vary)
    critical = found["alpha"][0, :, 0, 0]
    escaped, errors = found["escaped"][..., 0, 0], found["escaped_error"][..., 0, 0]
    neutral, spreads = _theory.neutral_curves(lab, _GAPS, omegas)

    left, right = lab.figure("escape", 11, 4.5).subplots(1, 2)
    for k, label in enumerate(_SPLITS.values()):
        left.errorbar(omegas, escaped[k], errors[k], fmt="os"[k], color=CATEGORIES[k], label=label)
    left.axhline(0.5, color="black", linewidth=0.8)
    left.set(title="On the curve λ = 0", xlabel=PLANE["xlabel"], ylabel="escape probability")
    right.plot(omegas, critical, color="black", label="λ = 0")
    for k, gap in enumerate(_GAPS):
        right.plot(
            omegas, neutral[k], f"{'osD^'[k]}:", color=CATEGORIES[k], label=f"|p − g| = {gap:g}"
        )
    right.set(title="Neutral stability over 200 steps, α₁ = α₂", **PLANE)
    left.legend(fontsize="small")
    right.legend(fontsize="small")

    farthest = abs(escaped - 0.5).argmax(axis=1)
    measured = [
        *(Measured(escaped[k, at], errors[k, at]) for k, at in enumerate(farthest)),
        _mean(neutral[0] / critical, spreads[0] / critical),
        _mean(critical - neutral[1], spreads[1]),
        *(_mean(neutral[k] - neutral[k + 1], np.hypot(spreads[k], spreads[k + 1])) for k in (1, 2)),
    ]
    return list(map(Finding, CLAIMS, measured))


def _mean(values: Floats, errors: Floats) -> Measured:
    return Measured(float(values.mean()), math.hypot(*errors) / len(errors))
