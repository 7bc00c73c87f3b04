"""A flock's response to one predator, against the growth of the danger zone.

The predator comes head on once the flock has settled. It flies straight on, or chases the centre.
The turn is that of the mean course over the 25 steps from its appearance, and the least order is
that of all the agents in those steps. The main swarm's part is taken 50 steps after it appears.

An agent whose every move ends within the zone moves at random. A zone that grows fast can therefore
cost more agents than none.
"""

import math

import numpy as np

from hpcswarm.analysis.measures import order
from hpcswarm.engine.result import Run
from hpcswarm.flock import Flock
from hpcswarm.studies.claims import Result
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.swarms import open_tracks
from hpcswarm.view.grids import draw_sweep

SIZE = Size(15)

ATTACK, GROWTHS, CHASES = 60, (0, 1, 2, 4, 8), ("straight", "centre")
_SHOWN = {
    "caught": "agents caught",
    "turn_angle": "turn in degrees",
    "least_order": "least order",
    "main_fraction": "main swarm's part",
}


def response(run: Run) -> dict[str, float]:
    """An observer."""
    frames = list(open_tracks(run).frames(range(ATTACK, ATTACK + 26)))
    before, after = (frames[k].directions.mean(axis=0) for k in (0, -1))
    cosine = before @ after / np.linalg.norm(before) / np.linalg.norm(after)
    least = min(order(frame.directions) for frame in frames)
    return {"turn_angle": math.degrees(math.acos(min(cosine, 1))), "least_order": least}


def run(lab: Lab) -> list[Result]:
    results, steps = [], ATTACK + 50
    panels = lab.figure("predator", 12, 5.6).subplots(2, len(_SHOWN))
    for dim, repeats, row in zip((2, 3), lab.size((6, 2), (40, 15)), panels, strict=True):
        flock = Flock(dim=dim, predators=1, attack_step=ATTACK)
        vary = {"danger_growth": GROWTHS, "chase": CHASES}
        options = {"steps": steps, "settle": steps, "repeats": repeats, "paired": True}
        found = lab.sweep(f"attacks-{dim}d", flock, vary, observe=response, **options)
        for (name, text), axes in zip(_SHOWN.items(), row, strict=True):
            draw_sweep(found, name, axes).set(ylabel=f"{text}, {dim}D")
            for growth in (0, 4, 8):
                means = found[name][GROWTHS.index(growth), 0]
                results.append(
                    Result(f"{text} at a growth of {growth}, straight, {dim}D", mean_of(means))
                )
        for growth in (0, 4, 8):
            caught = mean_of(found["caught"][GROWTHS.index(growth), 1])
            results.append(Result(f"agents caught at a growth of {growth}, chased, {dim}D", caught))
    return results
