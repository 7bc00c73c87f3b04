"""The iteration to a flock whose order is the one that its agents expect (figure 4.5a)."""

import contextlib
import dataclasses
import itertools
from pathlib import Path

import numpy as np

from hpcswarm.engine.output import Output, claimed
from hpcswarm.engine.runs import run
from hpcswarm.engine.settings import Schedule
from hpcswarm.errors import InputError
from hpcswarm.flock.parameters import Flock, Iteration
from hpcswarm.numerics.arrays import Floats
from hpcswarm.parallel.team import Comm, team_of
from hpcswarm.parameters import PathLike, Progress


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
        overwrite: Whether to replace the runs in `out`, all of them.
        resume: Whether to go on with them, under their own `steps`, `seed` and `settle`.
        steps, seed, settle, comm, threads, progress: As for `run`.
    """
    with team_of(comm, threads) as team:

        def plan() -> Consistency:
            limits = Iteration(iterations=iterations, tolerance=tolerance)
            require_a_target(flock)
            schedule = Schedule.of(steps=steps, seed=seed, settle=settle)
            if out is not None and resume:
                schedule = _as_begun(out, schedule)
            elif out is not None and overwrite:
                flock.check()
                team.require_memory(flock.memory())
                _remove_later_runs(out)
            schedule, rows, target = schedule.completed(), [], flock.target_order
            assert schedule.seed is not None
            for number in range(1, limits.iterations + 1):
                summary = run(
                    flock.replace(target_order=target),
                    steps=schedule.steps,
                    seed=schedule.seed,
                    settle=schedule.settle,
                    out=None if out is None else _file(out, number),
                    overwrite=overwrite,
                    resume=resume,
                    comm=team,
                    threads=threads,
                    progress=progress,
                ).summary
                order = summary["order"]
                rows.append((target, order.mean, order.error, summary["main_fraction"].mean))
                if converged := abs(order.mean - target) <= limits.tolerance:
                    break
                # Rounded, a target can be typed to repeat its run.
                target = max(round(order.mean, 5), 1e-5)
            targets, orders, errors, kept = np.array(rows, np.float64).T
            return Consistency(targets, orders, errors, kept, bool(converged), schedule.seed)

        return team.lead(plan)


def require_a_target(flock: Flock) -> None:
    """Refuse a flock whose agents expect no particular order."""
    if flock.predictor not in ("order", "topological") or flock.predictor_noise is not None:
        raise InputError(
            "only a target_order can be made consistent: set predictor to order or "
            "topological, and leave predictor_noise out"
        )


def _file(out: PathLike, number: int) -> Path:
    return Path(out, f"iteration-{number}.h5")


def _as_begun(out: PathLike, wanted: Schedule) -> Schedule:
    """The first run's schedule. To lengthen that run would change the targets of all the rest."""
    first = Output(_file(out, 1)).latest()
    if first is None:
        return wanted
    for name, value in wanted.model_dump(exclude_unset=True).items():
        if value != (had := getattr(first.schedule, name)):
            raise InputError(
                f"{out} has {name} = {had}, not {value}: keep its settings, or choose another name"
            )
    return first.schedule


def _remove_later_runs(out: PathLike) -> None:
    """They follow from a first run that is to be replaced, unless this job was requeued."""
    with contextlib.suppress(InputError):
        if (first := Output(_file(out, 1)).latest()) and first.jobs[-1].was_requeued_as_this():
            return
    for number in itertools.count(2):
        later = Output(_file(out, number))
        if not (later.path.exists() or later.journal.folder.exists()):
            break
        with claimed(later.path):
            later.journal.remove()
            later.path.unlink(missing_ok=True)
