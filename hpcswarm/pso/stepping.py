"""A search as the run loop's states. Their vectors are (particles, dim), as in any model."""

import dataclasses
import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hpcswarm.model import Spread, State
from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.pso import layout as at
from hpcswarm.pso.functions import by_name
from hpcswarm.pso.layout import Setting, Swarm, keys_of, new_swarm, setting_of
from hpcswarm.pso.model import ParticleSwarm
from hpcswarm.pso.objective import Objective, checked_bounds
from hpcswarm.pso.parameters import is_users
from hpcswarm.pso.search import ask, early_ending, report, tell
from hpcswarm.usercode import UserFunction, require_signature

_VECTORS = ("position", "velocity", "personal")
_OTHERS = ("cost", "personal_cost", "best", "status")
# A test function takes less time for so many coordinates than sharing them out would.
_WORTH_SHARING = 20_000


class Problem(NamedTuple):
    """A function's `costs` at points (n, dim), which lack its `bias`, and its two boxes."""

    costs: Callable[[Floats], Floats]
    bias: float
    bounds: Floats
    start: Floats


def problem_of(model: ParticleSwarm) -> Problem:
    """What a model minimises. This runs the user's file, once in each process."""
    pairs = tuple(model.pairs)
    return _problem(model.function, model.dimensions, pairs, model.vectorized, model.data)


@functools.lru_cache(64)
def _problem(
    name: str,
    dim: int,
    pairs: tuple[tuple[float, float], ...],
    vectorized: str,
    data: str | None,
) -> Problem:
    box = np.resize(checked_bounds(pairs), (dim, 2)) if pairs else None
    if not is_users(name):
        test = by_name(name, dim, data)
        boxes = (test.bounds, test.start_bounds) if box is None else (box, box)
        return Problem(dataclasses.replace(test, minimum=0.0), test.minimum, *boxes)
    assert box is not None
    function = UserFunction(name).loaded
    require_signature(function, "x")
    return Problem(Objective(function, "point" if vectorized == "no" else vectorized), 0, box, box)


@functools.lru_cache(64)
def _prepared(model: ParticleSwarm) -> tuple[Problem, Setting]:
    """Making these would take a fifth of each step."""
    problem = problem_of(model)
    return problem, setting_of(model, problem.bounds, problem.start)


def first_state(model: ParticleSwarm) -> State:
    """The swarm before iteration 0, which scatters it."""
    problem = problem_of(model)
    return _state_of(new_swarm([model], [0], problem.bounds), problem.bias)


def step(model: ParticleSwarm, state: State, step: int, seed: int, spread: Spread) -> State:
    """One iteration, whose evaluations the ranks share."""
    (problem, setting), swarm = _prepared(model), _swarm_of(state, seed)
    points = ask(swarm, setting, step, float(model.maxfev or math.inf))
    if not len(points):
        costs = np.empty(0)
    elif model.user_code() or points.size > _WORTH_SHARING:
        costs = spread(_costs_share, len(points), model, points)
    else:
        costs = problem.costs(points)
    tell(swarm, setting, step, costs, True)
    return _state_of(swarm, problem.bias)


def outcome(model: ParticleSwarm, state: State) -> dict[str, Any]:
    """What the search has found, under `minimize`'s names."""
    status, bias = state["status"], float(state["bias"])
    found = report(state["best"], status, early_ending(status, model, bias))
    known = {} if model.user_code() else {"best_error": found["fun"]}
    names = "final_omega", "final_alpha1", "final_alpha2"
    weights = dict(zip(names, status[at.OMEGA : at.ALPHA2 + 1].tolist(), strict=True))
    return found | {"fun": found["fun"] + bias} | known | weights


def _costs_share(indices: Integers, model: ParticleSwarm, points: Floats) -> Floats:
    return problem_of(model).costs(points[indices])


def _state_of(swarm: Swarm, bias: float) -> State:
    vectors = {name: getattr(swarm, name).reshape(len(swarm.best), -1).T for name in _VECTORS}
    return (
        vectors | {name: getattr(swarm, name) for name in _OTHERS} | {"bias": np.array(bias, float)}
    )


def _swarm_of(state: State, seed: int) -> Swarm:
    vectors = {name: state[name].T.flatten() for name in _VECTORS}
    others = {name: state[name].copy() for name in _OTHERS}
    return Swarm(**vectors, **others, centroid=np.empty_like(state["best"]), key=keys_of([seed]))
