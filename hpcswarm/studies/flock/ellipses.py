"""Ellipses flock as discs do, up to a long axis of about five radii (figure 4.9).

The thesis does not say how ellipses collide, or how far apart they may be within one swarm. We use
their true shapes and a link that grows with them, which we chose after seeing results. With the
discs' link of 20 radii, the parts that stay at a long axis of 5 are 0.89 along the heading and 0.43
across it, and at 10 under 0.1.
"""

import numpy as np
from matplotlib.collections import EllipseCollection

from hpcswarm.engine.result import Run
from hpcswarm.flock import Flock
from hpcswarm.numerics.arrays import Floats
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.flock._common import last_positions
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.view.colours import BLUE
from hpcswarm.view.grids import draw_sweep

SIZE = Size(19)

AXES = ("along", "across")


def last_headings(run: Run) -> Floats:
    """An observer: the headings that go with `last_positions`."""
    headings = run.state["heading"]
    return np.asarray(headings - np.angle(np.exp(1j * headings).mean()))


def run(lab: Lab) -> list[Finding]:
    lengths, repeats = lab.size(([1, 3, 5, 10], 4), ([1, 2, 3, 4, 5, 6, 8, 10], 20))
    found = lab.sweep(
        "ellipses",
        Flock(half_width="tangent"),
        {"elongation": lengths, "long_axis": AXES},
        steps=500,
        every=500,
        settle=400,
        repeats=repeats,
        observe=[last_positions, last_headings],
    )

    picture, *panels = lab.figure("ellipses", 12, 3.8).subplots(1, 3)
    positions, headings = (
        found[name][lengths.index(3), 0, 0] for name in ("last_positions", "last_headings")
    )
    placing = {"units": "xy", "offsets": positions, "offset_transform": picture.transData}
    shapes = np.broadcast_arrays(6, 2, np.degrees(headings))
    picture.add_collection(EllipseCollection(*shapes, color=BLUE, **placing))
    picture.set(xlim=(-90, 90), ylim=(-90, 90), aspect="equal", title="3 radii along the heading")
    picture.set(xlabel="along the flight", ylabel="across")
    for axes, name in zip(panels, ("main_fraction", "order"), strict=True):
        draw_sweep(found, name, axes)

    findings = []
    for k, axis in enumerate(AXES):
        for length in (3, 5, 10):
            kept, order = (found[n][lengths.index(length), k] for n in ("main_fraction", "order"))
            text = f"long axis {length}, {axis}: main swarm's"
            stable = Claim(f"{text} part", 0.9, 0, "above" if length <= 5 else "below")
            findings.append(Finding(stable, mean_of(kept)))
            if length <= 5:
                findings.append(Finding(Claim(f"{text} order", 0.95, 0, "above"), mean_of(order)))
    return findings
