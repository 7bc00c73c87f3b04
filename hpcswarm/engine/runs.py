"""Run a model, in memory or into a file with checkpoints."""

import contextlib
import logging
import shutil

from hpcswarm.engine.clock import Clock
from hpcswarm.engine.continuation import continue_file
from hpcswarm.engine.files import file_digests
from hpcswarm.engine.loop import Segment, advance, trajectory_bytes
from hpcswarm.engine.output import Output, claimed
from hpcswarm.engine.provenance import Header
from hpcswarm.engine.result import Run
from hpcswarm.engine.settings import Pace, Schedule
from hpcswarm.engine.starts import Start, digest, load_start
from hpcswarm.errors import InputError
from hpcswarm.model import Model, State
from hpcswarm.parallel.resources import in_bytes
from hpcswarm.parallel.team import Comm, Team, team_of, threads_for
from hpcswarm.parameters import PathLike, Progress
from hpcswarm.usercode import UserFunction, source_digest


def run(
    model: Model,
    *,
    steps: int | None = None,
    seed: int | None = None,
    every: int | None = None,
    settle: int | None = None,
    start: Start = None,
    start_frame: int | None = None,
    out: PathLike | None = None,
    overwrite: bool = False,
    resume: bool = False,
    checkpoint: float | str = 60,
    walltime: float | str | None = None,
    comm: Comm = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Run:
    """Run a model. The numbers depend on neither `comm` and `threads`, nor stops and resumes.

    Args:
        model: For example `Flock(agents=200, horizon=5)`.
        steps, seed, every, settle: See `Schedule`. With `resume`, they default to the earlier ones.
        start: A table, an earlier run's file, or arrays such as an earlier run's `state`.
        start_frame: Which frame of an earlier run's file; by default its final state.
        out: The trajectory to write. Without one, all stays in memory and nothing is saved.
        overwrite: Whether to replace `out`. The old file stays until the new one is whole.
        resume: Whether to go on with `out`, if it has been begun with the same settings.
        checkpoint, walltime: See `Pace`.
        comm: An MPI communicator, all of whose ranks must make the call. Rank 0's arguments count.
        threads: Per rank. By default, the rank's share of the cores, or 1 if the model calls a
            user's function: giving more declares that to be thread-safe.
        progress: Called with the steps done and their total.

    Raises:
        InputError: Before any work.
        Stopped: After a checkpoint, on a signal or at the end of the wall time.
    """
    with team_of(comm, threads) as team, contextlib.ExitStack() as stack:

        def plan() -> Run:
            stack.enter_context(threads_for(model.user_code(), team, threads))
            schedule = Schedule.of(steps=steps, seed=seed, every=every, settle=settle)
            clock = Clock(Pace(checkpoint=checkpoint, walltime=walltime), team.stop)
            given = load_start(model, start, start_frame)
            settled = model.starting_from(given) if given else model
            if out is None:
                refuse_without_file(walltime=walltime, resume=resume)
                settled.check()
                return _run_in_memory(settled, schedule.completed(), given, team, clock, progress)
            # A run that goes on needs none of the files from which its first state was made.
            is_new = not (resume and Output(out).has_saved_work())
            if is_new:
                settled.check()
            require_run_memory(settled, team)
            # This refuses a start that the model cannot take.
            state = settled.first_state(0, given) if is_new else None
            with claimed(out) as output, team.stop.on_signals():
                wanted = header_of(settled, schedule, given)
                header = output.planned(wanted, overwrite=overwrite, resume=resume)
                schedule = header.schedule
                if state:
                    _warn_of_disk(output, trajectory_bytes(settled, schedule, state))
                del state
                reached = continue_file(settled, header, given, output, team, clock, progress)
                if reached is not None:
                    where = f"at step {reached} of {schedule.steps}"
                    raise output.stopped(header, team.stop.reason, where)
            return Run.from_file(settled, schedule, output.path)

        return team.lead(plan)


def header_of(model: Model, schedule: Schedule, start: State | None) -> Header:
    """The header of a new run."""
    return Header(
        kind="run",
        model=model.name,
        parameters=model.model_dump(mode="json"),
        defaults={name: field.default for name, field in type(model).model_fields.items()},
        schedule=schedule,
        start=digest(start),
        inputs=file_digests(model.input_files()),
        functions=list(model.user_code()),
        code=source_digest(map(UserFunction, model.user_code())),
    )


def refuse_without_file(**options: object) -> None:
    """Refuse the options that make sense only with an output."""
    for name, value in options.items():
        if value:
            raise InputError(f"{name} needs a file: give out too")


def require_run_memory(model: Model, team: Team, per_rank: float = 0) -> float:
    """Like `Team.require_memory`, for one run on all of the team's threads."""
    common = model.common_memory()
    return team.require_memory(model.memory() - common, per_rank=common + per_rank)


def _run_in_memory(
    model: Model,
    schedule: Schedule,
    start: State | None,
    team: Team,
    clock: Clock,
    progress: Progress | None,
) -> Run:
    assert schedule.seed is not None
    require_run_memory(model, team)
    state = model.first_state(schedule.seed, start)
    # Every rank gets a copy of the result.
    require_run_memory(model, team, 2 * trajectory_bytes(model, schedule, state))
    segments = list(advance(model, schedule, state, team, clock, progress))
    if not (segments and segments[-1].ends(model, schedule)):
        raise KeyboardInterrupt(f"a rank received {team.stop.reason}")
    return Run.from_segment(model, schedule, Segment.joined(segments))


def _warn_of_disk(output: Output, size: float) -> None:
    if 2 * size > (free := shutil.disk_usage(output.path.parent).free):
        logging.getLogger("hpcswarm").warning(
            "The run needs %s of disk to finish, and %s is free. --every records less.",
            in_bytes(2 * size),
            in_bytes(free),
        )
