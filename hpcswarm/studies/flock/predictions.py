"""How well each predictor foresees the flock, four steps ahead (figure 4.6).

The thesis compares snapshots by eye. We measure how far the main swarm's agents end up from where
they were expected, and the *swelling*: the predicted swarm's radius over the true one. The target
order is 0.99, near the self-consistent one.
"""

import numpy as np

from hpcswarm.analysis.groups import main_swarm
from hpcswarm.engine.result import Run
from hpcswarm.flock import Flock
from hpcswarm.flock.predictors import predict
from hpcswarm.numerics.arrays import Array, as_complex, as_pairs
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import BLUE, GREY, ORANGE

SIZE = Size(4, "one snapshot with each predictor", "default")

FLOCKS = {
    "ballistic": Flock(),
    "topological": Flock(predictor="topological", target_order=0.99),
    "order": Flock(predictor="order", target_order=0.99),
}


def foresight(run: Run) -> dict[str, Array]:
    """An observer: the mean miss over the way flown, the mean swelling, and the last prediction."""
    flock, schedule = run.model, run.schedule
    assert isinstance(flock, Flock) and schedule.seed is not None
    positions, headings, misses, swellings = run.frames["position"], run.frames["heading"], [], []
    for step in range(schedule.first_averaged, schedule.steps - flock.horizon + 1):
        state = {"position": positions[step], "heading": headings[step]}
        now, later = as_complex(positions[step]), as_complex(positions[step + flock.horizon])
        expected = now + as_complex(predict(flock, state, schedule.seed, step + 1)[-1])
        members = main_swarm(positions[step], flock.link_distance())
        misses.append(abs(expected - later)[members].mean() / (flock.horizon * flock.speed))
        swellings.append(expected[members].std() / later[members].std())
    shown = [as_pairs(points - now[members].mean()) for points in (now, later, expected)]
    return {"miss": np.mean(misses), "swelling": np.mean(swellings), "shown": np.array(shown)}


def run(lab: Lab) -> list[Finding]:
    steps, repeats = lab.size((300, 5), (2000, 10))
    found = {
        name: lab.sweep(name, flock, {}, steps=steps, repeats=repeats, observe=foresight)
        for name, flock in FLOCKS.items()
    }
    panels = lab.figure("predictions", 12, 4.2).subplots(1, len(FLOCKS))
    styles = (("now", GREY, "."), ("four steps later", BLUE, "o"), ("predicted", ORANGE, "x"))
    for axes, (name, sweep) in zip(panels, found.items(), strict=True):
        for points, (label, colour, marker) in zip(sweep["shown"][0], styles, strict=True):
            axes.plot(*points.T, marker, color=colour, markersize=3, label=label)
        axes.set(aspect="equal", xlim=(-70, 110), ylim=(-90, 90), title=name, xlabel="x")
    panels[0].legend(fontsize="small")

    straight = found.pop("ballistic")
    accurate = Claim("ballistic: miss over the way flown, 'reasonably accurate'", 0.25, 0, "below")
    findings = [Finding(accurate, mean_of(straight["miss"]))]
    for name, sweep in found.items():
        gain = abs(straight["swelling"] - 1) - abs(sweep["swelling"] - 1)
        findings += [
            Finding(
                Claim(f"{name}: swelling, 'virtually identical'", 1, 0.05),
                mean_of(sweep["swelling"]),
            ),
            Finding(Claim(f"{name}: nearer 1 than the ballistic by", 0, 0, "above"), mean_of(gain)),
        ]
    return findings
