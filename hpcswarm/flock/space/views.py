"""The views from the surviving poses in space, reduced to patterns or to the `continuous` score."""

import math
from typing import NamedTuple

import numpy as np

from hpcswarm.flock.optics import Optics
from hpcswarm.flock.space.sensors import Retina
from hpcswarm.flock.space.spheres import Spheres
from hpcswarm.flock.survivors import Survivors
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.numerics.bitmaps import WORD, add_bitmap, counts_at, make_tally, ones_in, settle
from hpcswarm.numerics.compiler import borrowing, compiled
from hpcswarm.numerics.lanes import WIDTH, fill, fma, lane, load, to_float64
from hpcswarm.numerics.sphere import Balls, Canvas, develop, make_canvas, paint, turn_view

# Poses that are this close, in radii and in cells, differ only by rounding.
_SAME_EYE = 1e-9


class _Eye(NamedTuple):
    """The view from one pose.

    Attributes:
        painted: The depth, x, y, z and part of a cell of heading that the canvas was painted for.
    """

    cells: Integers
    canvas: Canvas
    painted: Floats
    radii: Array
    tangent: bool


@compiled
def _make_eye(others: Spheres, tangent: bool) -> _Eye:
    canvas = make_canvas(others.grid, max(others.number, others.obstacles.number))
    radii = np.empty(others.x.shape[1], np.float32)
    for k in range(len(radii)):
        radii[k] = 1
    return _Eye(np.empty(len(canvas.cells), np.int32), canvas, np.zeros(5), radii, tangent)


@borrowing
def _look(eye: _Eye, survivors: Survivors, tile: int, k: int, others: Spheres) -> None:
    """Poses of one position follow each other, and share a painting if whole cells part them."""
    eyes, grid = survivors.eyes, others.grid
    depth, cells = eyes.scenes[tile], eyes.headings[tile, k] * (grid.rows / math.pi)
    x, y, z = eyes.x[tile, k], eyes.y[tile, k], others.heights[survivors.poses[tile, k]]
    part, change = cells - round(cells), 0.0
    for index, value in enumerate((float(depth), x, y, z, part)):
        change, eye.painted[index] = max(change, abs(value - eye.painted[index])), value
    if change > _SAME_EYE:
        xs, ys, zs = others.x[depth], others.y[depth], others.z[depth]
        paint(
            eye.canvas,
            grid,
            Balls(xs, ys, zs, eye.radii, others.number, eye.tangent),
            x,
            y,
            z,
            part,
        )
        if others.obstacles.number:
            paint(eye.canvas, grid, others.obstacles, x, y, z, part)
        develop(eye.canvas, grid)
    turn_view(eye.canvas.cells, grid, round(cells), eye.cells)


@compiled
def read_sensors(others: Spheres, survivors: Survivors, optics: Optics) -> Integers:
    """The patterns as bits, shape (tiles, words, WIDTH)."""
    eye, sizes = _make_eye(others, optics.tangent), survivors.eyes.sizes
    patterns = np.zeros((len(sizes), (optics.sensors + WORD - 1) // WORD, WIDTH), np.int32)
    for tile in range(len(sizes)):
        for k in range(sizes[tile]):
            _look(eye, survivors, tile, k, others)
            _sense(eye.cells, others.retina, patterns[tile], k)
    return patterns


@borrowing
def _sense(view: Integers, retina: Retina, patterns: Integers, k: int) -> None:
    piece = np.uint64(0)
    for sensor in range(len(retina.ends)):
        covered = 0
        while piece < retina.ends[sensor]:
            cells = view[retina.places[piece]] & retina.masks[piece]
            covered += ones_in(cells) * retina.weights[piece]
            piece += np.uint64(1)
        patterns[sensor >> 5, k] |= int(covered > retina.levels[sensor]) << (sensor & 31)


@compiled
def score_differences(
    others: Spheres, survivors: Survivors, optics: Optics, scores: Floats
) -> None:
    """Write each move's score: twice the mean of c(n - c) over the sphere, divided by n."""
    eye, sizes, sequences = (
        _make_eye(others, optics.tangent),
        survivors.eyes.sizes,
        survivors.sequences,
    )
    tally, areas = make_tally(sequences, len(eye.cells)), others.grid.areas
    for tile in range(len(sizes)):
        for k in range(sizes[tile]):
            _look(eye, survivors, tile, k, others)
            for move in range(len(scores)):
                add_bitmap(tally, move, eye.cells, survivors.paths[survivors.poses[tile, k], move])
    for move in range(len(scores)):
        settle(tally, move)
        views, total, scores[move] = sequences[move], fill(0.0), 0
        for place in range(0, len(eye.cells) * (views > 1), WIDTH):
            pairs = fill(0.0)
            for bit in range(WORD):
                covered = to_float64(counts_at(tally, move, place, bit))
                pairs = fma(covered, views - covered, pairs)
            total = fma(pairs, load(areas, place % len(areas)), total)
        for k in range(WIDTH):
            scores[move] += 2 * lane(total, k) / max(views, 1)
