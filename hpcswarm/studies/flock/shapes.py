"""Larger flocks stretch across their flight, less so with the continuous score (4.13, 4.16).

The horizon is 5. The stretch is the deviation of the positions across the flight, over that along
it.
"""

import numpy as np

from hpcswarm.analysis.groups import main_swarm
from hpcswarm.engine.result import Run
from hpcswarm.flock import Flock
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.flock._common import draw_flock, in_flight_frame, last_positions
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import NOT_RUN, mean_of
from hpcswarm.studies.sizes import Size

SIZE = Size(50, "snapshots of 50 to 200 agents")

SCORES = ("count", "continuous")


def stretch(run: Run) -> float:
    """An observer: the main swarm's deviation across its flight, over that along it."""
    ratios = []
    for step in range(run.schedule.first_averaged, run.schedule.steps + 1, run.schedule.every):
        positions = in_flight_frame(run, step)
        along, across = positions[main_swarm(positions, run.model.link_distance())].std(axis=0)
        ratios.append(across / along)
    return float(np.mean(ratios))


def run(lab: Lab) -> list[Finding]:
    agents, steps, repeats = lab.size(([50, 100], 400, 2), ([50, 100, 200], 2000, 5))
    found = lab.sweep(
        "flocks",
        Flock(horizon=5),
        {"score": SCORES, "agents": agents},
        steps=steps,
        every=10,
        repeats=repeats,
        observe=[stretch, last_positions],
    )
    panels = lab.figure("shapes", 3 * len(agents), 6).subplots(
        2, len(agents), sharex=True, sharey=True
    )
    for row, column in np.ndindex(panels.shape):
        title = f"{agents[column]} agents, {SCORES[row]}"
        draw_flock(
            panels[row, column], found["last_positions"][row, column, 0], title, 0.9 * agents[-1]
        )

    counted, continuous = found["stretch"]
    return [
        Finding(
            Claim(f"stretch across the flight, gain from 50 to {agents[-1]} agents", 0, 0, "above"),
            mean_of(counted[-1] - counted[0]),
        ),
        Finding(
            Claim("stretch of 200 agents, continuous score over count", 1, 0, "below"),
            mean_of(continuous[-1] / counted[-1]) if lab.full else NOT_RUN,
        ),
    ]
