"""What is drawn behind the agents: walls, paths, obstacles, and the edges of an arena or a box."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from hpcswarm.analysis.periodic import Box
from hpcswarm.analysis.tracks import box_edges
from hpcswarm.model import Line
from hpcswarm.numerics.arrays import Floats
from hpcswarm.view.colours import GREEN, GREY, INK


class Stroke(NamedTuple):
    """A line through points, with its width in pixels or points."""

    points: Floats
    colour: str
    width: float


_STYLES = {"wall": (INK, 2.5), "path": (GREEN, 1.2), "obstacle": (INK, 1.5), "arena": (GREY, 1.5)}


def strokes(lines: Sequence[Line], box: Box = None) -> list[Stroke]:
    """The lines as every viewer draws them."""
    edges = box_edges(np.zeros(len(box)), np.array(box)) if box else []
    drawn = [Stroke(np.asarray(points, float), *_STYLES[kind]) for kind, points in lines]
    return [Stroke(ends, GREY, 1.0) for ends in edges] + drawn


def draw_scenery(lines: Sequence[Line], axes: Axes, box: Box = None) -> Axes:
    """The lines, in the plane or in space."""
    for points, colour, width in strokes(lines, box):
        style: dict[str, Any] = {"color": colour, "linewidth": width, "zorder": 0.5}
        axes.plot(*points.T, **style)
    return axes
