"""Many independent runs on a built-in test function, a vector of them at a time."""

import math
import operator
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Flags, Floats, Integers
from hpcswarm.numerics.compiler import borrowing, kernel
from hpcswarm.numerics.lanes import WIDTH, Lanes, all_lanes, any_lane, store, where
from hpcswarm.parallel.team import Team
from hpcswarm.pso import layout as at
from hpcswarm.pso.dynamics import learn, propose
from hpcswarm.pso.functions import TestFunction, evaluate
from hpcswarm.pso.layout import Setting, Swarm, new_swarm, read, setting_of, zeros
from hpcswarm.pso.metrics import gap, survey
from hpcswarm.pso.parameters import HISTORIES, Rules

PER_RUN = ("omega", "alpha1", "alpha2", "epsilon", "sigma", "velocity_span")
"""The parameters that may differ between the runs of one call."""


class Trials(NamedTuple):
    """What `trials` gave. Each array has a row for each run.

    Attributes:
        error: The lowest cost found, without the function's bias.
        position: Where it was found: (runs, dim).
        diverged: Whether the run was abandoned. It keeps its best so far.
        iterations: How many it completed.
        mean_gap: |p − g| averaged over those iterations and the start, as in appendix B.
        history: Arrays (runs, len(record)), by name. `best` is the error so far; `omega`,
            `alpha1` and `alpha2` are what the next move uses; `metric` is CriPS's S; `size` is
            the mean distance from the centroid; `gap` is |p − g|, from the centroid of the
            personal bests to g; `improvements` counts the iterations that have moved g, and
            `evaluations` the points that were not penalised. After a divergence `best` and the
            two counts stay as they were, and the rest are NaN.
    """

    error: Floats
    position: Floats
    diverged: Flags
    iterations: Integers
    mean_gap: Floats
    history: dict[str, Floats]


def trials(
    function: TestFunction,
    seeds: Iterable[int],
    *,
    iterations: int,
    record: Iterable[int] = (),
    **rules: Any,
) -> Trials:
    """Run one swarm for each seed, on this thread. A run depends only on its seed and rules.

    Runs go 16 at a time, and take as long as the last of them to diverge. In `hpcswarm.sweep`,
    give `batch` a multiple of 16.

    Args:
        function: From `cec2013` or `functions.by_name`. Particles start in its `start_bounds`.
        seeds: Integers from 0 to 2**63 − 1.
        iterations: Moves after the start, which is iteration 0 and is evaluated too.
        record: The iterations at which to keep the histories, such as `(20, 200, 2000)` or
            `range(iterations + 1)`.
        rules: The fields of `Rules`: `method`, `preset`, `particles`, `omega`, `alpha1`, `alpha2`,
            `boundary`, `velocity_span`, `metric`, `squash`, `epsilon`, `sigma` and `limit`.
            Those in `PER_RUN` may be arrays, with a value for each seed. The defaults are CriPS
            as in chapter 4 of Erskine (2016). Chapter 3 is `method="pso", boundary="none"`.
    """
    if not isinstance(function, TestFunction):
        raise InputError(f"function = {function!r}: give a built-in one, or use minimize")
    seeds = _whole_numbers("seeds", seeds, 2**63 - 1)
    (iterations,) = _whole_numbers("iterations", [iterations], 10**12)
    marks, order = np.unique(_whole_numbers("record", record, iterations), return_inverse=True)
    if not seeds:
        raise InputError("seeds is empty: give one for each run")
    runs = _rules_by_run(rules, len(seeds))
    histories = 3 * 8 * len(HISTORIES) * len(order) * (len(seeds) + WIDTH)
    Team().require_memory(0, WIDTH * runs[0].memory_in(function.dim) + histories)
    setting = setting_of(runs[0], function.bounds, function.start_bounds)

    blocks = []
    for first in range(0, len(seeds), WIDTH):
        # Spare lanes repeat the last run, so that they end when it does.
        chosen = np.minimum(np.arange(first, first + WIDTH), len(seeds) - 1)
        swarm = new_swarm([runs[k] for k in chosen], [seeds[k] for k in chosen], setting.bounds)
        rows, gaps = np.empty((len(marks) * len(HISTORIES), WIDTH)), np.zeros((1, WIDTH))
        _run(swarm, setting, function.problem, iterations, marks.astype(np.int64), rows, gaps)
        blocks.append((swarm.status.T, swarm.best.T, rows.T, gaps[0]))
    status, best, rows, gaps = (np.concatenate(b)[: len(seeds)] for b in zip(*blocks, strict=True))
    return Trials(
        error=status[:, at.BEST],
        position=best,
        diverged=status[:, at.DIVERGED] > 0,
        iterations=status[:, at.ITERATIONS].astype(np.int64),
        mean_gap=gaps / (status[:, at.ITERATIONS] + 1),
        history={name: rows[:, k :: len(HISTORIES)][:, order] for k, name in enumerate(HISTORIES)},
    )


