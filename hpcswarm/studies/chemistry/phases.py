"""The four states of a single species, by density and KL divergence (figs. 5.2, 5.4; table 5.1).

The thesis does not give its species. Ours is the yellow one with a radius of 60, since with its own
a point swarm cannot gather. The states' means are compared; single runs overlap.
"""

import numpy as np

from hpcswarm.analysis.groups import group_labels
from hpcswarm.engine.result import Run
from hpcswarm.particles.chemistry import Chemistry, occupancy
from hpcswarm.studies.chemistry._drawing import draw_swarm, last_frame
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import Measured, difference, mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import CATEGORIES

SIZE = Size(2)

STATES = ("dispersed", "multiple groups", "single cluster", "point swarm")
MODEL = Chemistry(recipe="yellow", radius_1=60)


def final_state(run: Run) -> dict[str, float]:
    """An observer. Groups have ten members or more, and a point is within three steps' flight."""
    position, (species,) = run.state["position"], MODEL.species
    groups = group_labels(position, species.radius / 2)
    shares = np.bincount(groups) / len(position)
    main = position[groups == 0]
    if shares[0] >= 0.9:
        state = "point swarm" if main.var(axis=0).sum() < (3 * species.speed) ** 2 else STATES[2]
    else:
        state = STATES[int(shares[shares * len(position) >= 10].sum() >= 0.5)]
    density, _, divergence = occupancy(position)
    return {"state": STATES.index(state), "log_density": np.log10(density), "last_kl": divergence}


def run(lab: Lab) -> list[Finding]:
    vary = {"cohesion_1": [0, 0.01, 0.03, 0.1, 0.3, 1], "separation_1": [0, 0.1, 1, 10, 30, 100]}
    options = {"steps": 1000, "every": 1000, "repeats": lab.size(3, 20)}
    found = lab.sweep("phases", MODEL, vary, observe=[final_state, last_frame], **options)
    density, divergence = (
        {name: found[measure][found["state"] == k] for k, name in enumerate(STATES)}
        for measure in ("log_density", "last_kl")
    )

    top, bottom = lab.figure("phases", 13, 6.6).subfigures(2, 1, squeeze=False).ravel()
    *maps, plane = top.subplots(1, 3)
    for k, axes in enumerate(bottom.subplots(1, len(STATES))):
        for frame in found["last_frame"][found["state"] == k][:1]:
            draw_swarm(axes, MODEL, frame, STATES[k])
    for axes, name in zip(maps, ("log_density", "last_kl"), strict=True):
        image = axes.imshow(found[name].mean(axis=-1), origin="lower")
        axes.figure.colorbar(image, label="KL divergence" if "kl" in name else "log10 density")
        axes.set_xticks(range(6), map(str, vary["separation_1"]))
        axes.set_yticks(range(6), map(str, vary["cohesion_1"]))
        axes.set(xlabel="separation", ylabel="cohesion")
    for name, colour, marker in zip(STATES, CATEGORIES, "os^D", strict=False):
        plane.scatter(divergence[name], density[name], s=14, c=colour, marker=marker, label=name)
    plane.set(xlabel="KL divergence", ylabel="log10 density")
    plane.legend(frameon=False, fontsize="small", loc="upper left", bbox_to_anchor=(1, 1))

    dispersed, groups, single, point = STATES
    comparisons = [
        ("log10 density", density, single, dispersed),
        ("log10 density", density, point, groups),
        ("KL divergence", divergence, groups, dispersed),
        ("KL divergence", divergence, point, single),
    ]
    return [
        Finding(Claim("states that occur", 4), Measured(len(np.unique(found["state"])), 0)),
        *(
            Finding(
                Claim(f"{text}, {a} less {b}", 0, 0, "above"),
                difference(mean_of(of[a]), mean_of(of[b])),
            )
            for text, of, a, b in comparisons
        ),
    ]
