"""The right figure for a run, a sweep or tracks."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hpcswarm.analysis.correlations import Correlation
from hpcswarm.analysis.tracks import Tracks
from hpcswarm.engine.result import Run
from hpcswarm.engine.sweeps.grid import Value
from hpcswarm.engine.sweeps.means import plain_results
from hpcswarm.engine.sweeps.storage import Sweep
from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Array
from hpcswarm.parameters import PathLike
from hpcswarm.pso import ParticleSwarm
from hpcswarm.swarms import Swarm, measure, open_tracks, opened
from hpcswarm.view.colours import BLUE, GREY, ORANGE
from hpcswarm.view.figures import blank_axes, blank_figure, label_of, picture_path, save
from hpcswarm.view.grids import draw_sweep, is_map
from hpcswarm.view.searches import plot_histories
from hpcswarm.view.settings import Colouring
from hpcswarm.view.snapshot import draw_snapshot

_MOST_POINTS, _MOST_PANELS = 2000, 6
_OF_A_FILM = ("order", "milling", "nearest_neighbour", "main_fraction")


def plot(
    source: Swarm | Sweep,
    path: PathLike | None = None,
    *,
    show: Sequence[str] = (),
    at: Mapping[str, Value] | None = None,
    frame: int | None = None,
    colour: Colouring | None = None,
    overwrite: bool = False,
) -> Figure:
    """Draw a swarm beside its measures over time, a search's histories, or a sweep's results.

    Args:
        source: A run, a sweep or tracks, or the file of one.
        path: Where to save the figure, if anywhere.
        show: The measures or results to draw.
        at: For a sweep, values at which to hold some of its axes.
        frame, colour: For a swarm, as in `draw_snapshot`.
        overwrite: Whether to replace `path`.
    """
    target, found = None if path is None else picture_path(path, overwrite), opened(source)
    if isinstance(found, Sweep):
        figure = _plot_sweep(found, show, at or {})
    elif isinstance(found, Run) and isinstance(found.model, ParticleSwarm) and frame is None:
        figure = plot_histories(found, show)
    else:
        figure = _plot_swarm(
            found if isinstance(found, Run) else open_tracks(found), show, frame, colour
        )
    if target:
        save(figure, target)
    return figure


def _plot_sweep(sweep: Sweep, show: Sequence[str], at: Mapping[str, Value]) -> Figure:
    if not (names := list(show) or plain_results(sweep)[:_MOST_PANELS]):
        raise InputError("the sweep has no result that is one number per cell: open it with xarray")
    panels = [(name, errors) for name in names for errors in (False, True)[: 1 + is_map(sweep, at)]]
    rows, columns = math.ceil(len(panels) / 2), min(len(panels), 2)
    figure = blank_figure(4.8 * columns, 3.4 * rows)
    for k, (name, errors) in enumerate(panels, 1):
        draw_sweep(sweep, name, figure.add_subplot(rows, columns, k), at=at, errors=errors)
    return figure


def _plot_swarm(
    swarm: Run | Tracks, show: Sequence[str], frame: int | None, colour: Colouring | None
) -> Figure:
    tracks = open_tracks(swarm)
    times, series = time_series(swarm, show)
    if frame is None and isinstance(swarm, Run) and (step := swarm.model.telling_step(swarm.state)):
        frame = int(tracks.numbers[tracks.numbers[:-1].searchsorted(step)])
    figure = blank_figure(10, max(4.8, 0.8 * len(series)))
    grid = figure.add_gridspec(len(series), 2)
    projection = "3d" if tracks.dimensions == 3 else None
    draw_snapshot(
        tracks, figure.add_subplot(grid[:, 0], projection=projection), frame=frame, colour=colour
    )
    for row, (name, values) in enumerate(series.items()):
        axes = draw_series(times, values, name, figure.add_subplot(grid[row, 1]))
        if isinstance(swarm, Run) and name in swarm.summary:
            span = swarm.schedule.first_averaged, swarm.schedule.steps
            mean = swarm.summary[name].mean
            axes.plot(span, [mean, mean], color=ORANGE, linestyle="--")
        if frame is not None:
            axes.axvline(tracks.numbers[tracks.index_of(frame)], color=GREY, linewidth=0.8)
        axes.tick_params(labelbottom=row == len(series) - 1)
    axes.set_xlabel(tracks.unit)
    figure.align_ylabels()
    return figure


def time_series(swarm: Run | Tracks, names: Sequence[str] = ()) -> tuple[Array, dict[str, Array]]:
    """Steps or frames, thinned for drawing, and some measures at them. A run has its own."""
    if isinstance(swarm, Run) and set(names) <= set(swarm.model.measures):
        stride = math.ceil((swarm.schedule.steps + 1) / _MOST_POINTS)
        series = {
            n: swarm.rows(n, slice(None, None, stride)) for n in names or swarm.model.measures
        }
        return np.arange(0, swarm.schedule.steps + 1, stride), series
    tracks = open_tracks(swarm)
    found = measure(
        tracks, only=names or _OF_A_FILM, settle=0, every=math.ceil(len(tracks) / _MOST_POINTS)
    )
    if found.correlation:
        raise InputError("correlation_length is not a series: see measure --picture")
    return found.numbers, dict(found.series)


def draw_series(times: Array, values: Array, name: str, axes: Axes | None = None) -> Axes:
    """One measure over time."""
    axes = axes or blank_axes()
    axes.plot(times, values, color=BLUE, linewidth=0.8)
    axes.set_ylabel(label_of(name).replace(" ", "\n"))
    return axes


def draw_correlation(correlation: Correlation, axes: Axes | None = None, **style: Any) -> Axes:
    """The correlation of velocity fluctuations, with a band of one standard error."""
    axes, (distances, values, errors, length) = axes or blank_axes(), correlation
    style.setdefault("color", BLUE)
    (line,) = axes.plot(distances, values, **style)
    axes.fill_between(
        distances, values - errors, values + errors, color=line.get_color(), alpha=0.25, lw=0
    )
    axes.plot(length.mean, 0, "o", color=line.get_color())
    axes.axhline(0, color=GREY, linewidth=0.6)
    axes.set(xlabel="distance", ylabel="correlation of velocity fluctuations")
    return axes
