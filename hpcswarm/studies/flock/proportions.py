"""The length and width of 200 agents, and the places they can reach (table 4.1, figure 4.15).

The tolerances are the table's own deviations. Its width is nearer that of `--collisions endpoint
--half-width tangent`, about 46, than that of the defaults. We do not know which conventions the
thesis used there.
"""

import numpy as np

from hpcswarm.engine.sweeps.means import mean_over_repeats
from hpcswarm.flock import Flock
from hpcswarm.flock.futures import graph_of
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.flock._common import shape
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import NOT_RUN, Measured
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import BLUE

SIZE = Size(46, "6 points, 200 agents, 1,000 steps after settling")

# By turn and speed change: the length and the width, each with its deviation.
PUBLISHED = {
    (15, 2): ((294, 29), (39.5, 4.5)),
    (10, 2): ((276, 31), (30.4, 4.3)),
    (5, 2): ((258, 68), (18.5, 2.7)),
    (15, 1): ((328, 44), (31.8, 5.7)),
    (15, 4): ((305, 15), (45.9, 5.3)),
    (15, 6): ((316, 28), (54.0, 6.1)),
}


def run(lab: Lab) -> list[Finding]:
    rows, steps, repeats = lab.size((1, 1000, 1), (len(PUBLISHED), 2000, 3))
    turns, changes = zip(*list(PUBLISHED)[:rows], strict=True)
    found = lab.sweep(
        "flocks",
        Flock(agents=200, horizon=5),
        {"turn": turns, "speed_change": changes},
        zipped=[("turn", "speed_change")],
        steps=steps,
        every=5,
        repeats=repeats,
        observe=shape,
    )
    findings = []
    for row, ((turn, change), published) in enumerate(PUBLISHED.items()):
        for name, (mean, deviation) in zip(("length", "width"), published, strict=True):
            ours = (
                Measured(*(a[row] for a in mean_over_repeats(found, name)))
                if row < rows
                else NOT_RUN
            )
            findings.append(
                Finding(
                    Claim(f"{name}, turn {turn}°, speed change {change}", mean, deviation), ours
                )
            )

    panels, aspects = lab.figure("end-points", 8, 7).subplots(2, 3, sharex=True, sharey=True), {}
    for axes, (turn, change) in zip(panels.flat, PUBLISHED, strict=True):
        graph = graph_of(Flock(turn=turn, speed_change=change).moves, 1, 5)
        ends = graph.positions[graph.levels[-2] :]
        aspects[turn, change] = np.ptp(ends.imag) / np.ptp(ends.real)
        axes.scatter(ends.real, ends.imag, s=2, color=BLUE, linewidths=0)
        axes.set(aspect="equal", xlabel="along the flight", ylabel="across")
        axes.set_title(f"turn {turn}°, speed change {change}", fontsize="medium")
        axes.label_outer()
    for text, value in {
        "end points' spread across the flight over that along it": aspects[15, 2],
        "the same, for a turn of 15° over one of 10°": aspects[15, 2] / aspects[10, 2],
        "the same, for a speed change of 1 over one of 2": aspects[15, 1] / aspects[15, 2],
    }.items():
        findings.append(Finding(Claim(text, 1, 0, "above"), Measured(value, 0)))
    return findings
