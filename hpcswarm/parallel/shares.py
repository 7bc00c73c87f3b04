"""The schedule for a step that repeats: shares of the indices, weighted by measured cost."""

import math
import threading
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
_SHORTEST_CHUNK, _LONGEST_CHUNK = 3e-4, 0.03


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
    if not (count := len(share.indices)):
        return []
    threads = max(1, min(share.threads, count, int(share.seconds / _SHORTEST_CHUNK)))
    deadline, turn, taken, pieces = time.perf_counter() + ROUND, threading.Lock(), 0, []

    def take_chunks() -> None:
        nonlocal taken
        cost, most = share.seconds / count, count
        while True:
            with turn:
                # Chunks shrink towards the end, so that the threads finish together.
                fair = max((count - taken) / (2 * threads - 1), _SHORTEST_CHUNK / cost)
                size = math.ceil(min(fair, _LONGEST_CHUNK / cost, most))
                chunk, taken = share.indices[taken : taken + size], taken + size
            if not len(chunk):
                return
            began = time.perf_counter()
            results = work(chunk)
            seconds = time.perf_counter() - began
            pieces.append(Piece(chunk, results, seconds))
            if began + seconds > deadline:
                return
            cost, most = seconds / len(chunk) + 1e-9, 16 * len(chunk)

    helpers = [pool.submit(take_chunks) for _ in range(threads - 1)]
    try:
        take_chunks()
    finally:
        with turn:
            taken = count
        for helper in helpers:
            if not helper.cancel():
                helper.result()
    return pieces
