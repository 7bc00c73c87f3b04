"""Landscapes, walks and entropic forces. Each draws on the axes that it is given."""

from __future__ import annotations

from typing import TYPE_CHECKING

import matplotlib
import numpy as np
from matplotlib.axes import Axes

from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.view.colours import BLUE, GREY, INK, ORANGE
from hpcswarm.view.figures import label_of

if TYPE_CHECKING:
    from hpcswarm.futures.forces import Trail
    from hpcswarm.futures.graphs import Graph

UNITS = {
    "paths": "ln of the number of paths",
    "end-states": "end states",
    "path-entropy": "path entropy in nats",
    "end-entropy": "end-state entropy in nats",
    "difference": "mean difference",
}
"""What each measure's heights are."""

_MOST_LABELS = 30


def draw_landscape(
    graph: Graph, heights: Floats, axes: Axes, walk: Integers | None = None, label: str = ""
) -> Axes:
    """A map's heights in colour, with its walls. Any other graph's nodes are ranked by height."""
    walk = np.arange(0) if walk is None else walk
    heights = np.where(np.isfinite(heights), heights, np.nan)
    if graph.cells is None:
        order = np.argsort(np.nan_to_num(heights, nan=-1.0), kind="stable")
        axes.plot(heights[order], "." if len(graph) < 1000 else "-", color=BLUE)
        points = np.stack([np.argsort(order), heights], axis=1)
        axes.set(xlabel="nodes, from the lowest to the highest", ylabel=label)
        if len(graph) <= _MOST_LABELS:
            names = [label_of(str(graph.label(node))) for node in order]
            axes.set_xticks(range(len(graph)), names, rotation=90)
    else:
        points = graph.cells - graph.cells.min(axis=0)
        grid = np.full(points.max(axis=0)[::-1] + 1, np.nan)
        grid[points[:, 1], points[:, 0]] = heights
        colours = matplotlib.colormaps["viridis"].with_extremes(bad="#dddddd")
        axes.figure.colorbar(axes.imshow(grid, colours, origin="lower"), label=label, shrink=0.8)
        axes.plot(*_walls(graph, points), color="white", linewidth=min(2, 60 / len(grid)))
    axes.plot(*points[walk].T, color=ORANGE, linewidth=1.5)
    for ends, marker in ((walk[:1], "o"), (walk[-1:], "*")):
        axes.plot(*points[ends].T, marker, color=ORANGE, markeredgecolor=INK, clip_on=False)
    return axes


def _walls(graph: Graph, cells: Integers) -> tuple[Floats, Floats]:
    """The lines between neighbouring cells that no edge joins, with NaN between them."""
    nodes = np.full(cells.max(axis=0) + 2, -1)
    nodes[tuple(cells.T)] = np.arange(len(graph))
    joined, lines = graph.matrix + graph.matrix.T, [np.empty((0, 3, 2))]
    for step in np.eye(2, dtype=np.int64):
        beside = nodes[tuple((cells + step).T)]
        if len(own := np.flatnonzero(beside >= 0)):
            middles = cells[own[joined[own, beside[own]] == 0]] + step / 2
            lines.append(middles[:, None] + np.outer([-0.5, 0.5, np.nan], step[::-1]))
    x, y = np.concatenate(lines).reshape(-1, 2).T
    return x, y


def draw_bars(names: list[str], values: Floats, axes: Axes, label: str) -> Axes:
    """The greatest values, by name."""
    shown = np.sort(np.argsort(-values, kind="stable")[:_MOST_LABELS])
    axes.barh(range(len(shown)), values[shown], color=BLUE)
    axes.set_yticks(range(len(shown)), [label_of(names[k]) for k in shown], fontsize="small")
    axes.set_xlabel(label)
    axes.invert_yaxis()
    return axes


def draw_trail(trail: Trail, sides: Floats, axes: Axes) -> Axes:
    """Each coordinate of a particle over its moves, as a part of the box's side."""
    axes.axhline(0.5, color=GREY, linestyle="--")
    for axis, track in enumerate((trail.positions / sides).T, 1):
        axes.plot(track, label=f"axis {axis}")
    axes.set(xlabel="move", ylabel="position over the side", ylim=(0, 1))
    axes.legend(frameon=False)
    return axes
