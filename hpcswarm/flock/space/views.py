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
from hpcswarm.numerics.compiler import borrowing, compiled, inlined
from hpcswarm.numerics.lanes import WIDTH, fill, fma, lane, load, store, to_float64
from hpcswarm.numerics.sphere import Balls, Canvas, develop, make_canvas, paint, turn_view

# Poses that are this close, in radii and in cells, differ only by rounding.
_SAME_EYE = 1e-9


class _Eye(NamedTuple):
    """The view from one pose.

    Attributes:
        painted: The depth, x, y, z and part of a cell of heading that the canvas was painted for.
        balls: (depths, 4, others). Their x, y, z and radius in float32.
    """

    cells: Integers
    canvas: Canvas
    painted: Floats
    balls: Array


@compiled
def _make_eye(others: Spheres) -> _Eye:
    canvas = make_canvas(others.grid, max(others.number, others.obstacles.number))
    balls = np.empty((len(others.x), 4, others.x.shape[1]), np.float32)
    for depth in range(len(balls)):
        for k in range(balls.shape[2]):
            balls[depth, 0, k], balls[depth, 1, k] = others.x[depth, k], others.y[depth, k]
            balls[depth, 2, k], balls[depth, 3, k] = others.z[depth, k], 1
    return _Eye(np.empty(len(canvas.cells), np.int32), canvas, np.zeros(5), balls)


@inlined
def _look(eye: _Eye, survivors: Survivors, tile: int, k: int, others: Spheres) -> None:
    """Poses of one position follow each other, and share a painting if whole cells part them."""
    eyes, grid = survivors.eyes, others.grid
    depth, cells = eyes.scenes[tile], eyes.headings[tile, k] * (grid.rows / math.pi)
    x, y, z = eyes.x[tile, k], eyes.y[tile, k], others.heights[survivors.poses[tile, k]]
    part, change = cells - round(cells), 0.0
    for index, value in enumerate((float(depth), x, y, z, part)):
        change, eye.painted[index] = max(change, abs(value - eye.painted[index])), value
    if change > _SAME_EYE:
        own = eye.balls[depth]
        balls = Balls(own[0], own[1], own[2], own[3], others.number, others.stamps)
        for _ in range(2 if others.obstacles.number else 1):
            paint(eye.canvas, grid, balls, x, y, z, part)
            balls = others.obstacles
        develop(eye.canvas, grid)
    turn_view(eye.canvas.cells, grid, round(cells), eye.cells)


@compiled
def read_sensors(others: Spheres, survivors: Survivors, optics: Optics) -> Integers:
    """The patterns as bits, shape (tiles, words, WIDTH)."""
    eye, sizes = _make_eye(others), survivors.eyes.sizes
    patterns = np.zeros((len(sizes), (optics.sensors + WORD - 1) // WORD, WIDTH), np.int32)
    views = np.zeros((len(eye.cells), WIDTH), np.int32)
    for tile in range(len(sizes)):
        for k in range(sizes[tile]):
            _look(eye, survivors, tile, k, others)
            for place in range(len(views)):
                views[place, k] = eye.cells[place]
        _sense(views, others.retina, patterns[tile])
    return patterns


@borrowing
def _sense(views: Integers, retina: Retina, patterns: Integers) -> None:
    piece = np.uint64(0)
    for sensor in range(len(retina.ends)):
        room = fill(retina.levels[sensor])
        while piece < retina.ends[sensor]:
            cells = load(views, retina.places[piece]) & retina.masks[piece]
            room, piece = room - ones_in(cells) * retina.weights[piece], piece + np.uint64(1)
        store(patterns, sensor >> 5, load(patterns, sensor >> 5) | room >> 31 & 1 << (sensor & 31))


@compiled
def score_differences(
    others: Spheres, survivors: Survivors, optics: Optics, scores: Floats
) -> None:
    """Write each move's score: twice the mean of c(n - c) over the sphere, divided by n."""
    eye, sizes, sequences = _make_eye(others), survivors.eyes.sizes, survivors.sequences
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
