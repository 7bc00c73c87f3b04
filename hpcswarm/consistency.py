"""The iteration to a flock whose order is the one that its agents expect (figure 4.5a)."""

import dataclasses
from pathlib import Path

import numpy as np

from hpcswarm.engine.files import PathLike
from hpcswarm.engine.runs import run
from hpcswarm.engine.settings import Progress
from hpcswarm.errors import InputError
from hpcswarm.flock.parameters import Flock, Iteration
from hpcswarm.numerics.arrays import Floats
from hpcswarm.parallel.team import Comm, team_of


@dataclasses.dataclass(frozen=True)
class Consistency:
    """One value per iteration, in arrays.

    Attributes:
        targets: The order that the agents expected.
        orders, errors: The main swarm's mean order, and its standard error.
        main_fractions: The mean part of the agents in the main swarm.
        converged: Whether the last order is within the tolerance of its target.
        seed: That of every run.
    """

    targets: Floats
    orders: Floats
    errors: Floats
    main_fractions: Floats
    converged: bool
    seed: int


def self_consistent(
    flock: Flock,
    *,
    iterations: int = 10,
    tolerance: float = 0.001,
    steps: int | None = None,
    seed: int | None = None,
    settle: int | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    resume: bool = False,
    comm: Comm = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Consistency:
    """Run a flock again and again, each time expecting the order that the last run had.

    Args:
        flock: Its predictor is `order` or `topological`, and its `target_order` the first target.
        iterations, tolerance: See `Iteration`.
        out: A folder for the runs' files. Without one, nothing is saved.
        steps, seed, settle, overwrite, resume, comm, threads, progress: As for `run`.
    """
    with team_of(comm, threads) as team:

        def plan() -> Consistency:
            limits = Iteration(iterations=iterations, tolerance=tolerance)
            if flock.predictor not in ("order", "topological") or flock.predictor_noise is not None:
                raise InputError(
                    "only a target_order can be made consistent: set predictor to order or "
                    "topological, and leave predictor_noise out"
                )
            rows, target, used = [], flock.target_order, seed
            for number in range(1, limits.iterations + 1):
                flown = run(
                    flock.replace(target_order=target),
                    steps=steps,
                    seed=used,
                    settle=settle,
                    out=None if out is None else Path(out, f"iteration-{number}.h5"),
                    overwrite=overwrite,
                    resume=resume,
                    comm=team,
                    threads=threads,
                    progress=progress,
                )
                order, used = flown.summary["order"], flown.schedule.seed
                rows.append((target, order.mean, order.error, flown.summary["main_fraction"].mean))
                if converged := abs(order.mean - target) <= limits.tolerance:
                    break
                # Rounded, a target can be typed to repeat its run.
                target = max(round(order.mean, 5), 1e-5)
            assert used is not None
            targets, orders, errors, kept = np.array(rows, np.float64).T
            return Consistency(targets, orders, errors, kept, bool(converged), used)

        return team.lead(plan)
