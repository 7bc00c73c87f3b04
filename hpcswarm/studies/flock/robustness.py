"""How a longer horizon holds a flock together from a poor start (figure 4.2).

Each run has the same seed at every horizon. Starts from which neither horizon loses an agent have
no row, since there is nothing to gain.
"""

import numpy as np

from hpcswarm.flock import Flock
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.grids import draw_sweep

SIZE = Size(12, "27 points × 20 runs, 100 steps")

SPREADS = (15, 30, 45)


def run(lab: Lab) -> list[Finding]:
    boxes, repeats = lab.size(([100, 200], 3), ([100, 150, 200], 20))
    vary = {"box": boxes, "spread": SPREADS, "horizon": [4, 5, 6]}
    found = lab.sweep("starts", Flock(), vary, steps=100, settle=100, repeats=repeats, paired=True)

    panels = lab.figure("starts", 10, 3.4).subplots(1, len(boxes), sharey=True)
    for axes, box in zip(panels, boxes, strict=True):
        draw_sweep(found, "main_fraction", axes, at={"box": box})
        axes.set(
            xlabel="deviation of the first headings (°)", ylabel="main swarm's part at step 100"
        )
        axes.label_outer()

    kept = found["main_fraction"]
    gains = np.diff(kept, axis=2).mean(axis=(0, 1))
    findings = [
        Finding(Claim(f"part kept, gain from horizon {h} to {h + 1}", 0, 0, "above"), mean_of(gain))
        for h, gain in zip((4, 5), gains, strict=True)
    ]
    for row, column in np.ndindex(kept.shape[:2]):
        text = f"gain from horizon 4 to 6, box {boxes[row]}, deviation {SPREADS[column]}°"
        gain = kept[row, column, 2] - kept[row, column, 0]
        # Where neither horizon loses anybody, there is nothing to gain.
        if (kept[row, column, ::2] < 1).any():
            findings.append(Finding(Claim(text, 0, 0, "above"), mean_of(gain)))
    return findings
