"""What a calculation without steps, or a sweep of one, will cost."""

import functools
import time
from typing import Any

import numpy as np

from hpcswarm.engine.estimates import Estimate
from hpcswarm.engine.sweeps.grid import Grid
from hpcswarm.engine.sweeps.survey import BYTES_PER_CELL
from hpcswarm.method import Method
from hpcswarm.parallel.rehearsal import TRIAL_SECONDS, Cost, Work, rehearse
from hpcswarm.parallel.team import Team

_POINTS, _BYTES_ON_DISK = 5, 100


def estimate_work(work: Work, team: Team) -> Estimate:
    """The cost of one calculation."""
    # The first trial loads the kernels.
    _, (serial, shared, memory) = rehearse(work, team), rehearse(work, team)
    cores = sum(team.threads) if shared else 1
    return Estimate(serial + shared, serial + shared / cores, cores, memory, 0)


def estimate_method(method: Method[Any], grid: Grid, team: Team) -> Estimate:
    """The cost of a sweep, from points spread over its grid."""
    table = team.require_memory(0, rank_0=grid.size * BYTES_PER_CELL)
    columns = grid.values_of(np.unique(np.linspace(0, grid.size - 1, _POINTS).astype(np.int64)))
    rows = dict.fromkeys(zip(*columns.values(), strict=True)) or [()]
    points = [dict(zip(columns, row, strict=True)) for row in rows]
    _, *costs = (_mean_cost(method, point, team) for point in (points[0], *points))
    times, cores = [cost.serial + cost.shared for cost in costs], min(sum(team.threads), grid.size)
    total, memory = grid.size * float(np.mean(times)), max(table, *(cost.memory for cost in costs))
    disk = grid.size * _BYTES_ON_DISK + sum(array.nbytes for array in method.start.values())
    return Estimate(total, max(total / cores, *times), cores, memory, disk)


def _mean_cost(method: Method[Any], point: dict[str, Any], team: Team) -> Cost:
    """Over as many seeds as a trial has time for."""
    began, costs = time.perf_counter(), list[Cost]()
    while not costs or time.perf_counter() - began < TRIAL_SECONDS:
        settings = method.settings(point | {"seed": len(costs)})
        costs.append(rehearse(functools.partial(method.results, settings), team))
    return Cost(*np.mean(costs, axis=0).tolist())
