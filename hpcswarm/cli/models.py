"""The commands that every model has: one to run it, and one to sweep it."""

import functools
from typing import Any

import click

import hpcswarm
from hpcswarm.cli import options, report
from hpcswarm.cli.options import flags_of, switch, take
from hpcswarm.engine.settings import Pace, Schedule
from hpcswarm.model import Model
from hpcswarm.registry import MODELS, model_class
from hpcswarm.usercode import UserFunction, require_signature


def run_command(name: str) -> click.Command:
    """`hpcswarm MODEL`."""
    model = model_class(name)
    flags = [*_flags(model, f"{name}.h5"), options.PICTURE]
    return click.Command(
        name, params=flags, help=model.__doc__, callback=functools.partial(_run, model)
    )


def sweep_group() -> click.Group:
    """`hpcswarm sweep MODEL`."""
    grid_flags = [
        *options.GRID,
        switch("--keep", "Keep each cell's trajectory, in the folder OUT.cells."),
        options.OBSERVE,
        options.RANKS_PER_CELL,
    ]
    commands = [
        click.Command(
            name,
            params=[*grid_flags, *_flags(model_class(name), "sweep.h5")],
            help=f"Run the {name} model in every cell of a grid.",
            callback=functools.partial(_sweep, model_class(name)),
        )
        for name in MODELS
    ]
    text = "Run a model over a grid of parameters."
    return click.Group("sweep", commands, help=text, no_args_is_help=False)


def _flags(model: type[Model], default_out: str) -> list[click.Parameter]:
    usual = model.model_construct()
    columns = ", ".join([*usual.start_columns, *(f"[{name}]" for name in usual.start_extras)])
    starts = [
        click.Option(["--start"], metavar="FILE", help=f"A table of {columns}, or an earlier run."),
        click.Option(
            ["--start-frame"],
            type=int,
            metavar="N",
            help="The earlier run's frame; by default its final state.",
        ),
    ]
    return [
        *flags_of(model),
        *flags_of(Schedule, () if model.averaged else ("steps", "seed", "every")),
        *(starts if columns else ()),
        *options.file_flags(default_out),
    ]


def _run(kind: type[Model], picture: str | None, as_json: bool, quiet: bool, **given: Any) -> int:
    model, arguments = kind(**take(given, kind)), library_arguments(given, kind.name)
    target = report.check_picture(picture, arguments)
    if given["dry_run"]:
        return _dry_run(model, None, arguments, as_json)
    with report.progress("step", quiet) as progress:
        run = hpcswarm.run(model, **arguments, progress=progress)
    return report.finished(run, target, as_json)


def _sweep(
    kind: type[Model], vary: tuple[str, ...], as_json: bool, quiet: bool, **given: Any
) -> int:
    fixed, axes = take(given, kind), parse_axes(vary)
    model, arguments = first_point(kind, fixed, axes), library_arguments(given, "sweep")
    arguments["zipped"] = parse_zipped(given["zipped"])
    if given["dry_run"]:
        return _dry_run(model, axes, arguments, as_json)
    with report.progress("cell", quiet) as progress:
        sweep = hpcswarm.sweep(model, axes, **arguments, progress=progress)
    return report.finished(sweep, None, as_json)


def parse_axes(vary: tuple[str, ...]) -> dict[str, str]:
    """Each varied parameter's values, as text."""
    return options.assignments("--vary", vary)


def parse_zipped(groups: tuple[str, ...]) -> list[list[str]]:
    """The names in each group."""
    return [[options.as_key(name) for name in names.split(",")] for names in groups]


def first_point(kind: type[Model], fixed: dict[str, Any], axes: dict[str, str]) -> Model:
    """The fixed parameters may be valid only together with the varied ones."""
    from hpcswarm.engine.sweeps.grid import checked_values

    firsts = {name: checked_values(name, text)[0] for name, text in axes.items()}
    return kind(**fixed | firsts)


def library_arguments(given: dict[str, Any], stem: str) -> dict[str, Any]:
    """The options as the library's arguments."""
    from hpcswarm.engine.output import free_name

    arguments = {n: value for n, value in given.items() if value is not None and n != "dry_run"}
    if "out" not in arguments:
        reuses = given["resume"] or given["overwrite"]
        arguments["out"] = f"{stem}.h5" if reuses else free_name(stem)
    return arguments | {"comm": click.get_current_context().obj}


def _dry_run(
    model: Model, axes: dict[str, str] | None, arguments: dict[str, Any], as_json: bool
) -> int:
    from hpcswarm.engine.files import output_path

    output_path(arguments["out"], arguments["overwrite"] or arguments["resume"])
    Schedule(**take(arguments.copy(), Schedule))
    Pace(**take(arguments, Pace))
    for text in arguments.get("observe", ()):
        require_signature(UserFunction(text), "run")
    for name in ("seed", "settle", "out", "overwrite", "resume", "paired", "observe"):
        arguments.pop(name, None)
    report.estimated(hpcswarm.estimate(model, axes, **arguments), as_json)
    return 0
