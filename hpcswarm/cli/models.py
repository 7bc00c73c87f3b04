"""The commands that every model has: one to run it, and one to sweep it."""

import functools
from typing import Any

import click

import hpcswarm
from hpcswarm.cli import options, report
from hpcswarm.cli.options import flags_of, switch, take
from hpcswarm.engine.files import output_path
from hpcswarm.engine.settings import Pace, Schedule
from hpcswarm.errors import InputError
from hpcswarm.model import Model
from hpcswarm.registry import model_class
from hpcswarm.usercode import UserFunction, require_signature

_TYPED = click.core.ParameterSource.COMMANDLINE


class _Command(click.Command):
    """Its help lists a model's own parameters apart from the options that all models share."""

    def __init__(
        self, model: type[Model], shared: list[click.Parameter], text: str | None, run: Any
    ) -> None:
        self._parameters = flags_of(model)
        params, callback = [*self._parameters, *shared], functools.partial(run, model)
        super().__init__(model.name, params=params, help=text, callback=callback)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        shared = self.get_params(ctx)[len(self._parameters) :]
        for title, flags in (("Parameters", self._parameters), ("Options", shared)):
            with formatter.section(title):
                formatter.write_dl([row for flag in flags if (row := flag.get_help_record(ctx))])


def run_command(name: str) -> click.Command:
    """`hpcswarm MODEL`."""
    model = model_class(name)
    return _Command(model, [*_flags(model, f"{name}.h5"), options.PICTURE], model.__doc__, _run)


def sweep_command(name: str) -> click.Command:
    """`hpcswarm sweep MODEL`."""
    model, keep = model_class(name), "Keep each cell's trajectory, in the folder OUT.cells."
    flags = [*options.GRID, switch("--keep", keep), options.OBSERVE, options.RANKS_PER_CELL]
    text = f"Run the {name} model in every cell of a grid."
    return _Command(model, [*flags, *_flags(model, "sweep.h5")], text, _sweep)


def _flags(model: type[Model], default_out: str) -> list[click.Parameter]:
    usual = model.model_construct()
    columns = ", ".join([*usual.start_columns, *(f"[{name}]" for name in usual.start_extras)])
    starts = [
        click.Option(["--start"], metavar="FILE", help=f"A run, tracks or a table of {columns}."),
        click.Option(
            ["--start-frame"],
            type=int,
            metavar="N",
            help="The frame of that run or those tracks; by default the end.",
        ),
    ]
    return [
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
    """Each varied parameter's values, as text. They replace a config's value, but no flag's."""
    axes, context = options.assignments("--vary", vary), click.get_current_context()
    typed = {n for n in context.params if context.get_parameter_source(n) is _TYPED}
    if "set" in typed:
        typed.update(options.assignments("--set", context.params["set"]))
    for name in typed & axes.keys():
        raise InputError(f"{name} is both set and varied: give it once")
    return axes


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


def check_file_options(arguments: dict[str, Any]) -> None:
    """Refuse in a dry run what the real one would. This removes the settings of `Pace`."""
    output_path(arguments["out"], arguments["overwrite"] or arguments["resume"])
    Pace(**take(arguments, Pace))


def _dry_run(
    model: Model, axes: dict[str, str] | None, arguments: dict[str, Any], as_json: bool
) -> int:
    check_file_options(arguments)
    Schedule(**take(arguments.copy(), Schedule))
    for text in arguments.get("observe", ()):
        require_signature(UserFunction(text), "run")
    for name in ("seed", "settle", "out", "overwrite", "resume", "paired", "observe"):
        arguments.pop(name, None)
    report.estimated(hpcswarm.estimate(model, axes, **arguments), as_json)
    return 0
