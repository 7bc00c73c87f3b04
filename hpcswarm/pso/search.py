"""One run whose positions are evaluated outside compiled code: ask for them, and tell the costs."""

import enum
import math
from typing import Any

import numpy as np

from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.compiler import kernel
from hpcswarm.pso import layout as at
from hpcswarm.pso.dynamics import learn, propose
from hpcswarm.pso.layout import Setting, Swarm
from hpcswarm.pso.metrics import survey
from hpcswarm.pso.parameters import Goals


class Ending(enum.IntEnum):
    """Why a search ended, which is a result's `status`. Up to `TARGET`, it is a success."""

    MAXITER = 0
    MAXFEV = 1
    PATIENCE = 2
    TARGET = 3
    CALLBACK = 4
    DIVERGED = 5
    NO_FINITE_COST = 6
    UNBOUNDED = 7


_MESSAGES = {
    Ending.MAXITER: "The last iteration was reached.",
    Ending.MAXFEV: "The budget of evaluations was spent.",
    Ending.PATIENCE: "The best cost had stopped improving.",
    Ending.TARGET: "The target was reached.",
    Ending.CALLBACK: "The callback asked to stop.",
    Ending.DIVERGED: "The swarm diverged; `hpcswarm lyapunov` tells which parameters are stable.",
    Ending.NO_FINITE_COST: "No finite cost was found: the function gave only NaN or +inf.",
    Ending.UNBOUNDED: "The function gave -inf, so it has no minimum.",
}


@kernel
def ask(swarm: Swarm, setting: Setting, iteration: int, budget: float) -> Floats:
    """Begin an iteration. Returns the points (n, dim) to evaluate, within a budget for the run.

    A swarm that knows no finite cost has nothing to head for, so it is scattered anew.
    """
    propose(swarm, setting, iteration, swarm.status[at.BEST] == math.inf)
    particles, dim, count = len(swarm.cost), len(swarm.best), 0
    points = np.empty((particles, dim))
    for particle in range(particles):
        if swarm.status[at.EVALUATIONS] + count >= budget:
            swarm.cost[particle] = math.inf
        if swarm.cost[particle] == 0:
            for axis in range(dim):
                points[count, axis] = swarm.position[axis * particles + particle]
            count += 1
    return points[:count]


@kernel
def tell(swarm: Swarm, setting: Setting, iteration: int, costs: Floats, surveyed: bool) -> None:
    """End an iteration with a cost for each point. `surveyed` updates all the histories."""
    values, count = np.empty(len(swarm.cost)), 0
    for particle in range(len(values)):
        if swarm.cost[particle] == 0:
            values[particle] = costs[count]
            count += 1
    learn(swarm, setting, iteration, swarm.status[at.BEST] == math.inf, values)
    if surveyed:
        survey(swarm, setting)


def early_ending(status: Floats, goals: Goals, bias: float = 0.0) -> Ending | None:
    """Why the search must end now, if it must. The costs are the function's values less `bias`."""
    now = status.tolist()
    if now[at.DIVERGED]:
        return Ending.DIVERGED
    if now[at.BEST] == -math.inf:
        return Ending.UNBOUNDED
    if goals.target is not None and now[at.BEST] + bias <= goals.target:
        return Ending.TARGET
    if goals.maxfev and now[at.EVALUATIONS] >= goals.maxfev:
        return Ending.MAXFEV
    if goals.patience and now[at.ITERATIONS] - now[at.IMPROVED_AT] >= goals.patience:
        return Ending.PATIENCE
    return None


def so_far(best: Floats, status: Floats) -> dict[str, Any]:
    """The best point and what it took to find, under scipy's names."""
    counts = {"nit": int(status[at.ITERATIONS]), "nfev": int(status[at.EVALUATIONS])}
    return {"fun": float(status[at.BEST]), "x": best.copy(), **counts}


def report(best: Floats, status: Floats, ending: Ending | None) -> dict[str, Any]:
    """Like `so_far` for a search that is over, with its `message`, `success` and `status`."""
    ending = Ending.NO_FINITE_COST if status[at.BEST] == math.inf else ending or Ending.MAXITER
    verdict = {"success": ending <= Ending.TARGET, "status": int(ending)}
    return {"message": _MESSAGES[ending]} | so_far(best, status) | verdict
