"""How scores and decisions in space converge as the grid of a view is refined.

Each flock flies at the default resolution. Its last state is then scored on each grid, and on one
of 384 rows. A decision agrees if its move is among the best on that finest grid.
"""

import numpy as np

from hpcswarm.engine.result import Run
from hpcswarm.flock import Flock, scores
from hpcswarm.flock.angles import angles_of
from hpcswarm.numerics.arrays import Floats
from hpcswarm.studies.claims import Result
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import CATEGORIES

SIZE = Size(4)

SCORES, ROWS, FINEST = ("count", "continuous", "entropy"), (16, 32, 48, 96, 192), 384


def convergence(run: Run) -> dict[str, Floats]:
    """An observer: for each grid, the scores' mean error and the part of decisions that agree."""
    assert isinstance(run.model, Flock)
    snapshot, score = (run.state["position"], angles_of(run.state)), run.model.score
    *tables, finest = (
        scores(*snapshot, score=score, resolution=rows, threads=1) for rows in (*ROWS, FINEST)
    )
    is_best = [table == table.max(axis=1, keepdims=True) for table in (*tables, finest)]
    return {
        "score_error": abs(np.array(tables) - finest).mean(axis=(1, 2)) / finest.mean(),
        "agreement": np.array(
            [((best & is_best[-1]).sum(1) / best.sum(1)).mean() for best in is_best[:-1]]
        ),
    }


def run(lab: Lab) -> list[Result]:
    agents, repeats = lab.size((50, 3), (100, 10))
    flock, vary = Flock(dim=3, agents=agents), {"score": SCORES}
    found = lab.sweep("grids", flock, vary, steps=60, repeats=repeats, observe=convergence)

    results, names = (
        [],
        {"score_error": "relative error of the scores", "agreement": "decisions that agree"},
    )
    for (name, text), axes in zip(
        names.items(), lab.figure("resolution", 9, 3.6).subplots(1, 2), strict=True
    ):
        for score, values, colour in zip(SCORES, found[name], CATEGORIES, strict=False):
            means = [mean_of(column) for column in values.T]
            axes.errorbar(ROWS, *np.array(means).T[:2], fmt="o-", color=colour, label=score)
            results += [
                Result(f"{text} at {rows} rows, {score}", means[ROWS.index(rows)])
                for rows in (48, 96)
            ]
        axes.set(
            xscale="log",
            xlabel="rows",
            ylabel=text,
            yscale="log" if name == "score_error" else "linear",
        )
        axes.set_xticks(ROWS, map(str, ROWS), minor=False)
        axes.set_xticks([], minor=True)
    axes.legend(frameon=False)
    return results
