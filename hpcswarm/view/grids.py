"""A sweep's results as curves or maps, with their errors."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from hpcswarm.engine.sweeps.grid import Value
from hpcswarm.engine.sweeps.means import mean_over_repeats, plain_results
from hpcswarm.engine.sweeps.storage import Sweep
from hpcswarm.errors import InputError, unknown
from hpcswarm.view.colours import CATEGORIES
from hpcswarm.view.figures import blank_axes, label_of

_MARKERS = "os^Dv*"


def free_axes(sweep: Sweep, at: Mapping[str, Value]) -> tuple[list[str], dict[str, Value]]:
    """Up to two axes to draw, the longer first, and the value at which each other one is held."""
    grid, dimensions = sweep.grid, sweep.grid.dimensions[:-1]
    for name, value in at.items():
        if name not in dimensions:
            raise unknown("axis", name, dimensions)
        if value not in grid.vary[name]:
            raise InputError(f"{name} = {value}: the sweep has {grid.vary[name]!s:.80}")
    free = [name for name in dimensions if name not in at and len(grid.vary[name]) > 1][:2]
    free.sort(key=lambda name: (isinstance(grid.vary[name][0], str), -len(grid.vary[name])))
    return free, {name: at.get(name, grid.vary[name][0]) for name in dimensions if name not in free}


def is_map(sweep: Sweep, at: Mapping[str, Value]) -> bool:
    """Whether there are too many curves to tell apart."""
    free = free_axes(sweep, at)[0]
    return len(free) == 2 and len(sweep.grid.vary[free[1]]) > len(CATEGORIES)


def draw_sweep(
    sweep: Sweep,
    name: str,
    axes: Axes | None = None,
    *,
    at: Mapping[str, Value] | None = None,
    errors: bool = False,
) -> Axes:
    """Draw one result: curves with error bars, or a map of its mean or else of its `errors`.

    Axes beyond the first two are held at their first value, or at that in `at`.
    """
    if name not in plain_results(sweep):
        raise unknown("result", name, plain_results(sweep))
    axes, vary, dimensions = axes or blank_axes(), sweep.grid.vary, sweep.grid.dimensions[:-1]
    free, held = free_axes(sweep, at or {})
    index = tuple(vary[n].index(held[n]) if n in held else slice(None) for n in dimensions)
    order = np.argsort(np.argsort([dimensions.index(n) for n in free]))
    mean, error = (np.transpose(table[index], order) for table in mean_over_repeats(sweep, name))
    ticks = [_ticks(vary[n]) for n in free] or [(np.array([""]), np.array([0]))]
    along = np.ix_(*(ranks for _, ranks in ticks))
    mean, error = np.atleast_1d(mean)[along], np.atleast_1d(error)[along]

    if is_map(sweep, at or {}):
        mesh = axes.pcolormesh(
            ticks[0][0], ticks[1][0], (error if errors else mean).T, rasterized=True
        )
        axes.figure.colorbar(mesh, ax=axes, label="error of " * errors + label_of(name))
        axes.set_ylabel(label_of(free[1]))
    else:
        curves = [f"{free[1]} = {value}" for value in ticks[1][0]] if free[1:] else [""]
        for k, curve in enumerate(curves):
            style: dict[str, Any] = {"color": CATEGORIES[k], "marker": _MARKERS[k], "markersize": 4}
            column = (table.reshape(len(mean), -1)[:, k] for table in (mean, error))
            axes.errorbar(ticks[0][0], *column, label=label_of(curve), capsize=2, **style)
        axes.set_ylabel(label_of(name))
        if free[1:]:
            axes.legend(frameon=False)
    if free and ticks[0][0].dtype.kind == "i":
        axes.locator_params(axis="x", integer=True)
    axes.set_xlabel(label_of(free[0]) if free else "")
    axes.set_title(label_of(", ".join(f"{n} = {v}" for n, v in held.items())), fontsize="medium")
    return axes


def _ticks(values: list[Value]) -> tuple[Any, Any]:
    """Numbers in rising order or words as given, and where each is in the sweep."""
    if isinstance(values[0], str):
        return np.array([label_of(str(value)) for value in values]), np.arange(len(values))
    numbers = np.array(values) * 1
    return np.sort(numbers), np.argsort(numbers)
