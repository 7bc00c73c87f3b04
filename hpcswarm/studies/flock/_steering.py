"""What the studies of steering share."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from hpcswarm.analysis.groups import main_swarm
from hpcswarm.engine.result import Run
from hpcswarm.engine.sweeps.storage import Sweep
from hpcswarm.errors import InputError
from hpcswarm.flock import Flock
from hpcswarm.flock.steering import Planner, Pose, read_walls
from hpcswarm.numerics.arrays import Complexes, Floats, as_pairs
from hpcswarm.studies.claims import Claim, Finding
from hpcswarm.studies.measured import mean_of
from hpcswarm.view.colours import BLUE, GREY, INK, ORANGE

MARGIN = 100


def positions(run: Run) -> Floats:
    """An observer: every recorded frame."""
    return run.frames["position"]


def centres(frames: Floats) -> Floats:
    """The main swarm's centre in each frame."""
    return np.array([frame[main_swarm(frame, 20)].mean(axis=0) for frame in frames])


def planner(walls: str, meta_horizon: int, degrees: float = 0) -> Planner:
    """For the usual flock, from (0, 0) with this heading."""
    rules = Flock(walls=walls, meta_horizon=meta_horizon)
    return Planner(read_walls(walls), Pose.of(0, 0, degrees), rules, MARGIN)


def route(walls: str, meta_horizon: int, degrees: float, steps: int) -> Complexes:
    """The planned route, or NaN if it runs into a dead end."""
    try:
        return planner(walls, meta_horizon, degrees).route(0, steps)
    except InputError:
        return np.full(steps, complex(math.nan, math.nan))


def following(flown: Sweep) -> list[Finding]:
    """What any flock that is said to follow its course must do."""
    claims = {
        "largest_offset": Claim("centre's largest distance from its course", 35, 0, "below"),
        "wall_crossings": Claim("moves through a wall", 0, 0, "below"),
        "main_fraction": Claim("part of the agents in the main swarm", 0.9, 0, "above"),
    }
    return [Finding(claim, mean_of(flown[name].ravel())) for name, claim in claims.items()]


def draw_walls(axes: Axes, walls: str, title: str) -> None:
    """The frame of each panel."""
    ends = read_walls(walls)
    axes.plot(ends.real.T, ends.imag.T, color=INK, linewidth=2)
    axes.set(aspect="equal", title=title, xlabel="x", ylabel="y")


def draw_tree(axes: Axes, walls: str, levels: int) -> None:
    """The first futures that survive."""
    draw_walls(axes, walls, f"The first {levels} meta-steps")
    for branches in planner(walls, 1).tree(0j, 0, levels):
        lines = as_pairs(branches.points).reshape(len(branches.points), -1, 2)
        axes.add_collection(LineCollection(list(lines), colors=BLUE, linewidths=0.3, alpha=0.5))


def draw_flight(axes: Axes, course: Complexes, frames: Floats, snapshots: int) -> None:
    """The course, the centre's track, and the flock in a few frames."""
    axes.plot(course.real, course.imag, color=ORANGE, linewidth=1, label="course")
    axes.plot(*centres(frames).T, color=GREY, linewidth=1, linestyle="--", label="centre")
    shown = frames[np.linspace(0, len(frames) - 1, snapshots).astype(int)].reshape(-1, 2)
    axes.scatter(shown[:, 0], shown[:, 1], s=1.5, color=BLUE, linewidths=0, zorder=3)
    axes.legend(loc="lower right")
