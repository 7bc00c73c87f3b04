"""Flocks of 500 agents, with each score (figures 4.14 and 4.17).

The default size shows only the first movements. One run of 1,000 steps with the count score, made
apart from this study, stretched to 811 by 71 radii and did not split.
"""

import math

import numpy as np

from hpcswarm.engine.result import Run
from hpcswarm.engine.sweeps.means import mean_over_repeats
from hpcswarm.flock import Flock
from hpcswarm.numerics.arrays import Floats
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.flock._common import draw_flock, in_flight_frame, shape
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import NOT_RUN, Measured, ratio
from hpcswarm.studies.sizes import Size

SIZE = Size(300, "one run with each score, of a length that is not given")

MODELS: dict[str, list[str] | list[int]] = {"score": ["count", "continuous"], "horizon": [6, 5]}
SNAPSHOTS = 6


def snapshots(run: Run) -> Floats:
    """An observer: the flock at evenly spaced steps."""
    steps = np.linspace(0, run.schedule.steps, SNAPSHOTS).astype(int)
    return np.array([in_flight_frame(run, step) for step in steps])


def last_fraction(run: Run) -> float:
    """An observer: the main swarm's part of the agents, over the last tenth of the run."""
    return float(run.measures["main_fraction"][-math.ceil(run.schedule.steps / 10) :].mean())


def run(lab: Lab) -> list[Finding]:
    steps, repeats = lab.size((50, 1), (2000, 3))
    found = lab.sweep(
        "flocks",
        Flock(agents=500, box=400),
        MODELS,
        zipped=[list(MODELS)],
        steps=steps,
        every=10,
        repeats=repeats,
        observe=[shape, snapshots, last_fraction],
        keep=True,
        ranks_per_cell=max(1, len(lab.team.threads) // (2 * repeats)),
    )
    for score, frames in zip(MODELS["score"], found["snapshots"][:, 0], strict=True):
        panels = lab.figure(str(score), 9, 6.4).subplots(
            2, SNAPSHOTS // 2, sharex=True, sharey=True
        )
        for k, axes in enumerate(panels.flat):
            draw_flock(axes, frames[k], f"step {k * steps // (SNAPSHOTS - 1)}", lab.size(300, 600))

    def of(name: str, row: int) -> Measured:
        """Fifty steps show the first movements, and say nothing of where they lead."""
        return Measured(*(a[row] for a in mean_over_repeats(found, name))) if lab.full else NOT_RUN

    counted, continuous = (ratio(of("length", row), of("width", row)) for row in (0, 1))
    return [
        Finding(
            Claim("count: the main swarm's part in the end", 0.9, 0, "below"),
            of("last_fraction", 0),
        ),
        Finding(Claim("count: length over width", 2, 0, "above"), counted),
        Finding(
            Claim("length over width, continuous over count", 1, 0, "below"),
            ratio(continuous, counted),
        ),
    ]
