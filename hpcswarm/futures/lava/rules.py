"""The lava game's boards and moves. All boards are numbered, and the moves form one table."""

import functools
import itertools
import math
import threading
from collections.abc import Callable, Iterable
from typing import NamedTuple, Self, TypeVar

import numpy as np
from scipy import ndimage

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Array, Flags, Integers
from hpcswarm.numerics.compiler import inlined, kernel
from hpcswarm.numerics.keyed import Purpose, uniform
from hpcswarm.numerics.lanes import trailing_zeros

SIDE, BLOCKS = 6, 4
CELLS = SIDE * SIDE
GLOVES = SIDE - 1
"""The cell x + 6·y at which the gloves lie: the bottom right."""

GLOVED = math.comb(CELLS, BLOCKS) * CELLS
"""A board's number is agent + 36·layout, and this much more once the agent has the gloves."""

_RANKS = np.array([[math.comb(cell, k + 1) for cell in range(CELLS)] for k in range(BLOCKS)])
# The cell to the south, west, east and north of each. Beyond the edge lies one more, `CELLS`.
_BESIDE = np.array(
    [
        [
            x + dx + SIDE * (y + dy) if 0 <= x + dx < SIDE and 0 <= y + dy < SIDE else CELLS
            for dx, dy in ((0, -1), (-1, 0), (1, 0), (0, 1))
        ]
        for y, x in np.ndindex(SIDE, SIDE)
    ]
    + [[CELLS] * 4]
)

Made = TypeVar("Made")
_building = threading.RLock()


def shared(make: Callable[..., Made]) -> Callable[..., Made]:
    """Keep a few large tables, which only one thread makes."""
    cached = functools.lru_cache(4)(make)

    def table(*settings: object) -> Made:
        with _building:
            return cached(*settings)

    return table


class Board(NamedTuple):
    """Where the agent and the blocks are, as (x, y) from (0, 0) at the bottom left."""

    agent: tuple[int, int]
    blocks: tuple[tuple[int, int], ...]
    has_gloves: bool = False

    @classmethod
    def numbered(cls, number: int) -> Self:
        """The inverse of `number`."""
        layout, agent = divmod(int(number) % GLOVED, CELLS)
        agent_xy, *blocks = ((c % SIDE, c // SIDE) for c in (agent, *layouts()[layout].tolist()))
        return cls(agent_xy, tuple(blocks), bool(number >= GLOVED))

    def number(self) -> int:
        """The board's place in the tables."""
        places = [tuple(place) for place in (self.agent, *self.blocks)]
        free = set(np.ndindex(SIDE, SIDE)) - (set() if self.has_gloves else {(GLOVES, 0)})
        if len(places) != BLOCKS + 1 or len(free.intersection(places)) != len(places):
            raise InputError(
                f"{self}: give the agent and {BLOCKS} blocks a cell each, with x and y from 0 to "
                f"{SIDE - 1}, and leave ({GLOVES}, 0) to the gloves until they are collected"
            )
        agent, *blocks = (int(x + SIDE * y) for x, y in places)
        return int(numbers_of(np.array([[agent, *blocks]]), self.has_gloves)[0])

    def moves(self) -> list[Self]:
        """The boards that one step, push or pull leads to."""
        count, *following = successors()[self.number()]
        return [self.numbered(number) for number in following[:count]]


def numbers_of(cells: Integers, gloved: Flags | bool) -> Integers:
    """The numbers of boards, from a row for each with the cells of the agent and the blocks."""
    ranks: Integers = _RANKS[range(BLOCKS), np.sort(cells[:, 1:])].sum(axis=1)
    return GLOVED * np.asarray(gloved, np.int64) + CELLS * ranks + cells[:, 0]


def random_boards(count: int, gloved_part: float, seed: int) -> Integers:
    """The numbers of uniform boards, in some of which the agent has the gloves."""
    return numbers_of(*_scattered(count, gloved_part, seed))


@kernel
def _scattered(count: int, gloved_part: float, seed: int) -> tuple[Array, Array]:
    cells, gloved = np.empty((count, 1 + BLOCKS), np.uint8), np.empty(count, np.bool_)
    for board in range(count):
        gloved[board] = uniform(seed, Purpose.START_POSITION, board, 0) < gloved_part
        taken, placed, draws = 0 if gloved[board] else 1 << GLOVES, 0, 0
        while placed <= BLOCKS:
            draws += 1
            cell = int(CELLS * uniform(seed, Purpose.START_POSITION, board, draws))
            if not taken >> cell & 1:
                cells[board, placed], taken, placed = cell, taken | 1 << cell, placed + 1
    return cells, gloved


@functools.cache
def layouts() -> Array:
    """(layouts, blocks): the cells of the blocks, in order."""
    falling: Iterable[tuple[int, ...]] = itertools.combinations(range(CELLS - 1, -1, -1), BLOCKS)
    cells = np.fromiter(itertools.chain.from_iterable(falling), np.uint8)
    return cells[::-1].reshape(-1, BLOCKS).copy()


@shared
def successors() -> Array:
    """(boards, 8): how many moves a board has, the boards that they give, and then itself."""
    table = np.zeros((2 * GLOVED, 8), np.uint32)
    _fill_successors(layouts(), table)
    return table


@inlined
def _gloved_number(agent: int, blocks: int) -> int:
    """`blocks` has a bit for each."""
    rank = 0
    for k in range(BLOCKS):
        rank, blocks = rank + _RANKS[k, trailing_zeros(blocks)], blocks & (blocks - 1)
    return GLOVED + CELLS * rank + agent


@kernel
def _fill_successors(cells: Array, table: Array) -> None:
    for board in range(len(table)):
        layout, agent, blocks = board % GLOVED // CELLS, board % CELLS, 0
        for k in range(BLOCKS):
            blocks |= 1 << cells[layout, k]
        taken, gloved, count = blocks | 1 << CELLS, board >= GLOVED, 0
        for way in range(0 if blocks >> agent & 1 else 4):
            ahead, behind = _BESIDE[agent, way], _BESIDE[agent, 3 - way]
            beyond = _BESIDE[ahead, way]
            if not taken >> ahead & 1:
                count += 1
                finds_gloves = ahead == GLOVES and not gloved
                table[board, count] = board - agent + ahead + GLOVED * finds_gloves
                if gloved and blocks >> behind & 1:
                    count += 1
                    table[board, count] = _gloved_number(ahead, blocks ^ 1 << behind ^ 1 << agent)
            elif gloved and not taken >> beyond & 1:
                count += 1
                table[board, count] = _gloved_number(ahead, blocks ^ 1 << ahead ^ 1 << beyond)
        table[board, 0], table[board, count + 1] = count, board


def flood(board: Board) -> Flags:
    """(steps, y, x): where the lava is after each step, until it stops or takes the agent."""
    free = np.ones((SIDE, SIDE), np.bool_)
    free[tuple(np.transpose(board.blocks)[::-1])] = False
    stages = [np.zeros_like(free)]
    while not stages[-1][board.agent[::-1]]:
        wider = ndimage.binary_dilation(stages[-1], mask=free, border_value=1)
        if (wider == stages[-1]).all():
            break
        stages.append(wider)
    return np.array(stages[1:])
