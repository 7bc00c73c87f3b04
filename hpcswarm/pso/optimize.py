"""The particle swarm as an optimiser for any function, with scipy's conventions."""

import inspect
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field
from scipy.optimize import OptimizeResult

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.parallel.team import Comm, Team, team_of
from hpcswarm.parameters import Seeded
from hpcswarm.pso.functions import TestFunction
from hpcswarm.pso.layout import Swarm, new_swarm, setting_of
from hpcswarm.pso.objective import Objective, checked_bounds
from hpcswarm.pso.parameters import HISTORIES, Goals, Rules
from hpcswarm.pso.search import Ending, ask, early_ending, report, so_far, tell


class _Options(Rules, Goals, Seeded):
    maxiter: int | None = Field(None, ge=0)


def minimize(
    fun: Callable[..., Any],
    bounds: Any,
    method: str = "crips",
    seed: int | np.random.Generator | None = None,
    *,
    args: Any = (),
    x0: ArrayLike | None = None,
    vectorized: bool | str = False,
    maxiter: int | None = None,
    maxfev: int | None = None,
    patience: int | None = None,
    target: float | None = None,
    callback: Callable[..., Any] | None = None,
    history: bool = False,
    comm: Comm = None,
    threads: int = 1,
    **rules: Any,
) -> OptimizeResult:
    """Find the lowest value of a function in a box.

    Args:
        fun: `fun(x, *args)` gives the cost at x, of shape (dim,). NaN and +∞ never win. A function
            compiled by `numba.njit` is called from compiled code.
        bounds: A pair (low, high) for each coordinate, or a `scipy.optimize.Bounds`.
        method: "crips" or "pso".
        seed: Decides all random numbers. By default one is drawn, and returned.
        args: Further arguments of `fun`.
        x0: A guess, at which the first particle starts.
        vectorized: True or "columns" if `fun` takes points (dim, n), as in scipy's
            `differential_evolution`, or "rows" if it takes (n, dim). It returns n costs.
        maxiter: The most iterations; by default 1000, or no limit if `maxfev` is given.
        maxfev, patience, target: See `Goals`.
        callback: Called on rank 0 after each iteration, with the best x or, if its parameter is
            named `intermediate_result`, with the result so far. To stop, it returns True or
            raises StopIteration.
        history: Whether to keep each of `HISTORIES` for the start and every iteration.
        comm: An MPI communicator, whose ranks share the evaluations. All must make the call.
        threads: Per rank. More than 1 declares `fun` to be thread-safe.
        rules: Fields of `Rules`, such as `particles`. The preset is "tuned" unless you choose.

    Returns:
        `x`, `fun`, `nit`, `nfev`, `success`, `status`, `message`, `seed`, the last `population`
        with its `population_energies`, and `history` if it was asked for.
    """
    by_rows = vectorized == "rows" or isinstance(fun, TestFunction)
    takes = "rows" if by_rows else "columns" if vectorized else "point"
    objective = Objective(fun, takes, args if isinstance(args, tuple) else (args,))
    with team_of(comm, threads or 1) as team:

        def plan() -> OptimizeResult:
            for name, function in (("fun", fun), ("callback", callback or print)):
                if not callable(function):
                    raise InputError(f"{name} = {function!r:.60}: give a function")
            if vectorized not in (False, True, "rows", "columns"):
                raise InputError(f"vectorized = {vectorized!r}: give True, False or 'rows'")
            budgets = {"maxiter": maxiter, "maxfev": maxfev, "patience": patience, "target": target}
            own = int(seed.integers(2**63)) if isinstance(seed, np.random.Generator) else seed
            options = _Options(**{"preset": "tuned"} | rules | budgets, method=method, seed=own)
            box = checked_bounds(bounds)
            team.require_memory(0, rank_0=options.memory_in(len(box)))
            return _search(objective, box, _guess(x0, box), options, callback, history, team)

        return team.lead(plan, objective)


def _guess(x0: ArrayLike | None, box: Floats) -> Floats | None:
    if x0 is None:
        return None
    guess = np.array(x0, np.float64, ndmin=1)
    if guess.shape != (len(box),) or not np.all((box[:, 0] <= guess) & (guess <= box[:, 1])):
        raise InputError(f"x0 = {guess.tolist()!r:.60}: give {len(box)} numbers within the bounds")
    return guess


# A swarm that has come to rest outside the bounds would never spend its budget.
_MOST_IDLE = 10_000


def _search(
    objective: Objective,
    box: Floats,
    guess: Floats | None,
    options: _Options,
    callback: Callable[..., Any] | None,
    history: bool,
    team: Team,
) -> OptimizeResult:
    seed = options.chosen_seed()
    swarm, setting = new_swarm([options], [seed], box), setting_of(options, box, box)
    last = 1000 if options.maxiter is None and options.maxfev is None else options.maxiter
    budget, alone, rows = float(options.maxfev or math.inf), team.threads == [1], []
    wants_result = callback is not None and _takes_result(callback)
    idle = 0
    for iteration in itertools.count():
        points = ask(swarm, setting, iteration, budget)
        if guess is not None and iteration == 0:
            points[0] = swarm.position.reshape(len(box), -1)[:, 0] = guess
        if not len(points):
            costs = np.empty(0)
        else:
            costs = objective(points) if alone else team.map(_share, len(points), objective, points)
        tell(swarm, setting, iteration, costs, history)
        if history:
            rows.append(swarm.status[: len(HISTORIES)].copy())
        if team.stop.reason:
            raise KeyboardInterrupt(f"a rank received {team.stop.reason}")
        ending, idle = early_ending(swarm.status, options), 0 if len(points) else idle + 1
        if last is None and idle > _MOST_IDLE:
            ending = ending or Ending.DIVERGED
        if callback and iteration and _asks_to_stop(callback, wants_result, swarm):
            ending = ending or Ending.CALLBACK
        if ending or iteration == last:
            break
    fields = report(swarm.best, swarm.status, ending) | {"seed": seed}
    if history:
        fields["history"] = dict(zip(HISTORIES, np.array(rows).T, strict=True))
    return _result(fields, swarm)


def _share(indices: Integers, objective: Objective, points: Floats) -> Floats:
    return objective(points[indices])


def _result(fields: dict[str, Any], swarm: Swarm) -> OptimizeResult:
    fields["population"] = swarm.position.reshape(len(swarm.best), -1).T.copy()
    fields["population_energies"] = swarm.cost.copy()
    return OptimizeResult(**fields)


def _takes_result(callback: Callable[..., Any]) -> bool:
    try:
        return set(inspect.signature(callback).parameters) == {"intermediate_result"}
    except ValueError:
        return False


def _asks_to_stop(callback: Callable[..., Any], wants_result: bool, swarm: Swarm) -> bool:
    try:
        if wants_result:
            return bool(
                callback(intermediate_result=_result(so_far(swarm.best, swarm.status), swarm))
            )
        return bool(callback(swarm.best.copy()))
    except StopIteration:
        return True
