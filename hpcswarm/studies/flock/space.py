"""Order, opacity, shape and correlation length against the size of a flock in space.

The extents are the main swarm's standard deviations along its flight, sideways and upwards. An
exponent is the slope in logarithms against the number of agents. It leaves out a repeat in which a
flock's correlation never crosses zero.
"""

from typing import Any

import numpy as np

from hpcswarm.analysis.groups import main_swarm
from hpcswarm.engine.result import Run
from hpcswarm.flock import Flock
from hpcswarm.studies.claims import Result
from hpcswarm.studies.lab import Lab
from hpcswarm.studies.measured import mean_of
from hpcswarm.studies.sizes import Size
from hpcswarm.swarms import measure, open_tracks
from hpcswarm.view.grids import draw_sweep

SIZE = Size(25)

SCORES = ("count", "continuous")
_EXTENTS = ("extent_along", "extent_sideways", "extent_upwards")
_SHOWN = ("order", "opacity", "correlation_length", *_EXTENTS)


def structure(run: Run) -> dict[str, Any]:
    """An observer: the extents and the correlation length."""
    tracks, extents = open_tracks(run), []
    for frame in (frame for frame in tracks.frames() if frame.number >= tracks.settled):
        members = main_swarm(frame.positions, tracks.link)
        along = frame.directions[members].mean(axis=0)
        sideways = np.cross([0, 0, 1], along)
        axes = np.array([along, sideways, np.cross(along, sideways)])
        extents.append(
            (frame.positions[members] @ axes.T).std(axis=0) / np.linalg.norm(axes, axis=1)
        )
    correlation = measure(run, only=["correlation_length"], threads=1).correlation
    assert correlation is not None
    means = dict(zip(_EXTENTS, np.mean(extents, axis=0), strict=True))
    return means | {"correlation_length": correlation.length.mean}


def run(lab: Lab) -> list[Result]:
    agents, steps, repeats = lab.size(([25, 50, 100], 150, 3), ([50, 100, 200, 400], 250, 3))
    vary = {"score": SCORES, "agents": agents}
    found = lab.sweep("flocks", Flock(dim=3), vary, steps=steps, repeats=repeats, observe=structure)
    for name, axes in zip(_SHOWN, lab.figure("space", 11, 6).subplots(2, 3).flat, strict=True):
        draw_sweep(found, name, axes)

    results, sizes = [], np.log(found.grid.vary["agents"])
    for row, score in enumerate(SCORES):
        for name in (*_SHOWN, "main_fraction"):
            text = f"{name.replace('_', ' ')} of {agents[-1]} agents, {score}"
            results.append(Result(text, mean_of(found[name][row, -1])))
        for name in _SHOWN[1:]:
            values = np.log(found[name][row])
            slopes = np.polyfit(sizes, values[:, np.isfinite(values).all(axis=0)], 1)[0]
            results.append(
                Result(f"exponent of {name.replace('_', ' ')}, {score}", mean_of(slopes))
            )
    return results
