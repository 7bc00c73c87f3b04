"""A cell divides unevenly, and its reds rejoin the larger daughter (§5.4.2, table 5.3).

Size ratios scatter by about a third between runs, which is the tolerance. The thesis itself
reports, in figure 5.8, that the pair histogram can miss a minimum.
"""

import numpy as np

from hpcswarm.engine.result import Run
from hpcswarm.particles.chemistry import Chemistry, clusters, pair_histogram
from hpcswarm.studies.chemistry._drawing import draw_strip, frames_at
from hpcswarm.studies.chemistry._outcomes import stages
from hpcswarm.studies.claims import Claim, Finding, always
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.clustered import draw_clusters

SIZE = Size(2, "one run of each mix", "default")

YELLOWS, REDS = (300, 350, 400), (50, 70, 90)
RATIOS = np.array([[1.38, 1.44, 1.10], [1.52, 1.67, 1.57], [4.48, 2.25, 1.55]])


def minima(run: Run) -> dict[str, int]:
    """An observer: the pair histogram's minima at step 30, and 60 steps after the division."""
    after = np.nan_to_num(run.outcome["division_step"] + 60, nan=run.schedule.steps)
    early, late = (len(pair_histogram(f[:, :-1]).minima) for f in frames_at(run, [30, after]))
    return {"minima_before": early, "minima_after": late}


def run(lab: Lab) -> list[Finding]:
    model = Chemistry(until="rejoining")
    options = {
        "steps": 2000,
        "every": 10,
        "repeats": lab.size(40, 200),
        "observe": [stages, minima],
    }
    cell = lab.sweep("cell", model, {}, **options)
    vary = {"count_1": YELLOWS, "count_2": REDS}
    mixes = lab.sweep("mixes", model, vary, steps=2000, repeats=lab.size(12, 100))

    frames, divided = cell["stages"][0], cell["divided"] > 0
    draw_strip(lab.figure("stages", 12, 2.8).subplots(1, 5), model, frames, cell["stage_steps"][0])
    parted = frames[3, :, :-1]
    draw_clusters(lab.figure("clusters", 9, 3.6), parted, pair_histogram(parted), clusters(parted))

    ratios = mixes["size_ratio"]
    return [
        always("300:50 divides", divided),
        always("its daughters differ in size by over 5%", cell["size_ratio"][divided] > 1.05),
        always("its reds join the larger", cell["reds_to_larger"][divided] > 0),
        always(
            "the reds of all nine mixes join the larger", mixes["reds_to_larger"][ratios > 0] > 0
        ),
        always("the pair histogram has no minimum at first", cell["minima_before"] == 0),
        always("it has two after the division", cell["minima_after"][divided] == 2),
        *(
            Finding(
                Claim(f"size ratio, {YELLOWS[row]}:{REDS[column]}", printed, printed / 3),
                mean_of(ratios[row, column][ratios[row, column] > 0]),
            )
            for (row, column), printed in np.ndenumerate(RATIOS)
        ),
    ]
