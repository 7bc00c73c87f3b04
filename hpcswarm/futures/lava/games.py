"""An agent that searches random sequences of moves for the board of the greatest value."""

from typing import Any, NamedTuple

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.futures.lava.network import require_fit, table_of
from hpcswarm.futures.lava.rules import Board, flood, random_boards
from hpcswarm.futures.lava.values import (
    TABLE_BYTES,
    Judge,
    desk_for,
    judge_of,
    may_exceed,
    random_move,
    value_of,
)
from hpcswarm.futures.parameters import Game
from hpcswarm.learning import Network
from hpcswarm.numerics.arrays import Flags, Integers
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.keyed import Purpose, absorb, key
from hpcswarm.parallel.team import Comm, team_of
from hpcswarm.parameters import Progress

# A value must be higher by more than its rounding.
_TIE = 1e-12


class Play(NamedTuple):
    """A game from its start to its end.

    Attributes:
        boards: The start, and the board after each step until the lava comes.
        lava: (steps, y, x), where the lava is after each further step.
    """

    boards: list[Board]
    lava: Flags
    survived: bool
    seed: int


def play(
    *,
    start: Board | None = None,
    network: Network | None = None,
    comm: Comm = None,
    progress: Progress | None = None,
    **game: Any,
) -> Play:
    """Play one game. The agent knows nothing of the lava, and stands still once it has come.

    Args:
        start: The first board; by default a random one.
        network: For `value="network"`, which it makes the default.
        comm, progress: As in `hpcswarm.run`. One core does the work.
        **game: The fields of `Game`.
    """
    rules = settings_for(network, **game)
    with team_of(comm) as team:
        team.require_memory(4 * rules.sequences, TABLE_BYTES)
    seed = rules.chosen_seed()
    first = random_boards(1, 0.0, seed)[0] if start is None else start.number()
    known = table_of(network) if network and rules.value == "network" else None
    judge, numbers = judge_of(rules, rules.value == "sampled", known), [first]
    while (step := len(numbers) - 1) < rules.steps:
        numbers.extend(_search(numbers[-1], judge, rules.sequences, rules.length, seed, step))
        if progress:
            progress(min(len(numbers) - 1, rules.steps), rules.steps)
    boards = [Board.numbered(number) for number in numbers[: rules.steps + 1]]
    lava = flood(boards[-1])
    return Play(boards, lava, not lava[-1][boards[-1].agent[::-1]], seed)


def settings_for(network: Network | None, **game: Any) -> Game:
    """The settings, once it is clear that they and the network go together."""
    rules = Game(**game) if network is None else Game(**{"value": "network"} | game)
    if network is not None:
        require_fit(network)
    elif rules.value == "network":
        raise InputError("value = network: give a network too, from hpcswarm futures train")
    return rules


def outcome(**settings: Any) -> dict[str, bool]:
    """For a sweep: whether the agent of `play` survived, and whether it collected the gloves."""
    game = play(**settings)
    return {"survived": game.survived, "gloves": game.boards[-1].has_gloves}


@kernel
def _search(
    start: int, judge: Judge, sequences: int, length: int, seed: int, step: int
) -> Integers:
    """The boards on the shortest way to the best one found. If that is the start, it waits once."""
    moves, noise = absorb(key(seed, Purpose.LAVA), step), absorb(key(seed, Purpose.ROLL_OUT), step)
    desk, boards = desk_for(judge), np.full(sequences, start, np.uint32)
    best, chosen, taken = value_of(start, judge, desk, absorb(noise, length)), 0, 0
    for depth in range(length):
        own_moves, own_noise = absorb(moves, depth), absorb(noise, depth)
        for k in range(sequences):
            boards[k] = random_move(judge.successors, boards[k], False, absorb(own_moves, k))[0]
        for k in range(sequences):
            if may_exceed(best, np.int64(boards[k]), judge, desk):
                value = value_of(np.int64(boards[k]), judge, desk, absorb(own_noise, k))
                if value > best + _TIE:
                    best, chosen, taken = value, k, depth + 1
    way, board = np.full(max(taken, 1), start), np.uint32(start)
    for depth in range(taken):
        bits = absorb(absorb(moves, depth), chosen)
        way[depth] = board = random_move(judge.successors, board, False, bits)[0]
    return way
