"""A blind spot of more than about 150° unsettles the flock (figure 4.10).

Masked sensors in the blind spot read 0. Rescaled ones are all spread over the rest of the view.
"""

from hpcswarm.engine.sweeps.means import mean_over_repeats
from hpcswarm.flock import Flock
from hpcswarm.numerics.arrays import Floats
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import BLUE, GREY, ORANGE

SIZE = Size(18, "10 runs of 500 steps")

SETUPS = (("masked", 4), ("masked", 5), ("rescaled", 5))


def run(lab: Lab) -> list[Finding]:
    quick, full = [64, 140, 180, 210], [0, 64, 100, 120, 140, 160, 180, 210, 240, 270]
    angles, repeats = lab.size((quick, 3), (full, 10))
    sweeps = [
        lab.sweep(
            f"{sensors}-{horizon}",
            Flock(horizon=horizon, blind_sensors=sensors),
            {"blind_spot": angles},
            steps=500,
            settle=400,
            repeats=repeats,
        )
        for sensors, horizon in SETUPS
    ]

    panels = lab.figure("blind-spot", 10, 3.8).subplots(1, 2)
    for axes, name in zip(panels, ("main_fraction", "order"), strict=True):
        for found, (sensors, horizon), colour in zip(
            sweeps, SETUPS, (GREY, BLUE, ORANGE), strict=True
        ):
            means, errors = mean_over_repeats(found, name)
            label = f"{sensors}, horizon {horizon}"
            axes.errorbar(angles, means, errors, fmt="o-", color=colour, label=label)
        axes.set(xlabel="blind spot (°)")
    panels[0].set(ylabel="main swarm's part, steps 400 to 500")
    panels[1].set(ylabel="main swarm's order")
    panels[0].legend(frameon=False)

    small, middling, *wide = (angles.index(angle) for angle in quick)
    short, masked, rescaled = (found["main_fraction"] for found in sweeps)
    order = sweeps[2]["order"]

    def claim(text: str, values: Floats, limit: float, above: bool) -> Finding:
        relation = Claim(text, limit, 0, "above" if above else "below")
        return Finding(relation, mean_of(values.ravel()))

    return [
        claim("part kept at 64°, masked, horizon 4", short[small], 0.9, True),
        claim("part kept at 140°, masked, horizon 5", masked[middling], 0.9, True),
        claim("part kept at 180° and 210°, masked, horizon 4", short[wide], 0.9, False),
        claim("there, gain from horizon 4 to 5", masked[wide] - short[wide], 0, True),
        claim("there, gain from rescaling", rescaled[wide] - masked[wide], 0, True),
        claim("there, part kept, rescaled", rescaled[wide], 0.9, True),
        claim("order lost from 64° to 140°, rescaled", order[small] - order[middling], 0.01, False),
        claim("order lost from 140° to 210°, rescaled", order[middling] - order[wide[1]], 0, True),
    ]
