"""The flock's order, opacity and density across parameters (figure 4.3).

The thesis's text names only the horizon, the turn and the threshold. The speed change of 4 and the
80 sensors are our choices, so they get no verdict. At a horizon of 4 the author's own program gives
an opacity of 0.38, near ours.
"""

import numpy as np

from hpcswarm.engine.sweeps.means import mean_over_repeats
from hpcswarm.flock import Flock
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import BLUE

SIZE = Size(16, "1,000 steps after settling")

VARIANTS: dict[str, dict[str, float]] = {
    "standard": {},
    "horizon 5": {"horizon": 5},
    "horizon 6": {"horizon": 6},
    "turn 10°": {"turn": 10},
    "speed change 4": {"speed_change": 4},
    "80 sensors": {"sensors": 80},
    "threshold 0.3": {"threshold": 0.3},
}
OUR_CHOICES = ("speed change 4", "80 sensors")


def run(lab: Lab) -> list[Finding]:
    varied = sorted({name for changes in VARIANTS.values() for name in changes})
    flocks = [Flock(**changes) for changes in VARIANTS.values()]
    vary = {name: [getattr(flock, name) for flock in flocks] for name in varied}
    steps, repeats = lab.size((400, 3), (2000, 10))
    found = lab.sweep("variants", Flock(), vary, zipped=[varied], steps=steps, repeats=repeats)

    panels = lab.figure("variants", 9, 3.4).subplots(1, 3, sharey=True)
    for axes, name in zip(panels, ("order", "opacity", "density"), strict=True):
        mean, error = mean_over_repeats(found, name)
        axes.errorbar(mean, list(VARIANTS), xerr=error, fmt="o", color=BLUE, capsize=2)
        axes.set_xlabel(name)
    panels[0].invert_yaxis()

    order, opacity = (
        dict(zip(VARIANTS, found[name], strict=True)) for name in ("order", "opacity")
    )
    nearer = np.abs(opacity["standard"] - 0.5) - np.abs(opacity["horizon 6"] - 0.5)
    # The thesis says "typically exceeding ~0.98" and "close to 0.5".
    return [
        *(
            Finding(Claim(f"order, {n}", 0.98, 0.005, "above", n in OUR_CHOICES), mean_of(order[n]))
            for n in VARIANTS
        ),
        *(
            Finding(Claim(f"opacity, {n}", 0.5, 0.1, guessed=n in OUR_CHOICES), mean_of(opacity[n]))
            for n in VARIANTS
        ),
        Finding(
            Claim("opacity comes nearer 0.5 from horizon 4 to 6 by", 0, 0, "above"), mean_of(nearer)
        ),
        Finding(
            Claim("order gained by a turn of 10° over 15°", 0, 0, "above"),
            mean_of(order["turn 10°"] - order["standard"]),
        ),
    ]
