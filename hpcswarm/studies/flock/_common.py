"""What the studies of the flock share."""

import math

import numpy as np
from matplotlib.axes import Axes

from hpcswarm.analysis.averages import as_numbers
from hpcswarm.engine.result import Run
from hpcswarm.numerics.arrays import Floats
from hpcswarm.swarms import measure, open_tracks
from hpcswarm.view.colours import BLUE


def shape(run: Run) -> dict[str, float]:
    """An observer: the main swarm's mean length and width, and the error of each."""
    return as_numbers(measure(run, only=["length", "width"], threads=1).summary)


def in_flight_frame(run: Run, step: int | None = None) -> Floats:
    """Positions from their median, turned so that the flock flies along x."""
    frame = open_tracks(run).frame(step)
    x, y = frame.directions.mean(axis=0)
    turn = np.array([[x, -y], [y, x]]) / math.hypot(x, y)
    return np.asarray((frame.positions - np.median(frame.positions, axis=0)) @ turn)


def last_positions(run: Run) -> Floats:
    """An observer: `in_flight_frame` at the end."""
    return in_flight_frame(run)


def draw_flock(axes: Axes, positions: Floats, title: str, reach: float) -> None:
    """Positions from `in_flight_frame`, which may be padded with NaN."""
    axes.scatter(positions[:, 0], positions[:, 1], s=5, color=BLUE, linewidths=0)
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal", title=title)
    axes.set(xlabel="along the flight", ylabel="across")
    axes.label_outer()
