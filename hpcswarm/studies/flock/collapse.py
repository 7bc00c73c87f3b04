"""Without collisions the flock collapses, to a state that is far from its best (figure 4.8).

The horizon is 5. The default size counts future states at every 20th step.
"""

import numpy as np

from hpcswarm.engine.result import Run
from hpcswarm.engine.sweeps.means import mean_over_repeats
from hpcswarm.flock import Flock, scores
from hpcswarm.numerics.arrays import Floats
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.flock._common import draw_flock, last_positions
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import BLUE, ORANGE

SIZE = Size(33, "2,000 steps after settling")

FACTORS = (1, 1.5, 2, 3, 5, 10, 20)


def counts(run: Run) -> dict[str, Floats]:
    """An observer: the mean count of the best move, with the flock enlarged by each factor."""
    settled = slice(run.schedule.first_averaged // run.schedule.every, None)
    frames = list(zip(run.frames["position"][settled], run.frames["heading"][settled], strict=True))

    def mean_count(factor: float, collisions: str) -> float:
        tables = (
            scores(p * factor, h, horizon=5, collisions=collisions, threads=1) for p, h in frames
        )
        return float(np.mean([table.max(axis=1) for table in tables]))

    enlarged = np.array([mean_count(factor, "none") for factor in FACTORS])
    return {"enlarged": enlarged, "with_collisions": np.array(mean_count(1, "swept"))}


def run(lab: Lab) -> list[Finding]:
    steps, every, repeats = lab.size((400, 20, 3), (4000, 1, 5))
    found = lab.sweep(
        "flocks",
        Flock(horizon=5),
        {"collisions": ["none", "swept"]},
        steps=steps,
        every=every,
        repeats=repeats,
        observe=[counts, last_positions],
    )
    (collapsed, usual), (dense, sparse) = found["enlarged"], found["density"]

    panels = lab.figure("collapse", 11, 3.6).subplots(1, 3)
    for axes, positions, title in zip(
        panels, found["last_positions"][:, 0], ("ignored", "avoided"), strict=False
    ):
        draw_flock(axes, positions, f"collisions {title}", 60)
    means = mean_over_repeats(found, "with_collisions")[0]
    panels[2].semilogx(FACTORS, collapsed.mean(axis=0), "o-", color=BLUE, label="collapsed flock")
    panels[2].axhline(usual[:, 0].mean(), color=ORANGE, label="usual flock")
    panels[2].axhline(means[1], color=ORANGE, linestyle="--", label="usual flock, less collisions")
    panels[2].set(xlabel="enlargement", ylabel="future states after the best first move")
    panels[2].legend(frameon=False, fontsize="small")

    best = collapsed[:, collapsed.mean(axis=0).argmax()]
    own = collapsed[:, 0]
    return [
        Finding(
            Claim("density without collisions over that with them", 5, 0, "above"),
            mean_of(dense / sparse),
        ),
        Finding(
            Claim("collapsed flock's states, enlarged over actual", 1, 0, "above"),
            mean_of(best / own),
        ),
        Finding(
            Claim("usual flock's states over the collapsed one's", 1, 0, "above"),
            mean_of(usual[:, 0] / own),
        ),
        Finding(
            Claim("the same, less the usual flock's colliding futures", 1, 0, "above"),
            mean_of(found["with_collisions"][1] / own),
        ),
    ]
