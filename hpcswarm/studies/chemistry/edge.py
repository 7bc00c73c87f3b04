"""The yellow separation at which division sets in, for each red one (figure 5.16)."""

import numpy as np

from hpcswarm.engine.result import Run
from hpcswarm.numerics.arrays import Flags, Floats
from hpcswarm.particles.chemistry import Chemistry
from hpcswarm.studies.claims import Claim, Finding, always
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size

SIZE = Size(8, "10 scans at each red separation")

REDS = np.arange(5, 41, 5)
THRESHOLD = 2.5


def last_kl(run: Run) -> float:
    """An observer: what the thesis compares with its `THRESHOLD`."""
    return float(run.measures["kl_divergence"][-1])


def onsets(yellows: Floats, broken: Flags) -> Floats:
    """The first value of each upward scan that breaks the cell, or else its last."""
    first = np.where(broken.any(axis=1), broken.argmax(axis=1), -1)
    return np.take_along_axis(yellows, first, axis=1)


def run(lab: Lab) -> list[Finding]:
    rises = np.geomspace(1, 1.85, lab.size(9, 33))
    yellows = np.round(np.minimum(1.4 * REDS, 40)[:, None] * rises, 2)
    vary = {"separation_2": np.repeat(REDS, len(rises)), "separation_1": yellows.ravel()}
    options = {"steps": 2000, "every": 2000, "repeats": lab.size(4, 10), "observe": last_kl}
    found = lab.sweep("edge", Chemistry(side=50), vary, zipped=[list(vary)], **options)
    shape = (*yellows.shape, -1)
    broken = (found["divided"] + found["fragmented"] > 0).reshape(shape)
    detected = (found["last_kl"] > THRESHOLD).reshape(shape)

    panels = lab.figure("edge", 10, 3.8).subplots(1, 2, sharey=True)
    titles = "by the verdict", f"by KL divergence above {THRESHOLD}"
    for axes, flags, title in zip(panels, (broken, detected), titles, strict=True):
        axes.boxplot(onsets(yellows, flags).T, positions=REDS, widths=2.5)
        axes.set(xlabel="red separation", title=title)
    panels[0].set_ylabel("yellow separation at the onset")

    onset = onsets(yellows, broken)
    low, high = REDS <= 15, REDS >= 25
    ratio = (onset[low] / REDS[low, None]).mean(axis=0)
    slope = np.polyfit(REDS[high], onset[high], 1)[0]
    hump = onset[(REDS == 20) | (REDS == 25)].max(axis=0) - onset[REDS >= 35].mean(axis=0)
    return [
        Finding(Claim("yellow over red at the onset, red up to 15", 2, 0.5), mean_of(ratio)),
        Finding(Claim("slope of the onset, red from 25", 0, 0.5), mean_of(slope)),
        Finding(Claim("onset at red 20 or 25 less that from 35", 0, 0, "above"), mean_of(hump)),
        always("the KL threshold detects a broken cell", detected[broken]),
        always("it passes over a whole one", ~detected[~broken]),
    ]
