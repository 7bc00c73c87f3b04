"""What a rank does with a batch of cells."""

import collections
import dataclasses
import functools
import threading
import time
import urllib.parse
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hpcswarm.engine.clock import Clock
from hpcswarm.engine.continuation import Stepper, continue_file
from hpcswarm.engine.journal import Journal
from hpcswarm.engine.loop import Segment
from hpcswarm.engine.output import Output
from hpcswarm.engine.result import Run
from hpcswarm.engine.runs import header_of
from hpcswarm.engine.settings import Pace, Schedule
from hpcswarm.engine.sweeps.grid import RESERVED, Grid
from hpcswarm.engine.sweeps.inputs import Inputs
from hpcswarm.engine.sweeps.results import Results
from hpcswarm.model import Model, State
from hpcswarm.numerics.arrays import Array, Integers
from hpcswarm.parallel.stop import Abandoned
from hpcswarm.parallel.team import Team

BATCH_SECONDS = 0.1
"""Batches are sized to take this long. One that takes twice as long hands the rest back."""

# Cells of a model run side by side in threads, which a user's code need not expect.
_observing = threading.Lock()


class Task(NamedTuple):
    """A batch of cells, with the key and the seed of each."""

    cells: Integers
    keys: Array
    seeds: Integers


class Answer(NamedTuple):
    """A row for each cell of a task, some perhaps untried, and the seconds that it took."""

    cells: Integers
    results: Results
    seconds: float


@dataclasses.dataclass
class FunctionCells:
    """Cells that call a user's function: one by one, or with arrays for `batch` cells at once."""

    grid: Grid
    function: Callable[..., Any]
    takes_seed: bool
    batch: int | None
    inputs: Inputs

    def __call__(self, task: Task, team: Team) -> Answer:
        columns: dict[str, list[Any]] = self.grid.values_of(task.cells)
        if self.inputs.digests:
            columns = {name: [*map(self.inputs.copy_of, c)] for name, c in columns.items()}
        if self.takes_seed:
            columns["seed"] = task.seeds.tolist()
        if self.batch is None:
            return _each(task, self.grid, team, lambda k: self.function(**_row(columns, k)))
        arrays = {name: np.array(column) for name, column in columns.items()}
        began, results = time.perf_counter(), Results(len(task.cells))
        for first in _while_there_is_time(range(0, len(task.cells), self.batch), team):
            self._together(
                arrays, np.arange(first, min(first + self.batch, len(task.cells))), results
            )
        return Answer(task.cells, results, time.perf_counter() - began)

    def _together(self, arrays: dict[str, Array], rows: Integers, results: Results) -> None:
        try:
            values = _named_arrays(self.function(**_row(arrays, rows)), self.grid)
            for name, array in values.items():
                if array.shape[:1] != rows.shape:
                    raise ValueError(f"{name} has the shape {array.shape}, for {len(rows)} cells")
            results.put(rows, values)
        except (Exception, SystemExit) as error:
            if len(rows) == 1:
                results.fail(rows.tolist(), error)
            else:
                # Halving finds the cells at fault, and spares the others.
                for half in np.array_split(rows, 2):
                    self._together(arrays, half, results)


