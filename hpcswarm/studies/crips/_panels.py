"""The picture that the tables of means share."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from hpcswarm.numerics.arrays import Floats

FLOOR = 1e-8
"""CEC2013 counts a smaller error as none."""
ERROR = "final error, drawn no lower than $10^{-8}$"


def compare(axes: Axes, published: Mapping[str, float], ours: Mapping[str, Floats]) -> None:
    """A column for each name, with the published mean and, where we have them, our runs."""
    for place, name in enumerate(published):
        if name in ours:
            runs = np.maximum(ours[name], FLOOR)
            spread = place + np.linspace(-0.25, 0.25, len(runs))
            axes.plot(spread, runs, ".", color="C0", markersize=2.5, alpha=0.5, label="our runs")
            axes.plot(place, runs.mean(), "o", color="C0", markeredgecolor="k", label="our mean")
    means = np.maximum(list(published.values()), FLOOR)
    axes.plot(means, "_", color="C3", markersize=16, markeredgewidth=2, label="published mean")
    axes.set_xticks(range(len(published)), published, fontsize="small")
    axes.set(yscale="log", xlim=(-0.6, len(published) - 0.4))


def legend(axes: Axes) -> None:
    """One entry for each label of these axes, above the whole figure."""
    handles, labels = axes.get_legend_handles_labels()
    entries = dict(zip(labels, handles, strict=True))
    axes.figure.legend(entries.values(), entries, loc="outside upper center", ncols=len(entries))
