"""What a run or sweep will cost, from a short trial on this machine."""

import contextlib
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from hpcswarm.engine.loop import trajectory_bytes
from hpcswarm.engine.runs import require_run_memory
from hpcswarm.engine.settings import Schedule
from hpcswarm.engine.starts import Start, load_start
from hpcswarm.engine.sweeps.grid import Grid
from hpcswarm.engine.sweeps.survey import BYTES_PER_CELL, survey
from hpcswarm.errors import InputError
from hpcswarm.model import Model, State
from hpcswarm.parallel.rehearsal import rehearse
from hpcswarm.parallel.team import Comm, Team, team_of, threads_for


class Estimate(NamedTuple):
    """The cost of a run or sweep.

    Attributes:
        core_seconds: The time on one core.
        seconds: The time on `cores` cores, if they share the work evenly.
        memory: Bytes on the busiest node.
        disk: Bytes of output. While a file is merged, its checkpoints take as much again.
    """

    core_seconds: float
    seconds: float
    cores: int
    memory: float
    disk: float


def estimate(
    model: Model,
    vary: Mapping[str, Iterable[Any] | str] | None = None,
    *,
    zipped: Iterable[Sequence[str]] = (),
    repeats: int = 1,
    keep: bool = False,
    ranks_per_cell: int = 1,
    steps: int = 1000,
    every: int = 1,
    start: Start = None,
    start_frame: int | None = None,
    comm: Comm = None,
    threads: int | None = None,
) -> Estimate:
    """Estimate a run or, if `vary` is given, a sweep. The arguments are those of `sweep`."""
    with team_of(comm, threads) as team, contextlib.ExitStack() as stack:

        def plan() -> Estimate:
            grid, schedule = Grid(vary or {}, zipped, repeats), Schedule(steps=steps, every=every)
            if ranks_per_cell < 1:
                raise InputError(f"ranks_per_cell = {ranks_per_cell}: must be at least 1")
            given = load_start(model, start, start_frame)
            found = survey(model, grid, given)
            stack.enter_context(threads_for(found.user_code, team, threads))
            memory = (
                require_run_memory(found.largest, team)
                if vary is None
                else team.require_memory(found.largest.memory(), rank_0=grid.size * BYTES_PER_CELL)
            )

            ends = sorted(
                {point.work(): point for point in (found.cheapest, found.dearest)}.items()
            )
            trials = [_time_step(point, given, team) for _, point in ends]
            per_step = np.interp(found.work, [work for work, _ in ends], [sum(t) for t in trials])
            core_seconds, cores = (
                float(per_step.sum()) * repeats * schedule.steps,
                sum(team.threads),
            )
            # No run ends sooner than the dearest one can on the cores that it gets.
            sharing = cores if vary is None else sum(team.threads[:ranks_per_cell])
            serial, shared = trials[-1]
            seconds = max(core_seconds / cores, schedule.steps * (serial + shared / sharing))

            disk = 0.0 if vary is None else grid.size * (16 * len(model.measures) + 24)
            if vary is None or keep:
                sample = list(grid.points())[:: math.ceil(grid.size / repeats / 100)]
                sizes = [_file_size(model.replace(**values), schedule, given) for values in sample]
                disk += grid.size * float(np.mean(sizes))
            return Estimate(core_seconds, seconds, cores, memory, disk)

        return team.lead(plan)


def _file_size(model: Model, schedule: Schedule, start: State | None) -> float:
    model = model.starting_from(start) if start else model
    return trajectory_bytes(model, schedule, model.first_state(0, start))


def _time_step(model: Model, start: State | None, team: Team) -> tuple[float, float]:
    """The seconds of a first step on one core: rank 0's own, and those that ranks can share."""
    state = model.first_state(0, start)
    # The first trial loads the kernels.
    for _ in range(2):
        serial, shared, _memory = rehearse(lambda crew, _: model.step(state, 1, 0, crew.map), team)
        # Beside a long step, measuring it is negligible, and too slow for a trial.
        if shared < 100:
            shared += rehearse(lambda *_: model.measure(state), team).serial
    return serial, shared
