"""The transition to disorder under each neighbour rule (§2.4).

Runs start aligned. Where two phases take turns, the Binder cumulant dips below its value in either.
The default sizes do not settle the kind of transition: the Voronoi cumulant dips too at 128
particles. The noises and sizes were changed after seeing results.
"""

import numpy as np

from hpcswarm.engine.sweeps.means import mean_over_repeats
from hpcswarm.engine.sweeps.storage import Sweep
from hpcswarm.particles.vicsek import Vicsek
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import Measured
from hpcswarm.studies.sizes import Size
from hpcswarm.view.grids import draw_sweep

SIZE = Size(5400)

NOISES = [0.5, 0.58, 0.6, 0.61, 0.6125, 0.615, 0.6175, 0.62, 0.63, 0.7]
FINER = sorted({*NOISES, *(round(0.58 + 0.0025 * k, 4) for k in range(29))})
RESULTS = ("order", "susceptibility", "binder")
# The cumulant is 2/3 in order and 1/3 in disorder. Two phases that take turns pull it below both.
DIP = 0.2


def run(lab: Lab) -> list[Finding]:
    panels, findings = lab.figure("transition", 12, 9).subplots(3, 3, sharex=True), []
    for rule, column in zip(("metric", "nearest", "voronoi"), panels.T, strict=True):
        # The metric rule is much faster, so it gets larger boxes and longer runs.
        sizes, steps = ([512, 1024], 20_000) if rule == "metric" else ([128, 512], 4000)
        found = lab.sweep(
            rule,
            Vicsek(neighbours=rule, headings="aligned"),
            {
                "agents": lab.size(sizes, [512, 2048, 8192]),
                "vectorial_noise": lab.size(NOISES, FINER),
            },
            steps=lab.size(steps, 200_000),
            settle=lab.size(steps, 200_000) // 5,
            repeats=lab.size(1, 4),
        )
        for name, axes in zip(RESULTS, column, strict=True):
            draw_sweep(found, name, axes)
        column[0].set_title(f"{rule} neighbours")
        column[1].set_yscale("log")
        findings += _findings(rule, found)
    return findings


def _findings(rule: str, found: Sweep) -> list[Finding]:
    orders, errors = (table[-1] for table in mean_over_repeats(found, "order"))
    findings = [
        Finding(
            Claim(f"{rule}: order at a noise of 0.5", 0.5, 0, "above"),
            Measured(orders[0], errors[0]),
        ),
        Finding(
            Claim(f"{rule}: order at a noise of 0.7", 0.15, 0, "below"),
            Measured(orders[-1], errors[-1]),
        ),
    ]
    cumulants, errors = (table.ravel() for table in mean_over_repeats(found, "binder"))
    least = Measured(cumulants.min(), errors[np.argmin(cumulants)])
    if rule == "metric":
        findings += [
            Finding(Claim("metric is discontinuous: least Binder cumulant", DIP, 0, "below"), least)
        ]
    if rule == "voronoi":
        findings += [
            Finding(Claim("voronoi is continuous: least Binder cumulant", DIP, 0, "above"), least)
        ]
    return findings
