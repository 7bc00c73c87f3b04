"""The others as spheres, and what `survivors` needs in order to collide them."""

from typing import NamedTuple

from hpcswarm.flock.definitions import CONTACT, touches_in_space
from hpcswarm.flock.futures import Graph
from hpcswarm.flock.space.sensors import Retina
from hpcswarm.flock.survivors import Moves, block, orient
from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.numerics.caps import Grid, Stamps
from hpcswarm.numerics.compiler import inlined
from hpcswarm.numerics.generic import version_of
from hpcswarm.numerics.lanes import WIDTH, Lanes, any_lane, load, maximum, minimum, store, where
from hpcswarm.numerics.sphere import Balls


class Spheres(NamedTuple):
    """Like `Discs`, with heights `z`, and with all else that only space needs.

    Attributes:
        heights: Those of the graph's poses.
        tile: (moves + 1, WIDTH). Room for the heights after a tile's moves, and last those before.
    """

    x: Floats
    y: Floats
    number: int
    z: Floats
    heights: Floats
    tile: Floats
    obstacles: Balls
    grid: Grid
    stamps: Stamps
    retina: Retina


@version_of(orient, Spheres)
@inlined
def _orient(others: Spheres, moves: Moves, graph: Graph, poses: Integers) -> None:
    for row in range(len(others.tile)):
        for lane in range(WIDTH):
            pose = graph.children[poses[lane], row] if row < len(moves.x) else poses[lane]
            others.tile[row, lane] = graph.heights[pose]


@version_of(block, Spheres)
@inlined
def _block(
    others: Spheres, depth: int, k: int, first_x: Lanes, first_y: Lanes, moves: Moves, swept: bool
) -> None:
    first_z = others.z[depth, k] - load(others.tile, len(moves.free))
    x, y, z = others.x[depth + 1, k], others.y[depth + 1, k], others.z[depth + 1, k]
    for move in range(len(moves.free)):
        last_z = z - load(others.tile, move)
        if any_lane((minimum(first_z, last_z) < CONTACT) & (maximum(first_z, last_z) > -CONTACT)):
            last = x - load(moves.x, move), y - load(moves.y, move), last_z
            hit = touches_in_space((first_x, first_y, first_z), last, swept)
            store(moves.free, move, where(hit, 0, load(moves.free, move)))
