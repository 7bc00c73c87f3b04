"""How too many sensors flatten the count of future views (§3.2 and figure 3.6).

The count is that of the steady move, for agents in settled flocks, with collisions off.
"""

import numpy as np

from hpcswarm.engine.result import Run
from hpcswarm.flock import Flock, scores
from hpcswarm.numerics.arrays import Floats
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import BLUE

SIZE = Size(1.5)

SENSORS = (8, 20, 40, 80, 200, 500, 1500, 4096)
SETTLE = 200


def counts(run: Run) -> dict[str, Floats]:
    """An observer: the count of a steady move by sensors, as its mean and spread over the agents.

    Collisions are off, so that only the views tell the agents' places apart.
    """
    flock = run.state["position"], run.state["heading"]
    table = np.array(
        [scores(*flock, sensors=n, collisions="none", threads=1)[:, 3] for n in SENSORS]
    )
    return {"count": table.mean(axis=1), "variation": table.std(axis=1) / table.mean(axis=1)}


def run(lab: Lab) -> list[Finding]:
    options = {"steps": SETTLE, "every": SETTLE, "repeats": lab.size(8, 100)}
    found = lab.sweep("counts", Flock(), {}, observe=counts, **options)
    count, variation = found["count"], found["variation"]

    labels = {"distinct future views": count, "their spread over places, over the mean": variation}
    for axes, (label, table) in zip(
        lab.figure("sensors", 10, 4).subplots(1, 2), labels.items(), strict=True
    ):
        means, errors, _ = zip(*map(mean_of, table.T), strict=True)
        axes.errorbar(SENSORS, means, errors, color=BLUE, marker="o", capsize=2)
        axes.set(xlabel="sensors", ylabel=label, xscale="log", ylim=(0, None))

    usual, many = SENSORS.index(40), SENSORS.index(200)
    return [
        Finding(
            Claim("Count with 200 sensors over that with 4096: almost all differ", 0.9, 0, "above"),
            mean_of(count[:, many] / count[:, -1]),
        ),
        Finding(
            Claim(
                "Spread of the count over places with 200 sensors: almost none", 0, 0.05, "below"
            ),
            mean_of(variation[:, many]),
        ),
        Finding(
            Claim("That spread over the spread with 40 sensors", 0.5, 0, "below"),
            mean_of(variation[:, many] / variation[:, usual]),
        ),
    ]