def _whole_numbers(name: str, values: Iterable[int], most: int) -> list[int]:
    try:
        numbers = [operator.index(value) for value in values]
    except TypeError as error:
        raise InputError(f"{name}: give whole numbers ({error})") from None
    for number in numbers:
        if not 0 <= number <= most:
            raise InputError(f"{name} = {number}: must be from 0 to {most}")
    return numbers


def _rules_by_run(rules: dict[str, ArrayLike], count: int) -> list[Rules]:
    varied = {name: np.asarray(value) for name, value in rules.items() if np.ndim(value)}
    for name, values in varied.items():
        if name not in PER_RUN:
            raise InputError(f"{name}: give one value, since only {', '.join(PER_RUN)} can vary")
        if values.shape != (count,):
            raise InputError(f"{name} has shape {values.shape}: give one value, or {count}")
    if not varied:
        return [Rules(**rules)] * count
    return [Rules(**rules | {n: values[k] for n, values in varied.items()}) for k in range(count)]


@kernel
def _run(
    swarm: Swarm,
    setting: Setting,
    problem: Any,
    iterations: int,
    marks: Integers,
    history: Floats,
    gaps: Floats,
) -> None:
    points, values = swarm.position.reshape(len(swarm.best), -1), np.empty_like(swarm.cost)
    flat_values, marked, diverged = values.reshape(-1), 0, zeros(swarm) > 0
    for iteration in range(iterations + 1):
        propose(swarm, setting, iteration, iteration == 0)
        earlier, diverged = diverged, read(swarm.status, at.DIVERGED) > 0
        if all_lanes(diverged):
            break
        if any_lane(diverged & ~earlier):
            _park(swarm, diverged)
        evaluate(problem, points, flat_values)
        learn(swarm, setting, iteration, iteration == 0, values)
        store(gaps, 0, read(gaps, 0) + where(diverged, 0.0, gap(swarm)))
        if marked < len(marks) and marks[marked] == iteration:
            survey(swarm, setting)
            _record(swarm, history, marked)
            marked += 1
    for mark in range(marked, len(marks)):
        _record(swarm, history, mark)


@borrowing
def _park(swarm: Swarm, diverged: Lanes) -> None:
    """Bring diverged runs to rest, since huge numbers would slow the other lanes."""
    for row in range(len(swarm.position)):
        resting = where(diverged, read(swarm.personal, row), read(swarm.position, row))
        store(swarm.position, row, resting)
    for row in (at.OMEGA, at.ALPHA1, at.ALPHA2, at.EPSILON):
        store(swarm.status, row, where(diverged, 0.0, read(swarm.status, row)))


@borrowing
def _record(swarm: Swarm, history: Floats, mark: int) -> None:
    diverged = read(swarm.status, at.DIVERGED) > 0
    for row in range(len(HISTORIES)):
        value = read(swarm.status, row)
        if at.OMEGA <= row <= at.GAP:
            value = where(diverged, math.nan, value)
        store(history, mark * len(HISTORIES) + row, value)
