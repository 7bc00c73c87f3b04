"""Load or continue the work in a file, from what the file says about itself."""

import logging
import pkgutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hpcswarm.engine import hdf
from hpcswarm.engine.output import Output
from hpcswarm.engine.provenance import Header
from hpcswarm.engine.result import Run
from hpcswarm.engine.runs import run
from hpcswarm.engine.sweeps.driver import sweep
from hpcswarm.engine.sweeps.storage import Sweep, grid_of
from hpcswarm.errors import InputError
from hpcswarm.method import Method
from hpcswarm.model import Model
from hpcswarm.parallel.team import Comm, team_of
from hpcswarm.parameters import PathLike, Progress
from hpcswarm.registry import METHODS, MODELS, model_class
from hpcswarm.usercode import located


def load(path: PathLike) -> Run | Sweep:
    """A finished run or sweep. Its large arrays are read when they are asked for."""
    output = Output(path)
    if begun := output.journal.header():
        unfinished = f"{output} is unfinished: wait for its job, or {output.how_to_resume(begun)}"
        if not output.path.exists():
            raise InputError(unfinished)
        logging.getLogger("hpcswarm").warning("%s. Reading the earlier file.", unfinished)
    header = hdf.read_header(output.path)
    if header.kind == "sweep":
        return Sweep.from_file(output.path)
    return Run.from_file(_model_of(header), header.schedule, output.path)


def resume(
    path: PathLike,
    *,
    steps: int | None = None,
    function: str | Sequence[str] = (),
    observe: Sequence[str] = (),
    ranks_per_cell: int = 1,
    checkpoint: float | str = 60,
    walltime: float | str | None = None,
    comm: Comm = None,
    threads: int | None = None,
    progress: Progress | None = None,
) -> Run | Sweep:
    """Continue a run or sweep, with the same numbers as if it had never stopped.

    Args:
        path: The `out` that it was given.
        steps: A new total for a run, which may be finished already.
        function, observe: The user's functions that a model calls, and a sweep's observers,
            named again: a file alone never makes code run.
        ranks_per_cell, checkpoint, walltime, comm, threads, progress: As in `sweep`.
    """
    with team_of(comm, threads) as team:

        def plan() -> Run | Sweep:
            output = Output(path)
            header = output.existing()
            options: dict[str, Any] = header.schedule.model_dump()
            options.update(out=output.path, resume=True, checkpoint=checkpoint, walltime=walltime)
            options.update(comm=team, threads=threads, progress=progress)
            if header.model not in MODELS | METHODS or header.needs_script:
                raise InputError(f"{path} needs the code of its script: run that with resume=True")
            functions = [function] if isinstance(function, str) else function
            model: Model | Method[Any] | None
            if header.model in METHODS:
                model = _method_with(output, header, functions)
            else:
                model = _model_with(header, functions)
            if model is None or (header.observers and not observe):
                raise InputError(
                    f"{path} runs code that you must name: {output.how_to_resume(header)}"
                )
            if header.sweep is None:
                assert isinstance(model, Model)
                options["steps"] = header.schedule.steps if steps is None else steps
                return run(model, **options)
            if steps not in (None, header.schedule.steps):
                raise InputError(
                    f"steps = {steps}: a sweep keeps its {header.schedule.steps} steps"
                )
            options.update(header.sweep, observe=observe, ranks_per_cell=ranks_per_cell)
            return sweep(model, **options)

        return team.lead(plan)


def _model_with(header: Header, functions: Sequence[str]) -> Model | None:
    """The model, unless it would call a function other than these, whose files may have moved."""
    model = _model_of(header).replace(**_moved(header, functions))
    # The header's own list is not to be trusted: only the models know what they would call.
    points = grid_of(header).points() if header.sweep else [{}]
    called = {text for values in points for text in model.replace(**values).user_code()}
    return model if called <= set(map(located, functions)) else None


def _method_with(output: Output, header: Header, functions: Sequence[str]) -> Method[Any] | None:
    """Like `_model_with`, for a method."""
    start = output.stored_start(header)
    kind: type[Method[Any]] = pkgutil.resolve_name(METHODS[header.model])
    method = kind(header.parameters | _moved(header, functions), grid_of(header).points(), start)
    return method if set(method.functions) <= set(map(located, functions)) else None


def _moved(header: Header, functions: Sequence[str]) -> dict[str, str]:
    """The parameters that name a function, with its file where the user now says that it is."""
    named = {Path(text).name: text for text in map(located, functions)}
    return {
        parameter: named.get(Path(value).name, value)
        for parameter, value in header.parameters.items()
        if value in header.functions
    }


def _model_of(header: Header) -> Model:
    """For a sweep, this is its first point."""
    varied = next(grid_of(header).points()) if header.sweep else {}
    return model_class(header.model)(**header.parameters, **varied)
