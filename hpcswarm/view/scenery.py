"""What is drawn behind the agents: walls, paths and the edges of a periodic box."""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from hpcswarm.analysis.periodic import Box
from hpcswarm.model import Line
from hpcswarm.numerics.arrays import Floats
from hpcswarm.view.colours import GREEN, GREY, INK


class Stroke(NamedTuple):
    """A line through points, with its width in pixels or points."""

    points: Floats
    colour: str
    width: float


_STYLES = {"wall": (INK, 2.5), "path": (GREEN, 1.2)}


def strokes(lines: Sequence[Line], box: Box = None) -> list[Stroke]:
    """The lines as every viewer draws them."""
    corners = itertools.product(*((0.0, side) for side in box)) if box else ()
    edges = [
        Stroke(ends, GREY, 1.0)
        for ends in map(np.array, itertools.combinations(corners, 2))
        if np.count_nonzero(ends[0] != ends[1]) == 1
    ]
    return edges + [Stroke(np.asarray(points, float), *_STYLES[kind]) for kind, points in lines]


def draw_scenery(lines: Sequence[Line], axes: Axes, box: Box = None) -> Axes:
    """Walls and paths, in the plane or in space."""
    for points, colour, width in strokes(lines, box):
        style: dict[str, Any] = {"color": colour, "linewidth": width, "zorder": 0.5}
        axes.plot(*points.T, **style)
    return axes
