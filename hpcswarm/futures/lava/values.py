"""The value of a board: the mean part of the cells in which two of its futures differ (eq. 3.14).

With p the chance that a cell holds a kind of thing, that is the mean over the cells of 1 − Σ p².
"""

import math
from typing import Any, NamedTuple

import numpy as np

from hpcswarm.futures.lava import rules
from hpcswarm.futures.lava.rules import BLOCKS, CELLS, GLOVED, GLOVES, SIDE, Board
from hpcswarm.futures.parameters import Valuation
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.numerics.compiler import borrowing, compiled, inlined, kernel
from hpcswarm.numerics.keyed import Purpose, absorb, key
from hpcswarm.parameters import Seeded

UNKNOWN = -1.0
TABLE_BYTES = 2e8

# Times the root of the rollouts, a sampled value's standard error is at most 0.065.
_SEVEN_ERRORS = 0.45

_PLAIN = np.arange(CELLS).reshape(SIDE, SIDE)
_SYMMETRIES = np.array(
    [np.rot90(cells, k).ravel() for cells in (_PLAIN, _PLAIN.T) for k in range(4)]
)


class Judge(NamedTuple):
    """What kernels value boards with.

    Attributes:
        images: (layouts, 8), the layout that each symmetry of the square makes of each.
        known: Each board's value. Exact ones are entered as they are first needed.
        rollouts: If not 0, every value is sampled afresh instead.
    """

    successors: Array
    layouts: Array
    images: Array
    known: Floats
    horizon: int
    waiting: bool
    rollouts: int


class Desk(NamedTuple):
    """A thread's room for futures, their chances, and the chances of (agent, block) by cell."""

    boards: Array
    chances: Floats
    contents: Floats


def judge_of(valuation: Valuation, sampled: bool = False, known: Floats | None = None) -> Judge:
    """The exact judge, a sampling one, or one that reads a full table."""
    if known is None:
        known = _exact_table(valuation.horizon, valuation.waiting)
    settings = valuation.horizon, valuation.waiting, valuation.rollouts * sampled
    return Judge(rules.successors(), rules.layouts(), _images(), known, *settings)


def value(
    board: Board, *, sampled: bool = False, seed: int | None = None, **valuation: Any
) -> float:
    """A board's exact value or, if `sampled`, an unbiased estimate. See `Valuation`."""
    judge, chosen = judge_of(Valuation(**valuation), sampled), Seeded(seed=seed).chosen_seed()
    return float(values_of(np.arange(1), np.array([board.number()]), judge, chosen)[0])


@rules.shared
def _exact_table(horizon: int, waiting: bool) -> Floats:
    return np.full(2 * GLOVED, UNKNOWN)


@rules.shared
def _images() -> Array:
    cells = np.pad(rules.layouts(), [(0, 0), (1, 0)])
    return np.stack([rules.numbers_of(turn[cells], False) // CELLS for turn in _SYMMETRIES], axis=1)


@compiled
def desk_for(judge: Judge) -> Desk:
    """Room for the futures of any board."""
    room = max(2 * 7**judge.horizon, judge.rollouts)
    return Desk(np.empty(room, np.uint32), np.empty(room), np.empty((2, CELLS)))


@kernel
def values_of(places: Integers, boards: Integers, judge: Judge, seed: int) -> Floats:
    """The values of the numbered boards at some places in a list."""
    desk, values = desk_for(judge), np.empty(len(places))
    for row, k in enumerate(places):
        values[row] = value_of(boards[k], judge, desk, absorb(key(seed, Purpose.ROLL_OUT), k))
    return values


@inlined
def value_of(board: Any, judge: Judge, desk: Desk, stream: Any) -> float:
    """The value of a numbered board. A sampled one is drawn from `stream`."""
    if judge.rollouts:
        return _sampled(board, judge, desk, stream)
    return _tabled(board, judge, desk)


@inlined
def may_exceed(level: float, board: Any, judge: Judge, desk: Desk) -> bool:
    """Whether a board is worth valuing. No sample rises seven errors above the exact value."""
    if not judge.rollouts:
        return True
    return _tabled(board, judge, desk) + _SEVEN_ERRORS / math.sqrt(judge.rollouts) > level


@inlined
def _tabled(board: Any, judge: Judge, desk: Desk) -> float:
    if judge.known[board] == UNKNOWN:
        _enter_exact(board, judge, desk)
    return float(judge.known[board])


@inlined
def random_move(successors: Array, board: Any, waiting: bool, bits: Any) -> tuple[Any, Any]:
    """The next board, chosen by the top 56 bits, and bits with which to choose again."""
    scaled = (bits >> np.uint64(8)) * np.uint64(successors[board, 0] + waiting)
    return successors[board, np.uint64(1) + (scaled >> np.uint64(56))], scaled << np.uint64(8)


@borrowing
def _sampled(board: int, judge: Judge, desk: Desk, stream: Any) -> float:
    for k in range(judge.rollouts):
        future, bits = np.uint32(board), absorb(stream, k)
        for _ in range(judge.horizon):
            future, bits = random_move(judge.successors, future, judge.waiting, bits)
        desk.boards[k], desk.chances[k] = future, 1 / judge.rollouts
    return (
        _difference(judge, desk, np.uint64(0), np.uint64(judge.rollouts))
        * judge.rollouts
        / (judge.rollouts - 1)
    )


@borrowing
def _enter_exact(board: int, judge: Judge, desk: Desk) -> None:
    """With the gloves, the first of a board's images stands for all, so they tie exactly."""
    first = board
    for turn in range(8 if board >= GLOVED else 0):
        image = (
            CELLS * judge.images[board % GLOVED // CELLS, turn] + _SYMMETRIES[turn, board % CELLS]
        )
        first = min(first, GLOVED + image)
    if judge.known[first] == UNKNOWN:
        boards, chances, begin, end = desk.boards, desk.chances, np.uint64(0), np.uint64(1)
        boards[0], chances[0] = first, 1
        for _ in range(judge.horizon):
            level, begin = range(begin, end), end
            for k in level:
                choices = max(judge.successors[boards[k], 0] + judge.waiting, 1)
                # All seven are written, since that needs no branch.
                for choice in range(7):
                    place = end + np.uint64(choice)
                    boards[place] = judge.successors[boards[k], 1 + choice]
                    chances[place] = chances[k] / choices
                end += np.uint64(choices)
        judge.known[first] = _difference(judge, desk, begin, end)
    judge.known[board] = judge.known[first]


@borrowing
def _difference(judge: Judge, desk: Desk, begin: Any, end: Any) -> float:
    """Between two futures that are drawn independently from those on the desk."""
    contents, gloves, total = desk.contents, 0.0, 0.0
    for cell in range(CELLS):
        contents[0, cell] = contents[1, cell] = 0
    for k in range(begin, end):
        board, chance = np.uint64(desk.boards[k]), desk.chances[k]
        if board < GLOVED:
            gloves += chance
        else:
            board -= np.uint64(GLOVED)
        contents[0, board % np.uint64(CELLS)] += chance
        for block in range(BLOCKS):
            contents[1, judge.layouts[board // np.uint64(CELLS), block]] += chance
    for cell in range(CELLS):
        agent, block, left = contents[0, cell], contents[1, cell], gloves * (cell == GLOVES)
        total += 1 - agent**2 - block**2 - left**2 - (1 - agent - block - left) ** 2
    return max(total / CELLS, 0.0)
