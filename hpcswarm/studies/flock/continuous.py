"""The continuous score gives an ordered flock of marginal opacity (figure 4.12a, §4.7).

The horizon is 5. We take an opacity "extremely close to 0.5" as within 0.05. Both flocks are scored
at their last step with no future cut off, which favours the usual one.
"""

from hpcswarm.engine.result import Run
from hpcswarm.flock import Flock, scores
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.flock._common import draw_flock, last_positions
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size

SIZE = Size(7, "1,000 steps after settling")


def last_score(run: Run) -> float:
    """An observer: the agents' mean score for their best move, with no future cut off."""
    table = scores(
        run.state["position"],
        run.state["heading"],
        collisions="none",
        threads=1,
        score="continuous",
        horizon=5,
    )
    return float(table.max(axis=1).mean())


def run(lab: Lab) -> list[Finding]:
    steps, repeats = lab.size((300, 4), (2000, 5))
    found = lab.sweep(
        "flocks",
        Flock(score="continuous", horizon=5),
        {"collisions": ["swept", "none"]},
        steps=steps,
        every=steps,
        repeats=repeats,
        observe=[last_score, last_positions],
    )
    panels = lab.figure("continuous", 8, 4).subplots(1, 2)
    for axes, positions, title in zip(
        panels, found["last_positions"][:, 0], ("avoided", "ignored"), strict=True
    ):
        draw_flock(axes, positions, f"collisions {title}", 60)

    (sparse, dense), (usual, collapsed) = found["density"], found["last_score"]
    measured = {
        Claim("order", 0.98, 0.005, "above"): found["order"][0],
        Claim("opacity", 0.5, 0.05): found["opacity"][0],
        Claim("density without collisions over that with them", 5, 0, "above"): dense / sparse,
        Claim("usual flock's score over the collapsed one's", 1, 0, "above"): usual / collapsed,
    }
    return [Finding(claim, mean_of(values)) for claim, values in measured.items()]
