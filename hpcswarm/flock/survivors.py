"""Which poses an agent can reach without a collision, and by how many sequences of moves."""

from typing import NamedTuple

import numpy as np

from hpcswarm.flock.definitions import CONTACT, touches
from hpcswarm.flock.futures import MOST_MOVES, Graph, load_moves
from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.numerics.compiler import borrowing, compiled, inlined
from hpcswarm.numerics.generic import generic
from hpcswarm.numerics.lanes import (
    WIDTH,
    Lanes,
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
from hpcswarm.numerics.views import Bodies, Eyes, scale_of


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


class Moves(NamedTuple):
    """The moves from a tile.

    Attributes:
        x, y: (moves, WIDTH). Where each ends.
        free: (moves, WIDTH). -1 unless it collides, or else 0.
        facings_x, facings_y: (moves + 1, WIDTH). Unit headings after each, and last those before.
    """

    x: Floats
    y: Floats
    free: Integers
    facings_x: Floats
    facings_y: Floats


@compiled
def find_survivors(
    graph: Graph, columns: Integers, others: Bodies, collide: bool, swept: bool
) -> Survivors:
    """Walk the graph depth by depth, dropping the moves that meet the others.

    `columns`, (roots, moves), says as which first move each move from a root counts, or -1.
    """
    room = len(graph.positions) // WIDTH + len(graph.levels)
    x, y, headings = np.empty((room, WIDTH)), np.empty((room, WIDTH)), np.empty((room, WIDTH))
    depths, sizes = np.empty(room, np.int64), np.empty(room, np.int64)
    poses = np.empty((room, WIDTH), np.uint32)
    paths = np.zeros((len(graph.positions), MOST_MOVES), np.int32)
    sequences = np.zeros(MOST_MOVES, np.int32)
    shape = (graph.children.shape[1], WIDTH)
    facings_x, facings_y = np.empty((shape[0] + 1, WIDTH)), np.empty((shape[0] + 1, WIDTH))
    moves = Moves(np.empty(shape), np.empty(shape), np.empty(shape, np.int32), facings_x, facings_y)
    found = Survivors(Eyes(x, y, headings, depths, sizes), poses, paths, sequences)
    # The roots are the agent itself, whose present view does not count.
    seen = slice(
        padded(len(columns)) // WIDTH, _walk(graph, columns, others, collide, swept, found, moves)
    )
    eyes = Eyes(x[seen], y[seen], headings[seen], depths[seen], sizes[seen])
    return Survivors(eyes, poses[seen], paths, sequences)


@borrowing
def _walk(
    graph: Graph,
    columns: Integers,
    others: Bodies,
    collide: bool,
    swept: bool,
    found: Survivors,
    moves: Moves,
) -> int:
    paths, children, poses = found.paths, graph.children, found.poses
    for root in range(len(columns)):
        poses[root // WIDTH, root % WIDTH] = root
    first_tile, tiles = 0, _fill_tiles(found, graph, 0, len(columns), 0)
    for depth in range(1, len(graph.levels) - 1):
        for tile in range(first_tile, tiles):
            for move in range(len(moves.free)):
                store(moves.free, move, fill(np.int32(-1)))
                for lane in range(WIDTH):
                    end = graph.positions[children[poses[tile, lane], move]]
                    moves.x[move, lane], moves.y[move, lane] = end.real, end.imag
            if collide:
                orient(others, moves, graph, poses[tile])
                _mark_collisions(moves, found.eyes, tile, others, swept)
            # Neighbours often share a child, but not by the same move, so no sum waits for another.
            for move in range(len(moves.free)):
                for lane in range(found.eyes.sizes[tile]):
                    parent = poses[tile, lane]
                    child, free = children[parent, move], moves.free[move, lane]
                    store(
                        paths, child, load_moves(paths, child) + (load_moves(paths, parent) & free)
                    )
            if depth == 1:
                _begin_paths(found, tile, children, columns, moves)

        count, sequences = 0, load_moves(found.sequences, 0)
        for pose in range(graph.levels[depth], graph.levels[depth + 1]):
            poses.flat[tiles * WIDTH + count] = pose
            count += any_lane(load_moves(paths, pose) > 0)
            sequences += load_moves(paths, pose)
        store(found.sequences, 0, sequences)
        first_tile, tiles = tiles, _fill_tiles(found, graph, tiles, count, depth)
    return tiles


@inlined
def _begin_paths(
    found: Survivors, tile: int, children: Integers, columns: Integers, moves: Moves
) -> None:
    for lane in range(found.eyes.sizes[tile]):
        root = found.poses[tile, lane]
        for move in range(len(moves.free)):
            if columns[root, move] >= 0:
                found.paths[children[root, move], columns[root, move]] -= moves.free[move, lane]


@inlined
def _fill_tiles(found: Survivors, graph: Graph, first_tile: int, count: int, depth: int) -> int:
    """Look up the `count` poses listed from `first_tile` on. Returns the next free tile."""
    eyes = found.eyes
    for slot in range(0, count, WIDTH):
        tile, size = first_tile + slot // WIDTH, min(count - slot, WIDTH)
        eyes.scenes[tile], eyes.sizes[tile] = depth, size
        for lane in range(WIDTH):
            place, last = tile * WIDTH + lane, tile * WIDTH + size - 1
            pose = found.poses.flat[place] = found.poses.flat[min(place, last)]
            position = graph.positions[pose]
            eyes.x.flat[place], eyes.y.flat[place] = position.real, position.imag
            eyes.headings.flat[place] = graph.headings[pose]
    return first_tile + padded(count) // WIDTH


@inlined
def _span(rows: Floats, contact: float) -> tuple[float, float]:
    """The coordinates beyond which a body touches none of those in the rows."""
    low = high = load(rows, 0)
    for row in range(1, len(rows)):
        low, high = minimum(low, load(rows, row)), maximum(high, load(rows, row))
    return lowest(low) - contact, highest(high) + contact


@inlined
def _mark_collisions(moves: Moves, eyes: Eyes, tile: int, others: Bodies, swept: bool) -> None:
    depth, contact = eyes.scenes[tile], CONTACT * scale_of(others).extent
    x0, y0, x1, y1 = others.x[depth], others.y[depth], others.x[depth + 1], others.y[depth + 1]
    (left0, right0), (left1, right1) = (
        _span(eyes.x[tile : tile + 1], contact),
        _span(moves.x, contact),
    )
    (bottom0, top0), (bottom1, top1) = (
        _span(eyes.y[tile : tile + 1], contact),
        _span(moves.y, contact),
    )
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
            block(others, depth, k, x0[k] - start_x, y0[k] - start_y, moves, swept)


@generic
@inlined
def orient(others: Bodies, moves: Moves, graph: Graph, poses: Integers) -> None:
    """Fill in the facings of the moves from these poses, for bodies that have a front."""


@generic
@inlined
def block(
    others: Bodies, depth: int, k: int, first_x: Lanes, first_y: Lanes, moves: Moves, swept: bool
) -> None:
    """Mark the moves from `depth` that meet body k, which has these offsets before them."""
    x, y = others.x[depth + 1, k], others.y[depth + 1, k]
    for move in range(len(moves.free)):
        hit = touches(first_x, first_y, x - load(moves.x, move), y - load(moves.y, move), swept)
        store(moves.free, move, maximum(load(moves.free, move), where(hit, fill(np.int32(0)), -1)))
