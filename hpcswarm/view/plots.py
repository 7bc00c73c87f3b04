"""The figure for a run or a sweep. Nothing here touches pyplot, so no screen is needed."""

import math
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.collections import EllipseCollection, LineCollection
from matplotlib.figure import Figure

from hpcswarm.analysis.measures import main_swarm
from hpcswarm.engine.files import PathLike, output_path, replacing
from hpcswarm.engine.result import Run
from hpcswarm.errors import InputError

_BLUE, _ORANGE = "#0072b2", "#d55e00"
_TRAIL_STEPS, _MOST_POINTS = 4, 4000


def plot(run: Run, path: PathLike | None = None, *, overwrite: bool = False) -> Figure:
    """Draw the final state beside the measures over time, and save it if a path is given."""
    target = None if path is None else picture_path(path, overwrite)
    figure = Figure(figsize=(10, 4.8), layout="constrained")
    panels = figure.subplot_mosaic([[".swarm", name] for name in run.model.measures])
    draw_snapshot(run, panels[".swarm"])
    for name in run.model.measures:
        draw_measure(run, name, panels[name])
    figure.align_ylabels()
    for name in run.model.measures[:-1]:
        panels[name].set(xlabel="", xticklabels=[])
    if target:
        with replacing(target) as draft:
            figure.savefig(draft, dpi=150)
    return figure


def picture_path(path: PathLike, overwrite: bool) -> Path:
    """The path, once it is clear that a picture can be saved there."""
    if Path(path).suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise InputError(f"{path}: end the name in .png, .pdf or .svg")
    return output_path(path, overwrite)


def draw_snapshot(run: Run, axes: Axes) -> Axes:
    """The main swarm at the last step: bodies to scale, with trails if steps were recorded."""
    radius, final = getattr(run.model, "radius", 1.0), run.state["position"][:, :2]
    members = main_swarm(final, run.model.link_distance())
    centre = final[members].mean(axis=0)
    if run.schedule.every == 1:
        past = run.rows("position", slice(-1 - _TRAIL_STEPS, None))[..., :2]
    else:
        past = np.stack([final - run.state["velocity"][:, :2], final])
    trails = (past - centre).transpose(1, 0, 2)
    axes.add_collection(LineCollection(list(trails), colors=_BLUE, alpha=0.25, linewidths=0.8))
    axes.add_collection(
        EllipseCollection(
            *(2 * radius, 2 * radius, 0),
            units="xy",
            offsets=final - centre,
            offset_transform=axes.transData,
            color=_BLUE,
            linewidths=0,
        )
    )
    # Stragglers may be far away, so the view is fitted to the main swarm alone.
    shown = trails[members].reshape(-1, 2)
    axes.ignore_existing_data_limits = True
    axes.update_datalim([shown.min(axis=0) - 2 * radius, shown.max(axis=0) + 2 * radius])
    axes.autoscale_view()
    axes.set_aspect("equal", adjustable="datalim")
    axes.set(xlabel="x from the centre", ylabel="y from the centre")
    axes.set_title(
        f"Main swarm at step {run.schedule.steps}: {len(members)} of {len(final)} agents"
    )
    return axes


def draw_measure(run: Run, name: str, axes: Axes) -> Axes:
    """One measure over time, and its mean over the steps that were averaged."""
    last, stride = run.schedule.steps, math.ceil((run.schedule.steps + 1) / _MOST_POINTS)
    values = run.rows(name, slice(None, None, stride))
    axes.plot(np.arange(0, last + 1, stride), values, color=_BLUE, linewidth=0.8)
    mean = run.summary[name].mean
    axes.plot([run.schedule.first_averaged, last], [mean, mean], color=_ORANGE, linestyle="--")
    axes.set(xlabel="step", ylabel=name.replace("_", " "))
    return axes
