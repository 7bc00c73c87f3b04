"""Voronoi neighbours in the plane. Where `wrap` gives up, the particle's cell is cut out.

A cell is a table with a row per side, anticlockwise, in coordinates that count from its particle.
"""

import math

import numpy as np

from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.numerics.compiler import borrowing, inlined, kernel
from hpcswarm.numerics.tree import Tree, apart
from hpcswarm.particles.vicsek.blocks import BLOCK, LANES, add_to_sums, put_in_lanes
from hpcswarm.particles.vicsek.wrapping import Wraps, room_for_wraps, wrap

# The columns: the corner at which the side begins, the neighbour beyond, and its row in the tree.
_X, _Y, _DX, _DY, _WHO = range(5)
# In open space a cell starts as a square, so many times as wide as the swarm.
_FAR = 1e9
_TIE = 1e-18


@kernel
def voronoi_sums(blocks: Integers, tree: Tree, velocities: Floats, box: float) -> Floats:
    """The sums for some blocks. `box` is infinite in open space."""
    sums, stack = np.zeros((len(blocks), 4, BLOCK)), np.empty(tree.depth + 1, np.int64)
    cell, spare = np.empty((len(tree.points) + 40, 5)), np.empty((len(tree.points) + 40, 5))
    own, wraps = np.empty((4, LANES)), room_for_wraps()
    for row, block in enumerate(blocks):
        for slot in range(block * BLOCK, min((block + 1) * BLOCK, len(tree.order))):
            column, lane = slot - block * BLOCK, slot % LANES
            if not lane:
                put_in_lanes(slot, tree.points, own)
                wrap(own, tree, box, stack, wraps)
            add_to_sums(sums, row, column, velocities, slot)
            wrapped = _sides_that_hold(slot, tree, box, wraps, stack)
            for side in range(wrapped):
                add_to_sums(sums, row, column, velocities, int(wraps.found[side, lane]))
            sides = 0 if wrapped else _cut_out(slot, tree, box, cell, spare, stack)
            for side in range(sides):
                end, who = side + 1 if side + 1 < sides else 0, int(cell[side, _WHO])
                length = _square(cell[end, _X] - cell[side, _X], cell[end, _Y] - cell[side, _Y])
                # On a square lattice, diagonal cells meet in a point, give or take rounding.
                if who >= 0 and length > _TIE * _square(cell[side, _DX], cell[side, _DY]):
                    add_to_sums(sums, row, column, velocities, who)
    return sums


@inlined
def _sides_that_hold(own: int, tree: Tree, box: float, wraps: Wraps, stack: Integers) -> int:
    """The number of neighbours that `wrap` found, or 0 unless all their circles are empty."""
    found, lane, sides = wraps.found, own % LANES, 0
    while found[sides, lane] >= 0:
        if wraps.unchecked[sides] >> lane & 1:
            after = found[sides + 1 if found[sides + 1, lane] >= 0 else 0, lane]
            if not _is_empty(own, found[sides, lane], after, tree, box, stack):
                return 0
        sides += 1
    return sides


@borrowing
def _is_empty(own: int, a: int, b: int, tree: Tree, box: float, stack: Integers) -> bool:
    """Whether no other particle is in the circle through three, or nearly on it."""
    points, nodes, boxes = tree.points, tree.nodes, tree.boxes
    x, y = points[own, 0], points[own, 1]
    ax, ay = _shortest(points[a, 0] - x, box), _shortest(points[a, 1] - y, box)
    dx, dy = _corner(ax, ay, _shortest(points[b, 0] - x, box), _shortest(points[b, 1] - y, box))
    x, y, reach = x + dx, y + dy, _square(dx, dy) * (1 + 1e-6)
    # A wider circle could hold a second image, and rounding could move one that is far out.
    if not 1e-12 * _square(x, y) < reach < box * box / 16:
        return False
    stack[0], waiting = 0, 1
    while waiting:
        waiting -= 1
        node = stack[waiting]
        if nodes[node, 2]:
            for child in range(nodes[node, 2], nodes[node, 2] + 2):
                stack[waiting] = child
                waiting += _gap(boxes, child, x, y, box) < reach
            continue
        inside = 0
        for other in range(nodes[node, 0], nodes[node, 1]):
            is_near = (
                _square(apart(points[other, 0], x, box), apart(points[other, 1], y, box)) < reach
            )
            inside += is_near & (other != own) & (other != a) & (other != b)
        if inside:
            return False
    return True


