"""Run a sweep from its arguments to its file."""

import contextlib
import inspect
import logging
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from hpcswarm.engine.clock import Clock
from hpcswarm.engine.files import file_digests
from hpcswarm.engine.loop import trajectory_bytes
from hpcswarm.engine.output import Output, claimed
from hpcswarm.engine.provenance import Header
from hpcswarm.engine.result import Run
from hpcswarm.engine.runs import header_of, refuse_without_file
from hpcswarm.engine.settings import Pace, Schedule
from hpcswarm.engine.starts import Start, digest, load_start
from hpcswarm.engine.sweeps import storage
from hpcswarm.engine.sweeps.cells import FunctionCells, ModelCells
from hpcswarm.engine.sweeps.dealer import CellDealer
from hpcswarm.engine.sweeps.grid import Grid
from hpcswarm.engine.sweeps.inputs import Inputs, read_varied_files
from hpcswarm.engine.sweeps.results import Results
from hpcswarm.engine.sweeps.storage import Sweep
from hpcswarm.engine.sweeps.survey import BYTES_PER_CELL, survey
from hpcswarm.errors import InputError
from hpcswarm.method import Method
from hpcswarm.model import Model, State
from hpcswarm.parallel.queue import run_queue
from hpcswarm.parallel.team import MOST_THREADS, Comm, Team, team_of, threads_for
from hpcswarm.parameters import PathLike, Progress
from hpcswarm.usercode import UserFunction, name_of, require_signature, settings_of, source_digest

Observer = Callable[[Run], Any] | str


