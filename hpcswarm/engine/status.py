"""A file's configuration and progress, also while a job is writing it."""

from typing import Any

from hpcswarm.engine import trajectory
from hpcswarm.engine.journal import is_claimed
from hpcswarm.engine.output import Output
from hpcswarm.engine.sweeps import storage
from hpcswarm.parameters import PathLike


def info(path: PathLike) -> dict[str, Any]:
    """The header of a run or sweep, with its `status` and how much of the `total` is `done`.

    The status is "running", "stopped" or "finished". Work counts as done once it is saved.
    """
    output = Output(path)
    try:
        return _describe(output)
    except FileNotFoundError:
        # The job has just merged its checkpoints.
        return _describe(output)


def _describe(output: Output) -> dict[str, Any]:
    header, unfinished = output.existing(), output.journal.header() is not None
    status = "finished" if not unfinished else "running" if is_claimed(output.path) else "stopped"
    if header.kind == "run":
        finished = output.finished_part(header)
        saved = output.journal.numbers() if unfinished else []
        done = max(trajectory.last_step(output.path) if finished else 0, *saved, 0)
        counts = {"done": done, "total": header.schedule.steps}
    else:
        assert header.schedule.seed is not None
        grid = storage.grid_of(header)
        results = storage.read_saved(output, header, grid.keys(header.schedule.seed))
        counts = {
            "done": int(results.done.sum()),
            "failed": len(results.errors),
            "total": grid.size,
        }
    described = header.model_dump(mode="json", exclude={"replaces", "extends"})
    return {"file": str(output), "status": status, **counts, **described}
