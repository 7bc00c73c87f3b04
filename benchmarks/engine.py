"""What the engine adds: the queue of a sweep, and rank 0's own part of a flock's step."""

import ctypes
import functools
import time
from typing import Any

import numba
import numpy as np

import hpcswarm
from benchmarks.tables import Table, at_least, duration
from benchmarks.timing import on_ranks, seconds
from hpcswarm import Flock
from hpcswarm.model import Spread, State
from hpcswarm.numerics.arrays import Floats, Integers

ENGINE = Table("engine", "Task", "Figure")


@ENGINE.cases(
    "A cell of a sweep of {:,} tiny ones, {}",
    (10**5, "in one process", 1, None),
    (10**6, "on two ranks", 2, None),
    (10**6, "in batches on two ranks", 2, 1000),
)
def _tiny(cells: int, _: str, ranks: int, batch: int | None) -> list[str]:
    return [duration(on_ranks(ranks, tiny_cells, cells, batch) / cells)]


def tiny_cells(comm: Any, cells: int, batch: int | None) -> float:
    """The wall time of a sweep into a file."""
    sweep = functools.partial(hpcswarm.sweep, lambda a, b, seed: a * b, batch=batch, comm=comm)
    sweep({"a": [1], "b": [1]})
    return seconds(lambda: sweep({"a": range(cells // 1000), "b": range(1000)}, out="a.h5"))


@ENGINE.cases(
    "How busy {} ranks are with {} cells, whose costs differ a hundredfold",
    *((2, "compiled"), (2, "pure-Python"), (2, "GIL-holding"), (16, "sleeping")),
)
def _busy(ranks: int, kind: str) -> list[str]:
    return [at_least(on_ranks(ranks, busy_part, kind), 0.9, "{:.0%}".format)]


def busy_part(comm: Any, kind: str) -> float:
    """The part of a sweep's time that its ranks work, with the dearest cells last."""
    costs = 0.001 * np.logspace(0, 2, 100 * comm.size)

    def cell(cost: float) -> int:
        _keep_busy(kind, cost)
        return 0

    _keep_busy(kind, 0.001)
    hpcswarm.sweep(cell, {"cost": [0]}, comm=comm)
    wall = seconds(lambda: hpcswarm.sweep(cell, {"cost": costs}, comm=comm, out="a.h5"))
    return float(costs.sum() / comm.size / wall)


def _keep_busy(kind: str, cost: float) -> None:
    """Work for that much of the thread's own time, so that what the queue takes is not counted."""
    if kind == "sleeping":
        time.sleep(cost)
    elif kind == "GIL-holding":
        ctypes.PyDLL(None).usleep(round(cost * 1e6))
    else:
        spin, turns = (_spin, 100_000) if kind == "compiled" else (_spin.py_func, 1000)
        end = time.thread_time() + cost
        while time.thread_time() < end:
            spin(turns)


@numba.njit(nogil=True)
def _spin(turns: int) -> float:
    total = 0.0
    for k in range(turns):
        total = total * 0.5 + k
    return total


@ENGINE.cases(
    "Rank 0's own time in a step of {:,} agents, with messages and writing",
    (500, 1000),
    (10_000, 100),
)
def _serial(agents: int, steps: int) -> list[str]:
    return [duration(on_ranks(2, hollow_run, agents, steps) / steps)]


def hollow_run(comm: Any, agents: int, steps: int) -> float:
    """The wall time of a run whose ranks have nothing to do."""
    run = functools.partial(hpcswarm.run, _Hollow(agents=agents, horizon=6), comm=comm)
    run(steps=1)
    return seconds(lambda: run(steps=steps, out="a.h5"))


class _Hollow(Flock):
    def step(self, state: State, step: int, seed: int, spread: Spread) -> State:
        return super().step(state, step, seed, lambda _, *rest: spread(_no_scores, *rest))

    def measure(self, state: State) -> tuple[float, ...]:
        return (0.0,) * len(self.measures)


def _no_scores(agents: Integers, *_: object) -> Floats:
    return np.zeros((len(agents), 5))
