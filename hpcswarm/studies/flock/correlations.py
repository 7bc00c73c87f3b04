"""Whether the correlation length grows with the flock, for both scores (figures 4.4a and 4.12).

The horizon is 5. Scale-free correlations have the exponent 1. The default size reaches only 100
agents, which is a short range for an exponent. The correlation length is the first zero after the
function's peak, which passes over the dip at contact range; we changed to that estimator after
seeing results. With the count score, the function of 50 agents barely rises above 0, so its length,
and the exponent from the default's two runs, are fragile.
"""

from typing import Any

import numpy as np

from hpcswarm.analysis.averages import Average
from hpcswarm.analysis.correlations import Correlation
from hpcswarm.engine.result import Run
from hpcswarm.engine.sweeps.means import mean_over_repeats
from hpcswarm.flock import Flock
from hpcswarm.numerics.arrays import Floats
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.swarms import measure
from hpcswarm.view.colours import CATEGORIES
from hpcswarm.view.plots import draw_correlation

SIZE = Size(100, "50 to 200 agents, 1,000 steps after settling")

SCORES = ("count", "continuous")


def correlation(run: Run) -> dict[str, Any]:
    """An observer. The flock's size is the root of its hull's area."""
    found = measure(run, only=["main_size", "density", "correlation_length"], threads=1)
    assert found.correlation is not None
    return {
        "size": np.nanmean(np.sqrt(found.series["main_size"] / found.series["density"])),
        "correlation_length": found.correlation.length.mean,
        "correlation_length_error": found.correlation.length.error,
        "curve": np.stack(found.correlation[:3]),
    }


def run(lab: Lab) -> list[Finding]:
    agents, steps, repeats = lab.size(([50, 75, 100], 400, 2), ([50, 100, 150, 200], 3000, 5))
    vary = {"score": SCORES, "agents": agents}
    found = lab.sweep(
        "flocks", Flock(horizon=5), vary, steps=steps, repeats=repeats, observe=correlation
    )
    sizes = found["size"].mean(axis=-1)
    lengths, errors = mean_over_repeats(found, "correlation_length")

    panels, findings = lab.figure("correlations", 12, 3.8).subplots(1, 3), []
    for row, score in enumerate(SCORES):
        for k, count in enumerate(agents):
            distances, values, bands = found["curve"][row, k, 0]
            curve = Correlation(distances, values, bands, Average(lengths[row, k], errors[row, k]))
            draw_correlation(curve, panels[row], color=CATEGORIES[k], label=f"{count} agents")
        panels[row].set_title(score)
        panels[row].legend(frameon=False)
        style: dict[str, Any] = {"fmt": "os"[row], "color": CATEGORIES[row], "label": score}
        panels[2].errorbar(sizes[row], lengths[row], errors[row], capsize=2, **style)
        claim = Claim(f"exponent of correlation length against size, {score}", 1, 0.3)
        findings.append(
            Finding(
                claim, mean_of(_exponents(found["size"][row], found["correlation_length"][row]))
            )
        )
    panels[2].set(xlabel="root of the hull's area", ylabel="correlation length")
    panels[2].legend(frameon=False)
    return findings


def _exponents(sizes: Floats, lengths: Floats) -> Floats:
    """Each repeat's slope in logarithms, by least squares."""
    centred = np.log(sizes) - np.log(sizes).mean(axis=0)
    return np.asarray((centred * np.log(lengths)).sum(axis=0) / (centred**2).sum(axis=0))
