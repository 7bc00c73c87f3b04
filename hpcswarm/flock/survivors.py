"""Which poses an agent can reach without a collision, and by how many sequences of moves."""

from typing import NamedTuple

import numpy as np

from hpcswarm.flock.futures import MOST_MOVES, Graph, load_moves
from hpcswarm.flock.reference import CONTACT, touches
from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.numerics.compiler import borrowing, compiled, inlined
from hpcswarm.numerics.lanes import (
    WIDTH,
    any_lane,
    bitmask,
    fill,
    highest,
    load,
    lowest,
    maximum,
    minimum,
    padded,
    store,
    trailing_zeros,
    where,
)
from hpcswarm.numerics.views import Discs, Eyes


class Survivors(NamedTuple):
    """The poses that an agent can reach.

    Attributes:
        eyes: The poses, in tiles of neighbours. A tile's scene is its depth.
        poses: (tiles, WIDTH). Their numbers in the graph.
        paths: (poses of the graph, MOST_MOVES). The number of surviving sequences of moves
            that end in each pose, by their first move.
        sequences: (MOST_MOVES,). The sum of `paths` over the poses.
    """

    eyes: Eyes
    poses: Integers
    paths: Integers
    sequences: Integers


class _Moves(NamedTuple):
    """Where each move from a tile ends, and -1 if it is free or else 0: (moves, WIDTH)."""

    x: Floats
    y: Floats
    free: Integers


@compiled
def find_survivors(graph: Graph, others: Discs, collide: bool, swept: bool) -> Survivors:
    """Walk the graph depth by depth, dropping the moves that meet the others."""
    room = len(graph.positions) // WIDTH + len(graph.levels)
    x, y, headings = np.empty((room, WIDTH)), np.empty((room, WIDTH)), np.empty((room, WIDTH))
    depths, sizes = np.empty(room, np.int64), np.empty(room, np.int64)
    poses = np.empty((room, WIDTH), np.uint32)
    paths = np.zeros((len(graph.positions), MOST_MOVES), np.int32)
    sequences = np.zeros(MOST_MOVES, np.int32)
    shape = (graph.children.shape[1], WIDTH)
    moves = _Moves(np.empty(shape), np.empty(shape), np.empty(shape, np.int32))
    found = Survivors(Eyes(x, y, headings, depths, sizes), poses, paths, sequences)
    tiles = _walk(graph, others, collide, swept, found, moves)
    # Tile 0 is the agent itself, whose present view does not count.
    eyes = Eyes(x[1:tiles], y[1:tiles], headings[1:tiles], depths[1:tiles], sizes[1:tiles])
    return Survivors(eyes, poses[1:tiles], paths, sequences)


@borrowing
def _walk(
    graph: Graph, others: Discs, collide: bool, swept: bool, found: Survivors, moves: _Moves
) -> int:
    paths, children, poses = found.paths, graph.children, found.poses
    poses[0, 0] = 0
    first_tile, tiles = 0, _fill_tiles(found, graph, 0, 1, 0)
    for depth in range(1, len(graph.levels) - 1):
        for tile in range(first_tile, tiles):
            for move in range(len(moves.free)):
                store(moves.free, move, fill(np.int32(-1)))
                for lane in range(WIDTH):
                    end = graph.positions[children[poses[tile, lane], move]]
                    moves.x[move, lane], moves.y[move, lane] = end.real, end.imag
            if collide:
                _mark_collisions(moves, found.eyes, tile, others, swept)
            for lane in range(found.eyes.sizes[tile]):
                parent = poses[tile, lane]
                leaving = load_moves(paths, parent)
                for move in range(len(moves.free)):
                    child = children[parent, move]
                    store(
                        paths, child, load_moves(paths, child) + (leaving & moves.free[move, lane])
                    )
        if depth == 1:
            for move in range(len(moves.free)):
                paths[children[0, move], move] = -moves.free[move, 0]

        count, sequences = 0, load_moves(found.sequences, 0)
        for pose in range(graph.levels[depth], graph.levels[depth + 1]):
            poses[tiles + count // WIDTH, count % WIDTH] = pose
            count += any_lane(load_moves(paths, pose) > 0)
            sequences += load_moves(paths, pose)
        store(found.sequences, 0, sequences)
        first_tile, tiles = tiles, _fill_tiles(found, graph, tiles, count, depth)
    return tiles


@inlined
def _fill_tiles(found: Survivors, graph: Graph, first_tile: int, count: int, depth: int) -> int:
    """Look up the `count` poses listed from `first_tile` on. Returns the next free tile."""
    eyes = found.eyes
    for slot in range(0, count, WIDTH):
        tile, size = first_tile + slot // WIDTH, min(count - slot, WIDTH)
        eyes.scenes[tile], eyes.sizes[tile] = depth, size
        for lane in range(WIDTH):
            pose = found.poses[tile, lane] = found.poses[tile, min(lane, size - 1)]
            position = graph.positions[pose]
            eyes.x[tile, lane], eyes.y[tile, lane] = position.real, position.imag
            eyes.headings[tile, lane] = graph.headings[pose]
    return first_tile + padded(count) // WIDTH


@inlined
def _span(rows: Floats) -> tuple[float, float]:
    """The coordinates beyond which a disc touches none of those in the rows."""
    low = high = load(rows, 0)
    for row in range(1, len(rows)):
        low, high = minimum(low, load(rows, row)), maximum(high, load(rows, row))
    return lowest(low) - CONTACT, highest(high) + CONTACT


@inlined
def _mark_collisions(moves: _Moves, eyes: Eyes, tile: int, others: Discs, swept: bool) -> None:
    depth = eyes.scenes[tile]
    x0, y0, x1, y1 = others.x[depth], others.y[depth], others.x[depth + 1], others.y[depth + 1]
    (left0, right0), (left1, right1) = _span(eyes.x[tile : tile + 1]), _span(moves.x)
    (bottom0, top0), (bottom1, top1) = _span(eyes.y[tile : tile + 1]), _span(moves.y)
    start_x, start_y = load(eyes.x, tile), load(eyes.y, tile)
    for first in range(0, others.number, WIDTH):
        # An agent that is off to the same side before and after the move is so throughout.
        aside = maximum(
            maximum(
                minimum(left0 - load(x0, first), left1 - load(x1, first)),
                minimum(load(x0, first) - right0, load(x1, first) - right1),
            ),
            maximum(
                minimum(bottom0 - load(y0, first), bottom1 - load(y1, first)),
                minimum(load(y0, first) - top0, load(y1, first) - top1),
            ),
        )
        close = bitmask(aside <= 0) & (1 << min(others.number - first, WIDTH)) - 1
        while close:
            k, close = first + trailing_zeros(close), close & close - 1
            for move in range(len(moves.free)):
                last_x, last_y = x1[k] - load(moves.x, move), y1[k] - load(moves.y, move)
                hit = touches(x0[k] - start_x, y0[k] - start_y, last_x, last_y, swept)
                store(moves.free, move, where(hit, 0, load(moves.free, move)))