@borrowing
def _cut_out(own: int, tree: Tree, box: float, cell: Floats, spare: Floats, stack: Integers) -> int:
    """Fill `cell`, and return its number of sides."""
    points, nodes, boxes, is_open = tree.points, tree.nodes, tree.boxes, math.isinf(box)
    width = _FAR * (boxes[0, 3] + boxes[0, 4]) if is_open else box
    dx, dy = width, 0.0
    for side in range(4):
        _put(cell, side, (dx + dy) / 2, (dy - dx) / 2, dx, dy, -1.0 if is_open else float(own))
        dx, dy = -dy, dx
    sides, reach = 4, math.inf
    for image in range(1 if is_open else 9):
        across, up = (image + 1) % 3 - 1, (image // 3 + 1) % 3 - 1
        x, y = points[own, 0] + across * width, points[own, 1] + up * width
        stack[0], waiting = 0, 1
        while waiting:
            waiting -= 1
            node = stack[waiting]
            if _gap(boxes, node, x, y, math.inf) >= reach or not _may_cut(
                cell, sides, boxes, node, x, y
            ):
                continue
            child = nodes[node, 2]
            if child:
                second_is_nearer = _gap(boxes, child + 1, x, y, math.inf) < _gap(
                    boxes, child, x, y, math.inf
                )
                stack[waiting] = child + 1 - second_is_nearer
                stack[waiting + 1] = child + second_is_nearer
                waiting += 2
                continue
            for other in range(nodes[node, 0], nodes[node, 1]):
                sides = _clip(cell, spare, sides, points[other, 0] - x, points[other, 1] - y, other)
            reach = 0.0
            for side in range(sides):
                reach = max(reach, 4 * _square(cell[side, _X], cell[side, _Y]))
    return sides


@inlined
def _clip(cell: Floats, spare: Floats, sides: int, dx: float, dy: float, who: int) -> int:
    """Cut off what is nearer to a point at (dx, dy). Returns the new number of sides."""
    limit, farthest, beyond = _square(dx, dy) / 2, -math.inf, 0
    for side in range(sides):
        along = cell[side, _X] * dx + cell[side, _Y] * dy
        if along > farthest:
            beyond, farthest = side, along
    if farthest <= limit:
        return sides
    for side in range(sides):
        # Two points in one place would give sides that never meet.
        if _square(cell[side, _DX] - dx, cell[side, _DY] - dy) < _TIE * limit:
            return sides
    # The corners from after `last` to before `first` go.
    first = last = beyond
    kept = sides + 1
    while kept > 2 and cell[first, _X] * dx + cell[first, _Y] * dy > limit:
        first, kept = first + 1 if first + 1 < sides else 0, kept - 1
    while kept > 1 and cell[last, _X] * dx + cell[last, _Y] * dy > limit:
        last, kept = last - 1 if last else sides - 1, kept - 1
    side = first - 1 if first else sides - 1
    x, y = _corner(dx, dy, cell[side, _DX], cell[side, _DY])
    _put(spare, 0, x, y, cell[side, _DX], cell[side, _DY], cell[side, _WHO])
    for row in range(1, kept + 1):
        side = side + 1 if side + 1 < sides else 0
        for column in range(5):
            spare[row, column] = cell[side, column]
    x, y = _corner(cell[last, _DX], cell[last, _DY], dx, dy)
    _put(cell, kept + 1, x, y, dx, dy, float(who))
    for row in range(kept + 1):
        for column in range(5):
            cell[row, column] = spare[row, column]
    return kept + 2


@inlined
def _may_cut(cell: Floats, sides: int, boxes: Floats, node: int, x: float, y: float) -> bool:
    """Whether some place in the node's box is nearer to a corner than the particle is."""
    middle_x, middle_y = boxes[node, 0] - x, boxes[node, 1] - y
    half_x, half_y, found = boxes[node, 3], boxes[node, 4], False
    for side in range(sides):
        dx = min(max(cell[side, _X], middle_x - half_x), middle_x + half_x)
        dy = min(max(cell[side, _Y], middle_y - half_y), middle_y + half_y)
        found |= cell[side, _X] * dx + cell[side, _Y] * dy > _square(dx, dy) / 2
    return found


@inlined
def _shortest(offset: float, box: float) -> float:
    return offset - box if offset > box / 2 else offset + box if offset < -box / 2 else offset


@inlined
def _corner(ax: float, ay: float, bx: float, by: float) -> tuple[float, float]:
    """The point as far from a and b as from the origin."""
    a, b, scale = _square(ax, ay), _square(bx, by), 0.5 / (ax * by - ay * bx)
    return (a * by - b * ay) * scale, (b * ax - a * bx) * scale


@inlined
def _gap(boxes: Floats, node: int, x: float, y: float, box: float) -> float:
    """The square of the distance to a node's box."""
    dx, dy = (
        abs(apart(boxes[node, 0], x, box)) - boxes[node, 3],
        abs(apart(boxes[node, 1], y, box)) - boxes[node, 4],
    )
    return _square(max(dx, 0.0), max(dy, 0.0))


@inlined
def _put(cell: Floats, side: int, x: float, y: float, dx: float, dy: float, who: float) -> None:
    cell[side, _X], cell[side, _Y], cell[side, _DX], cell[side, _DY] = x, y, dx, dy
    cell[side, _WHO] = who


@inlined
def _square(x: float, y: float) -> float:
    return x * x + y * y
