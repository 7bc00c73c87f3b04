"""The schedule for a step that repeats: shares of the indices, weighted by measured cost."""

import itertools
import math
import time
from collections.abc import Callable
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np

from hpcswarm.numerics.arrays import Array, Floats, Integers

ROUND = 1.0
"""Ranks report after this many seconds, so that a failure or a signal is heard in a long step."""

UNMEASURED = 5e-3
"""The seconds that an index is taken to cost until it has been timed."""

# A chunk must be worth waking a thread for, and short beside a round.
_SHORTEST_CHUNK, _LONGEST_CHUNK = 3e-4, 0.02


class Share(NamedTuple):
    """The indices that one rank is to evaluate, their expected seconds, and its threads."""

    indices: Integers
    seconds: float
    threads: int


class Piece(NamedTuple):
    """The results for some indices, and the seconds that they took."""

    indices: Integers
    results: Array
    seconds: float


def cuts_by_cost(costs: Floats, threads: list[int]) -> list[tuple[int, int, float]]:
    """Each rank's first and last place in `costs`, and their sum, in proportion to its threads."""
    spent = np.concatenate([[0], np.cumsum(costs)])
    due = np.cumsum(threads) * (spent[-1] / sum(threads))
    ends = np.searchsorted(spent[1:] - costs / 2, due).tolist()
    ends[-1] = len(costs)
    return [(a, b, float(spent[b] - spent[a])) for a, b in zip([0, *ends], ends, strict=False)]


def evaluate(work: Callable[[Integers], Array], share: Share, pool: Executor) -> list[Piece]:
    """Work through a share for at most a round. Threads take chunks as they come free."""
    threads = max(1, min(share.threads, int(share.seconds / _SHORTEST_CHUNK)))
    wanted = max(4 * threads if threads > 1 else 1, share.seconds / _LONGEST_CHUNK)
    number = math.ceil(min(len(share.indices), wanted, 1 + share.seconds / _SHORTEST_CHUNK))
    ends = [len(share.indices) * k // max(number, 1) for k in range(number + 1)]
    # Taking from an iterator over a list is atomic.
    chunks = iter([share.indices[a:b] for a, b in itertools.pairwise(ends)])
    deadline, pieces = time.perf_counter() + ROUND, []

    def take_chunks() -> None:
        for chunk in chunks:
            began = time.perf_counter()
            results = work(chunk)
            pieces.append(Piece(chunk, results, time.perf_counter() - began))
            if time.perf_counter() > deadline:
                return

    helpers = [pool.submit(take_chunks) for _ in range(min(threads, number) - 1)]
    try:
        take_chunks()
    finally:
        for _ in chunks:
            pass
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return pieces
