"""Plots of a particle's escape from a threat."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hpcswarm.view.colours import BLUE, INK, ORANGE
from hpcswarm.view.figures import blank_figure

if TYPE_CHECKING:
    from hpcswarm.threat import Passage, Simulated


def passage_figure(passage: Passage, simulated: Simulated | None = None) -> Figure:
    """The drift, the free particle's course, the captures in time, and the survivors at the end."""
    figure = blank_figure(12, 7)
    speeds, course, density, captured, survivors = figure.subplot_mosaic("aaabbb;ccddee").values()
    times = passage.times[1:]
    speeds.plot(times, passage.drift(times), color=BLUE)
    speeds.set(xlabel="time", ylabel="drift v(t)", title="Drift")
    _draw_course(passage, course)
    density.plot(times, passage.density(times), color=BLUE)
    density.set(xlabel="time", ylabel="j(t)", title="First-passage density")
    captured.plot(times, passage.captured(times), color=BLUE, label="integral equation")
    captured.set(xlabel="time", ylabel="probability", title="Captured so far")
    if simulated:
        captured.plot(simulated.times, simulated.captured, ".", color=ORANGE, label="simulation")
        captured.legend(fontsize="small")
    # Captures that come early would be squeezed against the axis.
    if passage.captured(times[-1] / 20) > passage.capture_probability / 2:
        first = times[np.argmax(passage.captured(times) > 1e-4 * passage.capture_probability)]
        for axes in (density, captured):
            axes.set(xscale="log", xlim=(first, times[-1]))
    positions = passage.positions()
    survivors.plot(positions, passage.surviving_density(positions), color=BLUE)
    survivors.set(xlabel="position", ylabel="P(x, T)", title="Survivors at the end")
    figure.suptitle(f"Capture probability {passage.capture_probability:.6g}")
    return figure


def _draw_course(passage: Passage, axes: Axes) -> None:
    path, times = passage.path, passage.times
    clocks, threat = path.clock.at(times), path.boundary.at(times)
    mean, deviation = path.gap.at(clocks) + threat, np.sqrt(2 * clocks.clip(0))
    axes.plot(times, mean, color=BLUE, label="mean ± deviation")
    axes.fill_between(times, mean - deviation, mean + deviation, color=BLUE, alpha=0.2)
    axes.plot(times, threat, color=INK, label="threat")
    axes.set(xlabel="time", ylabel="position", title="A particle that cannot be captured")
    axes.legend(fontsize="small")
