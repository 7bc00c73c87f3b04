"""Run a model, in memory or into a file with checkpoints."""

import contextlib
import functools
import logging
import shutil
from collections.abc import Callable, Iterator, Sequence

from hpcswarm.engine import trajectory
from hpcswarm.engine.clock import Clock
from hpcswarm.engine.files import file_digests
from hpcswarm.engine.journal import Journal
from hpcswarm.engine.loop import Segment, advance, trajectory_bytes
from hpcswarm.engine.output import Output, claimed
from hpcswarm.engine.provenance import Header
from hpcswarm.engine.result import Run
from hpcswarm.engine.settings import Pace, Schedule
from hpcswarm.engine.starts import Start, digest, load_start
from hpcswarm.errors import InputError
from hpcswarm.model import Model, State
from hpcswarm.parallel.resources import in_bytes
from hpcswarm.parallel.team import Comm, Team, team_of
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
            # A run that goes on needs none of the files from which its first state was made.
            earlier = Output(out).latest() if resume and out is not None else None
            saved = _earliest_saved(Output(out), earlier) if earlier and out else None
            if not saved:
                settled.check()
            if out is None:
                refuse_without_file(walltime=walltime, resume=resume)
                return _run_in_memory(settled, schedule.completed(), given, team, clock, progress)
            require_run_memory(settled, team)
            # This refuses a start that the model cannot take.
            state = saved.state if saved else settled.first_state(0, given)
            with claimed(out) as output, team.stop.on_signals():
                wanted = header_of(settled, schedule, given)
                header = output.planned(wanted, overwrite=overwrite, resume=resume)
                schedule = header.schedule
                _warn_of_disk(output, trajectory_bytes(settled, schedule, state), header)
                del state, saved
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


def threads_for(
    user_code: Sequence[str], team: Team, threads: int | None
) -> contextlib.AbstractContextManager[Team]:
    """Within this, a user's functions run in one thread per rank, unless `threads` was given."""
    return team_of(team, 1 if user_code and threads is None else None)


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


def continue_file(
    model: Model,
    header: Header,
    start: State | None,
    output: Output,
    team: Team,
    clock: Clock,
    progress: Progress | None = None,
) -> int | None:
    """Go on from whatever has been saved, and merge at the end. Returns any step it stopped at."""
    schedule, journal, finished = header.schedule, output.journal, output.finished_part(header)
    assert schedule.seed is not None
    end = _earliest_saved(output, header)
    merged = end.last if end and finished else -1
    reached = max([merged, 0, *(journal.numbers() if output.continues(header) else ())])
    if reached > schedule.steps:
        raise InputError(f"steps = {schedule.steps}: {output} has reached step {reached}")
    if finished and finished.schedule == schedule:
        journal.remove()
        return None

    before = end or model.first_state(schedule.seed, start or output.stored_start(header))
    header = output.begin(header, start, team)
    compute = functools.partial(advance, model, schedule, team=team, clock=clock, progress=progress)
    try:
        for end, is_new in read_or_compute(journal, before, compute):
            if is_new:
                journal.write(end.last, end.flattened())
    except InputError:
        # What a user's function returns can be refused only once it has been called.
        if not journal.numbers():
            journal.remove()
        raise
    if not (end and end.ends(model, schedule)):
        return end.last if end else 0
    output.require_ours(header)
    last = end.last
    # Large states would otherwise stay in memory beside those that are merged.
    del before, end
    trajectory.write(output.path, header, model, _all_segments(output, header, merged, last), last)
    journal.remove()
    return None


def _earliest_saved(output: Output, header: Header) -> Segment | None:
    """The end of the finished file, or else the first checkpoint if that is whole."""
    if output.finished_part(header):
        return trajectory.read_end(output.path)
    first = next(_saved_segments(output.journal, -1), None) if output.continues(header) else None
    return first if first and first.first == 0 else None


def read_or_compute(
    journal: Journal | None, before: Segment | State, compute: Callable[..., Iterator[Segment]]
) -> Iterator[tuple[Segment, bool]]:
    """The segments that follow `before`, and whether each is new and has yet to be saved.

    A checkpoint that is damaged or missing costs only its own steps: they are computed again.
    """
    last = before.last if isinstance(before, Segment) else -1
    for saved in _saved_segments(journal, last) if journal else ():
        if saved.first > last + 1:
            for segment in compute(before, until=saved.first - 1):
                yield segment, True
                last = segment.last
        if saved.first > last + 1:
            return
        yield saved, False
        before, last = saved, saved.last
    yield from ((segment, True) for segment in compute(before))


def _saved_segments(journal: Journal, after: int) -> Iterator[Segment]:
    for number in [number for number in journal.numbers() if number > after]:
        if arrays := journal.read(number):
            yield Segment.from_flattened(arrays)
        else:
            journal.drop(number)


def _all_segments(output: Output, header: Header, merged: int, last: int) -> Iterator[Segment]:
    if merged >= 0:
        yield from trajectory.read_segments(output.path, header.schedule.every)
    for segment in _saved_segments(output.journal, merged):
        if segment.first > merged + 1:
            break
        merged = segment.last
        yield segment
    if merged < last:
        raise OSError(f"a checkpoint was damaged meanwhile: {output.how_to_resume(header)}")


def _warn_of_disk(output: Output, size: float, header: Header) -> None:
    if not header.jobs and 2 * size > (free := shutil.disk_usage(output.path.parent).free):
        logging.getLogger("hpcswarm").warning(
            "The run needs %s of disk to finish, and %s is free. --every records less.",
            in_bytes(2 * size),
            in_bytes(free),
        )
