"""The integral equation against the method of images, for a constant drift (figs. 5.3, 5.5a).

The thesis calls the agreement essentially exact and excellent, which we take as within 1% of the
curve's peak. Its own scheme has 2,000 even steps; ours places its steps to meet a tolerance.
"""

import numpy as np

from hpcswarm import threat
from hpcswarm.numerics.arrays import Floats
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.sizes import Size
from hpcswarm.studies.threat import _optima
from hpcswarm.view.colours import BLUE, ORANGE

SIZE = Size(0.1, "2,000 steps in time", "default")

CLAIMS = [
    Claim(f"Largest error of {what}, over its peak", 0, 0.01, "below")
    for what in (
        "P(x, 3) (fig. 5.3)",
        "j(t) by the thesis's scheme (fig. 5.5a)",
        "j(t) by our solver (fig. 5.5a)",
    )
]


def _miss(found: Floats, exact: Floats) -> float:
    return float(abs(found - exact).max() / exact.max())


def run(lab: Lab) -> list[Finding]:
    places = np.linspace(0, 12, 61)
    survivors = threat.first_passage(1.2, 0.5, duration=3).surviving_density(places)
    images = threat.ConstantDrift(x0=1.2, drift=0.5, duration=3).surviving_density(places)
    _, times, stepped = threat.thesis_scheme(0.2, 1, steps=2000)
    solved = threat.first_passage(0.2, 1).density(times)
    exact = threat.ConstantDrift(x0=0.2, drift=1).density(times)
    lab.sizes["scheme"] = f"{len(times) - 1:,} steps in time"

    left, middle, right = lab.figure("solver", 14, 4.2).subplots(1, 3)
    left.plot(places, images, color=ORANGE, label="images")
    left.plot(places, survivors, ".", color=BLUE, label="integral equation")
    left.set(xlabel="position", ylabel="P(x, 3)", title="x₀ = 1.2, v = 0.5")
    middle.semilogx(times[1:], exact[1:], color=ORANGE, label="images")
    middle.semilogx(times[1:], stepped[1:], ".", color=BLUE, markersize=3, label="thesis's scheme")
    middle.set(xlabel="time", ylabel="j(t)", title="x₀ = 0.2, v = 1")
    for density, label in ((stepped, "thesis's scheme"), (solved, "our solver")):
        right.loglog(times[1:], abs(density - exact)[1:], linewidth=0.8, label=label)
    right.set(xlabel="time", ylabel="error of j(t)")
    for axes in (left, middle, right):
        axes.legend(fontsize="small")
    return _optima.exactly(
        CLAIMS, _miss(survivors, images), _miss(stepped, exact), _miss(solved, exact)
    )