def sweep(
    subject: Model | Callable[..., Any],
    vary: Mapping[str, Iterable[Any] | str] | None = None,
    *,
    zipped: Iterable[Sequence[str]] = (),
    repeats: int = 1,
    seed: int | None = None,
    paired: bool = False,
    batch: int | None = None,
    steps: int | None = None,
    every: int | None = None,
    settle: int | None = None,
    start: Start = None,
    start_frame: int | None = None,
    observe: Observer | Sequence[Observer] = (),
    keep: bool = False,
    ranks_per_cell: int = 1,
    out: PathLike | None = None,
    overwrite: bool = False,
    resume: bool = False,
    checkpoint: float | str = 60,
    walltime: float | str | None = None,
    comm: Comm = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Sweep:
    """Run a model, or call a function, in every cell of a grid. A cell that raises fails alone.

    Args:
        subject: A model, or a function of the varied names and, if it likes, `seed`. It returns
            a number, an array, or a dict of those. It runs in one thread per rank, unless
            `threads` is given.
        vary: Each parameter's values, as a list or as text such as "100:200:50".
        zipped: Groups of names whose values go together. All other axes are crossed.
        repeats: Cells per point, each with its own seed.
        seed: With a cell's values and repeat, this decides the cell's seed.
        paired: Whether every point has the same seeds.
        batch: Call the function with arrays for up to so many cells. It returns a row for each.
        steps, every, settle, start, start_frame: For a model, as in `run`.
        observe: For a model, functions of each cell's `Run` that give further results.
        keep: For a model, whether to keep each cell's trajectory in the folder `out`.cells.
        ranks_per_cell: For a model, how many ranks share each run.
        out, overwrite, checkpoint, walltime, comm, threads, progress: As in `run`.
        resume: Whether to go on with `out`. The grid may have grown; only missing cells are run.
    """
    observers = [observe] if callable(observe) or isinstance(observe, str) else list(observe)
    own_functions = [f for f in (subject, *observers) if callable(f)]
    with team_of(comm, threads) as team:

        def plan() -> Sweep:
            grid = Grid(vary or {}, zipped, repeats)
            schedule = Schedule.of(steps=steps, seed=seed, every=every, settle=settle)
            pace = Pace(checkpoint=checkpoint, walltime=walltime)
            for name, count in (("batch", batch), ("ranks_per_cell", ranks_per_cell)):
                if count is not None and count < 1:
                    raise InputError(f"{name} = {count}: must be at least 1")
            if out is None:
                refuse_without_file(walltime=walltime, resume=resume, keep=keep)
            earlier = Output(out).latest() if out and resume else None
            inputs = Inputs(Output(out), earlier) if out else Inputs()
            job: _ModelSweep | _FunctionSweep
            if isinstance(subject, Model):
                _refuse_for("a function", batch=batch)
                read_varied_files(subject, grid, earlier)
                given = load_start(subject, start, start_frame)
                functions = [UserFunction(f) if isinstance(f, str) else f for f in observers]
                # Rank 0 alone watches the wall time.
                cell_pace = pace.replace(walltime=None)
                cells = ModelCells(grid, subject, schedule, given, functions, cell_pace, inputs)
                job = _ModelSweep(cells, keep, ranks_per_cell, team)
            else:
                shared = ranks_per_cell > 1
                _refuse_for(
                    "a model", start=start, observe=observers, keep=keep, ranks_per_cell=shared
                )
                job = _FunctionSweep(grid, subject, batch, schedule, inputs, threads or 1, team)
            job.header.sweep = grid.describe() | {"paired": paired} | (job.header.sweep or {})
            with contextlib.ExitStack() as stack:
                stack.enter_context(threads_for(job.header.functions, team, threads))
                output = None if out is None else stack.enter_context(claimed(out))
                if output:
                    stack.enter_context(team.stop.on_signals())
                    job.header = output.planned(job.header, overwrite=overwrite, resume=resume)
                else:
                    job.header.schedule = schedule.completed()
                return _drive(job, grid, paired, output, team, Clock(pace, team.stop), progress)

        return team.lead(plan, *own_functions)


def _refuse_for(kind: str, **options: Any) -> None:
    for name, value in options.items():
        if value:
            raise InputError(f"{name} applies only to a sweep of {kind}")


class _FunctionSweep:
    """How a sweep treats a function: a user's, or a `Method`."""

    work, ranks_per_cell = None, 1
    start: State | None = None

    def __init__(
        self,
        grid: Grid,
        function: Callable[..., Any],
        batch: int | None,
        schedule: Schedule,
        inputs: Inputs,
        threads: int,
        team: Team,
    ) -> None:
        takes_seed = False
        with contextlib.suppress(TypeError, ValueError):
            taken = inspect.signature(function).parameters.values()
            takes_seed = any(p.name == "seed" or p.kind == p.VAR_KEYWORD for p in taken)
        require_signature(function, **dict.fromkeys([*grid.vary, *["seed"] * takes_seed]))
        team.require_memory(0, rank_0=grid.size * BYTES_PER_CELL)
        self.cells = FunctionCells(grid, function, takes_seed, batch, inputs)
        self.multiple, self.side_by_side = batch or 1, threads
        self.header = Header(
            kind="sweep",
            model=name_of(function),
            parameters={},
            bound=settings_of(function),
            schedule=schedule,
            code=source_digest([function]),
        )
        if isinstance(function, Method):
            self.header.model, self.header.parameters = function.name, function.parameters
            self.start, self.side_by_side = function.start or None, MOST_THREADS
            self.header.start = digest(self.start)
            inputs.add(function.input_files)
            self.header.inputs = inputs.digests
            self.header.functions = function.functions
            self.header.code = source_digest(map(UserFunction, function.functions))

    def attach(self, output: Output) -> None:
        """A function's cells keep nothing on disk."""


class _ModelSweep:
    """How a sweep treats a model."""

    multiple, side_by_side = 1, MOST_THREADS

    def __init__(self, cells: ModelCells, keep: bool, ranks_per_cell: int, team: Team) -> None:
        self.cells, self.start, self._keep = cells, cells.start, keep
        self.ranks_per_cell = ranks_per_cell
        if cells.start:
            cells.model = cells.model.starting_from(cells.start)
        for observer in cells.observers:
            require_signature(observer, "run")
        found = survey(cells.model, cells.grid, cells.start, cells.inputs)
        cells.inputs.add(found.input_files)
        self.work = np.repeat(found.work, cells.grid.repeats)
        memory, table = found.largest.memory(), cells.grid.size * BYTES_PER_CELL
        team.require_memory(memory, rank_0=table)
        state = found.largest.first_state(0, cells.start)
        if cells.observers and not keep:
            memory += 2 * trajectory_bytes(found.largest, cells.schedule, state)
            team.require_memory(memory, rank_0=table)

        self.header = header_of(cells.model, cells.schedule, cells.start)
        self.header.kind, self.header.functions = "sweep", found.user_code
        self.header.contents = cells.grid.contents
        self.header.inputs = file_digests(found.input_files)
        self.header.code = source_digest([*cells.observers, *map(UserFunction, found.user_code)])
        for observer in cells.observers:
            settings = settings_of(observer).items()
            self.header.bound |= {f"{name_of(observer)} {name}": value for name, value in settings}
        self.header.parameters = found.fixed
        self.header.sweep = {"keep": keep, "observe": [name_of(f) for f in cells.observers]}

    def attach(self, output: Output) -> None:
        """Tell the cells where their checkpoints and trajectories go."""
        cells, header = self.cells, self.header
        cells.running, cells.id, cells.schedule = output.journal.nested, header.id, header.schedule
        self.start = cells.start = cells.start or output.stored_start(header)
        if self._keep:
            cells.kept = output.kept
            if cells.kept.exists() and not (header.replaces or header.jobs):
                raise InputError(f"{cells.kept} exists: choose another name, or add --overwrite")


def _drive(
    job: _ModelSweep | _FunctionSweep,
    grid: Grid,
    paired: bool,
    output: Output | None,
    team: Team,
    clock: Clock,
    progress: Progress | None,
) -> Sweep:
    header, seed = job.header, job.header.schedule.seed
    assert seed is not None
    keys, results, journal = grid.keys(seed), Results(grid.size), None
    seeds = grid.seeds(seed, keys, paired)
    if output:
        job.attach(output)
        results, journal = storage.read_saved(output, header, keys), output.journal
        finished = output.finished_part(header)
        if finished and finished.sweep == header.sweep and not Sweep.from_file(output.path).errors:
            journal.remove()
            return Sweep.from_file(output.path)
        header = output.begin(header, job.start, team, job.cells.inputs.arrays())

    dealer = CellDealer(results, keys, seeds, job.work, job.multiple, journal, clock, progress)
    per_rank = min(job.side_by_side, max(1, math.ceil(dealer.remaining / len(team.threads))))
    try:
        run_queue(
            team, job.cells, dealer, ranks_per_task=job.ranks_per_cell, tasks_per_rank=per_rank
        )
    finally:
        dealer.save()
    if dealer.remaining:
        if not output:
            raise KeyboardInterrupt(f"a rank received {team.stop.reason}")
        where = f"with {dealer.remaining} of {grid.size} cells to go"
        raise output.stopped(header, team.stop.reason, where)

    outcome = Sweep.from_results(grid, seed, seeds, results)
    if output:
        output.require_ours(header)
        storage.write(output.path, header, outcome, job.start, job.cells.inputs.arrays())
        if header.replaces:
            storage.remove_stale(output.kept, header)
        output.journal.remove()
        outcome = Sweep.from_file(output.path)
    for index, message in list(outcome.errors.items())[:1]:
        logging.getLogger("hpcswarm").warning(
            "%d of %d cells failed. The first, %s with seed %d: %s",
            *(len(outcome.errors), grid.size, outcome.point(index), outcome.seeds[index], message),
        )
    return outcome
