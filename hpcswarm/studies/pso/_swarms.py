"""Chapter 3's swarm on CEC2013, and the statistics of its results."""

import functools
import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from hpcswarm.engine.sweeps.storage import Sweep
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.numerics.keyed import Purpose, uniforms
from hpcswarm.numerics.lanes import WIDTH
from hpcswarm.pso import cec2013, trials
from hpcswarm.studies.lab import Lab

FUNCTIONS = range(1, 29)
BUDGETS = (20, 200, 2000, 20_000)

_RANDOM_POINTS = 10_000


def run_swarms(
    lab: Lab,
    name: str,
    cells: Callable[..., Any],
    axes: dict[str, Iterable[float]],
    *,
    repeats: int,
    functions: Iterable[int] = FUNCTIONS,
    dim: int = 10,
    iterations: int = 2000,
) -> Sweep:
    """Sweep `cells` over functions and axes. Dimension and iterations ride on their `number`."""
    numbers = list(functions)
    # Missing data should be one line now, and not a failure in every cell.
    cec2013(numbers[0], dim)
    fixed = {"dim": [dim] * len(numbers), "iterations": [iterations] * len(numbers)}
    vary: dict[str, Iterable[float]] = {"number": numbers, **fixed, **axes}
    zipped = [["number", *fixed]]
    return lab.sweep(name, cells, vary, zipped=zipped, repeats=repeats, batch=WIDTH)


def swarms(
    number: Integers, dim: Integers, iterations: Integers, seed: Integers, **weights: Floats
) -> dict[str, Array]:
    """A batch of cells with `omega`, `alpha1` and `alpha2`: 25 particles, and no clamping.

    Returns:
        `cost`, less the bias, at each of `BUDGETS` that is reached; the mean |p − g| as `gap`;
        and whether the swarm `diverged`.
    """
    budgets = [budget for budget in BUDGETS if budget <= iterations[0]]
    cost, gap, diverged = np.empty((len(seed), len(budgets))), np.empty(len(seed)), 0 * seed
    for one in np.unique(number):
        rows = number == one
        runs = trials(
            cec2013(int(one), int(dim[0])),
            seed[rows],
            iterations=int(iterations[0]),
            record=budgets,
            method="pso",
            boundary="none",
            **{name: values[rows] for name, values in weights.items()},
        )
        cost[rows], gap[rows], diverged[rows] = runs.history["best"], runs.mean_gap, runs.diverged
    return {"cost": cost, "gap": gap, "diverged": diverged}


def even_swarms(alpha: Floats, **others: Any) -> dict[str, Array]:
    """`swarms` with α1 = α2 = α / 2."""
    return swarms(alpha1=alpha / 2, alpha2=alpha / 2, **others)


def rescaled(means: Floats, dim: int = 10) -> Floats:
    """Costs scaled by eq. 3.15. The first axis is that of the 28 functions."""
    flat = means.reshape(len(FUNCTIONS), -1)
    least = flat.min(axis=1, keepdims=True)
    scaled: Floats = (flat - least) / (_typical_costs(dim)[:, None] - least)
    return scaled.reshape(means.shape)


def combined(means: Floats, dim: int = 10) -> Floats:
    """The mean of the functions' `rescaled` costs."""
    return np.asarray(rescaled(means, dim).mean(axis=0))


@functools.cache
def _typical_costs(dim: int) -> Floats:
    """Each function's mean over its box, less its bias. It is a constant, so its seed is too."""
    draws = uniforms(0, Purpose.START_POSITION.value, 0, _RANDOM_POINTS * dim)
    points, suite = 200 * draws.reshape(-1, dim) - 100, [cec2013(n, dim) for n in FUNCTIONS]
    return np.array([function(points).mean() - function.minimum for function in suite])


def best_cells(costs: Floats) -> tuple[Integers, ...]:
    """The indices of the best 5% of a map, with the very best first."""
    order = np.argsort(costs, axis=None, kind="stable")[: math.ceil(costs.size / 20)]
    return np.unravel_index(order, costs.shape)
