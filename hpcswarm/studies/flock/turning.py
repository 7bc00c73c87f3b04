"""Turning a flock by what its agents expect, and by turning them outright (figure 4.18).

The horizon is 5. Agents expect the others to advance and then turn; a flock that expects the turn
first turns far too fast. The naive method adds the turn to every heading after each decision.
"""

import math

import numpy as np
from matplotlib.patches import Circle

from hpcswarm.analysis.groups import main_swarm
from hpcswarm.engine.result import Run
from hpcswarm.flock import Flock
from hpcswarm.flock.steering import turning_radius
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.flock._steering import centres, positions
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import BLUE, GREY, ORANGE

SIZE = Size(18)

METHODS, TURNS = ("expectation", "naive"), (1.875, 3.75, 7.5)


def turn_rate(run: Run) -> float:
    """An observer: degrees per step by which the main swarm's heading grows after settling."""
    first = run.schedule.first_averaged // run.schedule.every
    frames = zip(run.frames["position"][first:], run.frames["heading"][first:], strict=True)
    link = run.model.link_distance()
    courses = [np.exp(1j * heading[main_swarm(place, link)]).sum() for place, heading in frames]
    return math.degrees(np.diff(np.unwrap(np.angle(courses))).mean()) / run.schedule.every


def run(lab: Lab) -> list[Finding]:
    steps, repeats = lab.size((250, 4), (1000, 20))
    found = lab.sweep(
        "turns",
        Flock(horizon=5),
        {"steering": METHODS, "steer": TURNS},
        steps=steps,
        settle=50,
        every=2,
        repeats=repeats,
        observe=[turn_rate, positions],
    )
    radius = turning_radius(10, math.radians(TURNS[1]))
    *panels, rates = lab.figure("turning", 12, 4).subplots(1, 3)
    for k, (axes, method) in enumerate(zip(panels, METHODS, strict=True)):
        frames = found["positions"][k, 1, 0, 25:73]
        axes.plot(frames[..., 0], frames[..., 1], color=BLUE, linewidth=0.3, alpha=0.5)
        middle = tuple(centres(frames).mean(axis=0))
        axes.add_patch(Circle(middle, radius, fill=False, color=ORANGE, linewidth=2, zorder=3))
        axes.set(aspect="equal", title=f"{method}, {TURNS[1]}° a step", xlabel="x", ylabel="y")
        means, errors, _ = zip(*map(mean_of, found["turn_rate"][k]), strict=True)
        rates.errorbar(TURNS, means, errors, fmt="o-", label=method)
    rates.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
    rates.set(xlabel="turn asked for (° a step)", ylabel="turn flown (° a step)")
    rates.legend()

    (expected, naive), kept = found["turn_rate"][:, 1] / TURNS[1], found["main_fraction"][0]
    return [
        Finding(Claim("turn flown over 3.75° asked, by expectation", 1, 0.1), mean_of(expected)),
        Finding(Claim("turn flown over 3.75° asked, naively", 0.9, 0, "below"), mean_of(naive)),
        Finding(Claim("part kept when expecting 3.75°", 0.9, 0, "above"), mean_of(kept[1])),
        Finding(Claim("part kept when expecting 7.5°", 0.9, 0, "below"), mean_of(kept[2])),
    ]