@dataclasses.dataclass
class ModelCells:
    """Cells that each run a model.

    Attributes:
        running: The folder for the checkpoints of cells under way, if the sweep has a file.
        kept: The folder for their trajectories, if those are wanted.
        id: The sweep's.
    """

    grid: Grid
    model: Model
    schedule: Schedule
    start: State | None
    observers: Sequence[Callable[[Run], Any]]
    pace: Pace
    inputs: Inputs
    running: Path | None = None
    kept: Path | None = None
    id: str = ""

    def __call__(self, task: Task, team: Team) -> Answer:
        columns = self.grid.values_of(task.cells)

        def evaluate(k: int) -> dict[str, Any]:
            values, repeat = _row(columns, k), task.cells[k] % self.grid.repeats
            name = "_".join(
                f"{name}={value}" for name, value in (values | {"repeat": repeat}).items()
            )
            schedule = self.schedule.replace(seed=int(task.seeds[k]))
            try:
                model = self.model.replace(**self.grid.settings(values))
                run = self._run(model, schedule, task.keys[k], name, team)
            except OSError as error:
                # A full disk would fail every cell alike, so it ends the job.
                raise _Fatal from error
            return self._observed(run)

        return _each(task, self.grid, team, evaluate)

    def _run(self, model: Model, schedule: Schedule, key: int, name: str, team: Team) -> Run:
        assert schedule.seed is not None
        clock, reader = Clock(self.pace, team.stop), self.inputs.read_by(model)
        if self.kept:
            output = Output(self.kept / f"{urllib.parse.quote(name, safe='=')}.h5")
            header = header_of(model, schedule, self.start)
            header.id, header.replaces = f"{self.id}-{key:016x}", True
            header.inputs = {name: self.inputs.digests[name] for name in model.input_files()}
            if continue_file(reader, header, self.start, output, team, clock) is not None:
                raise Abandoned
            return Run.from_file(model, schedule, output.path)

        first_state = functools.partial(reader.first_state, schedule.seed, self.start)
        stepper = Stepper(reader, schedule, first_state, team, clock, record=bool(self.observers))
        journal = Journal(self.running / f"{key:016x}") if self.running else None
        return Run.from_segment(model, schedule, Segment.joined(stepper.read_or_compute(journal)))

    def _observed(self, run: Run) -> dict[str, Any]:
        """The run's numbers and the observers'. One that fails costs only its own."""
        values: dict[str, Any] = run.numbers()
        errors = []
        for observer in self.observers:
            try:
                with _observing:
                    value = observer(run)
                named = value if isinstance(value, Mapping) else {_short_name(observer): value}
                if taken := named.keys() & values.keys():
                    raise ValueError(f"two results are named {taken.pop()}")
                values |= _named_arrays(named, self.grid)
            except (Exception, SystemExit) as error:
                errors.append(error)
        if errors:
            raise _Incomplete(values) from errors[0]
        return values


class _Incomplete(Exception):
    """Its cause has failed a cell, whose other results are its argument."""


class _Fatal(Exception):
    """Its cause is no fault of one cell."""


def _short_name(function: Callable[..., Any]) -> str:
    name = getattr(function, "__name__", "")
    return name if name.isidentifier() else "value"


def _row(columns: Mapping[str, Any], k: Any) -> dict[str, Any]:
    return {name: column[k] for name, column in columns.items()}


def _while_there_is_time(calls: range, team: Team) -> Iterator[int]:
    deadline = time.perf_counter() + 2 * BATCH_SECONDS
    for call in calls:
        with team.turn:
            if team.stop.reason:
                return
        yield call
        if time.perf_counter() > deadline:
            return


def _each(task: Task, grid: Grid, team: Team, evaluate: Callable[[int], Any]) -> Answer:
    """Evaluate cells one at a time. Those whose results are alike in shape are stored together."""
    began, results = time.perf_counter(), Results(len(task.cells))
    alike, errors = collections.defaultdict(list), dict[int, BaseException]()
    for k in _while_there_is_time(range(len(task.cells)), team):
        try:
            values = _named_arrays(evaluate(k), grid)
        except Abandoned:
            break
        except _Fatal as fatal:
            raise fatal.__cause__ or fatal from None
        except _Incomplete as partly:
            values, errors[k] = _named_arrays(partly.args[0], grid), partly.__cause__ or partly
        except (Exception, SystemExit) as error:
            results.fail([k], error)
            continue
        alike[tuple((name, array.shape) for name, array in values.items())].append((k, values))
    for form, members in alike.items():
        rows = [k for k, _ in members]
        try:
            results.put(rows, {name: np.array([v[name] for _, v in members]) for name, _ in form})
        except ValueError as error:
            results.fail(rows, error)
    for k, cause in errors.items():
        results.fail([k], cause)
    return Answer(task.cells, results, time.perf_counter() - began)


def _named_arrays(returned: Any, grid: Grid) -> dict[str, Array]:
    """What a cell returned, checked and copied."""
    if hasattr(returned, "_asdict"):
        returned = returned._asdict()
    elif not hasattr(returned, "keys"):
        returned = {"value": returned}
    arrays = {}
    for name in returned.keys():  # noqa: SIM118
        if name in grid.vary or not _is_free_name(name):
            raise ValueError(f"a result cannot be named {name!r}")
        arrays[name] = np.array(returned[name])
        if arrays[name].dtype.kind not in "biuf":
            raise TypeError(f"{name} must be a real number or an array of them")
    return arrays


@functools.cache
def _is_free_name(name: object) -> bool:
    return isinstance(name, str) and name.isidentifier() and name not in RESERVED
