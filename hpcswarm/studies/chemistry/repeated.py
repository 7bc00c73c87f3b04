"""Switching and growth make division repeat (§5.4.7, figures 5.19 and 5.20).

The thesis gives the shares of the species, but no rates. Ours are `switching` 0.001 and `growth`
0.1.
"""

from typing import Any

import numpy as np

from hpcswarm.analysis.groups import group_labels
from hpcswarm.engine.result import Run
from hpcswarm.particles.chemistry import Chemistry, occupancy
from hpcswarm.studies.chemistry._drawing import draw_strip, frames_at
from hpcswarm.studies.claims import Claim, Finding, always
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import INK

SIZE = Size(1.5, "one run of 6,500 steps", "default")

EVERY, SHOWN = 50, np.array([100, 400, 1400, 3350, 6500])
MODEL = Chemistry(switching=0.001, share_2=0.1, growth=0.1, capacity=1200)


def history(run: Run) -> dict[str, Any]:
    """An observer: the yellow clusters of 20 or more at the end, and KL divergences in time."""
    position, species = run.frames["position"], run.frames["species"]
    yellows = position[-1][run.state["present"] & (species[-1] == 0)]
    sizes = np.bincount(group_labels(yellows, MODEL.link_distance()))
    divergences = [
        [occupancy(part).kl_divergence for part in (x, x[kinds == 0], x[kinds == 1])]
        for x, kinds in zip(position, species, strict=True)
    ]
    return {
        "cells": (sizes >= 20).sum(),
        "red_share": species[-1][run.state["present"]].mean(),
        "divergences": divergences,
        "shown": frames_at(run, SHOWN),
    }


def run(lab: Lab) -> list[Finding]:
    repeats = lab.size(8, 40)
    grown = lab.sweep("grown", MODEL, {}, steps=6500, every=EVERY, repeats=repeats, observe=history)
    # Growth alone breaks a swarm up too, so switching is tested without it.
    pure = Chemistry(count_2=0, side=50, share_2=0.1, until="division")
    tested = lab.sweep("pure", pure, {"switching": [0, 0.001]}, steps=4000, repeats=repeats + 2)

    top, bottom = lab.figure("repeated", 12, 6).subfigures(2, 1, squeeze=False).ravel()
    axes, divergences = top.subplots(), grown["divergences"]
    lines = zip(("all", "yellows", "reds"), (INK, *MODEL.species_colours()), strict=True)
    for curve, (label, colour) in zip(divergences[0].T, lines, strict=True):
        axes.plot(EVERY * np.arange(len(curve)), curve, color=colour, label=label)
    axes.set(xlabel="step", ylabel="KL divergence")
    axes.legend(frameon=False)
    draw_strip(bottom.subplots(1, len(SHOWN)), MODEL, grown["shown"][0], SHOWN)

    early, _, late = (part.mean(axis=1) for part in np.array_split(divergences[:, 1:], 3, axis=1))
    measured = {
        Claim("yellow clusters of 20 or more at the end", 4, 0, "above"): grown["cells"],
        Claim("share of reds at the end", 0.1, 0.03): grown["red_share"],
        Claim("KL gained in the first third", 0, 0, "above"): early[:, 0] - divergences[:, 0, 0],
        Claim("KL lost from the first third to the last", 0, 0, "above"): (early - late)[:, 0],
        Claim("KL of reds less that of yellows, last third", 0, 0.5): late[:, 2] - late[:, 1],
    }
    return [
        always("300 yellows alone stay whole", tested["divided"][0] == 0),
        always("with switching they divide", tested["divided"][1] > 0),
        *(Finding(claim, mean_of(values)) for claim, values in measured.items()),
    ]
