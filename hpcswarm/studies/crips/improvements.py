"""CriPS keeps improving after plain PSO has stagnated (tables 4.3 and 4.4).

The function is Schwefel's.
"""

import numpy as np

from hpcswarm.numerics.arrays import Array
from hpcswarm.pso import Trials
from hpcswarm.studies.claims import Finding
from hpcswarm.studies.crips._panels import legend
from hpcswarm.studies.crips._statistics import Summary, same_mean, welch
from hpcswarm.studies.crips._swarms import BRATTON_KENNEDY, swarms
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.sizes import Size

SIZE = Size(0.3, "30 runs of 50,000 iterations", "default")

RUNS, PERIOD, PERIODS = 30, 10_000, 5
SWARMS = {"method": ["pso", "crips"], "omega": 0.815, "alpha1": 1, "alpha2": 1}
# Means and deviations: of the improvements in each period, and of the final error.
COUNTS = {
    "PSO": [(2255.1, 342.1), (4.1, 9.5), (1.1, 0.55), (10.1, 45.8), (0, 0)],
    "CriPS": [(2499.6, 366.5), (1864.3, 921.4), (217.7, 449.7), (140.4, 540.2), (20.3, 82.4)],
}
ERRORS = {"PSO": (4071.4, 252.5), "CriPS": (2470.5, 506.8)}
SIGNS = "+++00"


def _counts(found: Trials) -> dict[str, Array]:
    return {"improvements": np.diff(found.history["improvements"])}


def run(lab: Lab) -> list[Finding]:
    length = {"objective": "schwefel", "iterations": PERIODS * PERIOD, "every": PERIOD}
    result = swarms(lab, "improvements", RUNS, SWARMS | BRATTON_KENNEDY | length, digest=_counts)
    counts = result["improvements"].transpose(0, 2, 1)
    periods = [f"{k * PERIOD + 1} to {(k + 1) * PERIOD}" for k in range(PERIODS)]

    findings, axes = [], lab.figure("improvements", 8).subplots()
    for k, name in enumerate(COUNTS):
        text = f"Section 4.4.4.1, {name}, mean final error"
        findings.append(same_mean(text, Summary(*ERRORS[name], RUNS), result["cost"][k]))
        for period, cell, runs in zip(periods, COUNTS[name], counts[k], strict=True):
            text = f"Table 4.3, {name}, improvements in iterations {period}"
            findings.append(same_mean(text, Summary(*cell, RUNS), runs, rounded=0.05))
        axes.plot(periods, counts[k].mean(axis=1), f"C{k}o-", label=name)
        axes.plot(periods, np.array(COUNTS[name])[:, 0], f"C{k}x:", label=f"{name}, published")
    for period, sign, pso, crips in zip(periods, SIGNS, *counts, strict=True):
        text = f"Table 4.4, CriPS against PSO in iterations {period}"
        findings.append(welch(text, sign, Summary.of(crips), Summary.of(pso)))

    axes.set_yscale("symlog", linthresh=1)
    axes.set(xlabel="iterations", ylabel="mean number of improvements", ylim=(-0.1, None))
    legend(axes)
    return findings
