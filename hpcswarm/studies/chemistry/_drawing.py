"""What the figures of these studies share."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from hpcswarm.engine.result import Run
from hpcswarm.numerics.arrays import Array, Floats
from hpcswarm.particles.chemistry import Chemistry
from hpcswarm.view.clustered import broadside


def frames_at(run: Run, steps: ArrayLike) -> Floats:
    """The nearest recorded frames, as rows of position and species."""
    places = np.rint(np.asarray(steps) / run.schedule.every).astype(int)
    position, species = (
        run.frames[n].take(places, 0, mode="clip") for n in ("position", "species")
    )
    return np.concatenate([position, species[..., None]], axis=-1)


def last_frame(run: Run) -> Floats:
    """An observer: the last of `frames_at`."""
    return np.asarray(frames_at(run, run.schedule.steps))


def draw_swarm(axes: Axes, model: Chemistry, frame: Floats, title: str) -> None:
    """One of `frames_at`, from its broadest side and without far strays."""
    frame = frame[~np.isnan(frame[:, 0])]
    x, y = broadside(frame[:, :-1]).T
    colours = np.array(model.species_colours())[frame[:, -1].astype(int)]
    axes.scatter(x, y, s=5, c=colours, linewidths=0)
    low, high = np.percentile([x, y], [2, 98], axis=1)
    middle, reach = (low + high) / 2, 0.65 * (high - low).max()
    axes.set(xlim=middle[0] + [-reach, reach], ylim=middle[1] + [-reach, reach], aspect="equal")
    axes.set_title(title, fontsize="medium")
    axes.tick_params(labelsize="small", labelleft=False, left=False)


def draw_strip(
    panels: Array, model: Chemistry, frames: Floats, titles: Sequence[str] | Floats
) -> None:
    """A swarm in each panel. Titles that are numbers are steps."""
    for axes, frame, title in zip(panels.flat, frames, titles, strict=True):
        draw_swarm(axes, model, frame, title if isinstance(title, str) else f"step {title:.0f}")
