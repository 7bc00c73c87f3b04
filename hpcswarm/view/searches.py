"""The histories of a search by a particle swarm."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hpcswarm.engine.result import Run
from hpcswarm.errors import unknown
from hpcswarm.view.colours import CATEGORIES
from hpcswarm.view.figures import blank_figure

_MOST_POINTS = 4000
_PANELS = (("best",), ("omega", "alpha1", "alpha2"), ("size", "metric"), ("gap",))
_LABELS = {"omega": "ω", "alpha1": "α₁", "alpha2": "α₂", "size": "swarm size", "gap": "|p − g|"}
_ON_LOG_AXES = ("best", "size", "metric", "gap")


def plot_histories(run: Run, show: Sequence[str] = ()) -> Figure:
    """The best cost, the parameters, the swarm's size and |p − g|, or the histories in `show`."""
    for name in show:
        if name not in run.model.measures:
            raise unknown("history", name, run.model.measures)
    panels = [(name,) for name in show] or _PANELS
    rows, columns = math.ceil(len(panels) / 2), min(len(panels), 2)
    figure = blank_figure(10, 0.4 + 2.6 * rows)
    for k, names in enumerate(panels, 1):
        _draw(run, names, figure.add_subplot(rows, columns, k))
    figure.suptitle(f"{run.model.title(run.state)}, seed {run.schedule.seed}", parse_math=False)
    return figure


def _draw(run: Run, names: Sequence[str], axes: Axes) -> None:
    stride = math.ceil((run.schedule.steps + 1) / _MOST_POINTS)
    steps = np.arange(0, run.schedule.steps + 1, stride)
    values = np.array([run.rows(name, slice(None, None, stride)) for name in names])
    known = _LABELS | {"best": "best error" if "best_error" in run.outcome else "best cost"}
    labels = [known.get(name, name) for name in names]
    for k, label in enumerate(labels):
        # Dashes keep α₁ in sight where α₂ equals it.
        style = "--" if label == "α₂" else "-"
        axes.plot(steps, values[k], style, color=CATEGORIES[k], linewidth=0.9, label=label)
    finite = values[np.isfinite(values)]
    if names[0] in _ON_LOG_AXES and finite.any() and finite.min() >= 0:
        axes.set_yscale("log")
    if len(names) > 1:
        axes.legend(frameon=False)
    axes.set(xlabel="iteration", ylabel=", ".join(labels))
