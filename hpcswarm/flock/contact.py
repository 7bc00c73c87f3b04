"""What `survivors` needs in order to collide ellipses."""

from hpcswarm.flock.futures import Graph
from hpcswarm.flock.survivors import Moves, block, orient
from hpcswarm.numerics.arrays import Integers
from hpcswarm.numerics.compiler import inlined
from hpcswarm.numerics.ellipses import Ellipses
from hpcswarm.numerics.generic import version_of
from hpcswarm.numerics.lanes import WIDTH, Lanes, any_lane, load, maximum, minimum, store, where
from hpcswarm.numerics.overlaps import overlap, passes_through
from hpcswarm.numerics.transcendental import cos, sin


@version_of(orient, Ellipses)
@inlined
def _orient(others: Ellipses, moves: Moves, graph: Graph, poses: Integers) -> None:
    for row in range(len(moves.facings_x)):
        for lane in range(WIDTH):
            pose = graph.children[poses[lane], row] if row < len(moves.x) else poses[lane]
            moves.facings_x[row, lane] = graph.headings[pose]
        headings = load(moves.facings_x, row)
        store(moves.facings_x, row, cos(headings))
        store(moves.facings_y, row, sin(headings))


@inlined
def _seen_from(facing: complex, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    return x * facing.real + y * facing.imag, y * facing.real - x * facing.imag


@inlined
def _gap(first: Lanes, last: Lanes) -> Lanes:
    """How far a coordinate stays from 0 on its way from first to last."""
    return maximum(minimum(first, last), -maximum(first, last))


@version_of(block, Ellipses)
@inlined
def _block(
    others: Ellipses, depth: int, k: int, first_x: Lanes, first_y: Lanes, moves: Moves, swept: bool
) -> None:
    along, across, facing = others.along, others.across, others.facings[depth + 1, k]
    end_x, end_y = others.x[depth + 1, k], others.y[depth + 1, k]
    x0, y0 = _seen_from(facing, first_x, first_y)
    for move in range(len(moves.free)):
        x1, y1 = _seen_from(facing, end_x - load(moves.x, move), end_y - load(moves.y, move))
        cosine, sine = _seen_from(facing, load(moves.facings_x, move), load(moves.facings_y, move))
        # Most moves keep the rectangles round the two bodies apart.
        near_x = _gap(x0, x1) < along + along * abs(cosine) + across * abs(sine)
        near_y = _gap(y0, y1) < across + across * abs(cosine) + along * abs(sine)
        if not any_lane(near_x & near_y & (load(moves.free, move) < 0)):
            continue
        hit = overlap(x1, y1, cosine, sine, along, across)
        if swept:
            met = overlap(x0, y0, cosine, sine, along, across)
            met |= passes_through(x0, y0, x1, y1, cosine, sine, along, across)
            if any_lane(met & ~hit):
                hit |= met & ~_overlapped(others, depth, k, first_x, first_y, moves)
        store(moves.free, move, where(hit, 0, load(moves.free, move)))


@inlined
def _overlapped(others: Ellipses, depth: int, k: int, dx: Lanes, dy: Lanes, moves: Moves) -> Lanes:
    """Whether the two overlapped before either turned."""
    facing, last = others.facings[depth, k], len(moves.free)
    x, y = _seen_from(facing, dx, dy)
    cosine, sine = _seen_from(facing, load(moves.facings_x, last), load(moves.facings_y, last))
    return overlap(x, y, cosine, sine, others.along, others.across)
