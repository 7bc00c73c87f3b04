"""How the sweep of a calculation is declared and run."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

import hpcswarm
from hpcswarm.cli import models, options, report
from hpcswarm.cli.options import take
from hpcswarm.registry import METHODS

if TYPE_CHECKING:
    from hpcswarm.method import Method
    from hpcswarm.model import State


def sweep_of(
    command: click.Command,
    method: str,
    flags: list[click.Parameter],
    inputs: Callable[[dict[str, Any]], State | None] = lambda _: None,
) -> click.Command:
    """`hpcswarm sweep COMMAND`.

    Args:
        method: A key of `METHODS`.
        flags: Those that say what to compute.
        inputs: Removes from the options those that are not the method's, and reads their files.
    """

    def callback(vary: tuple[str, ...], as_json: bool, quiet: bool, **given: Any) -> int:
        from hpcswarm.engine.sweeps.grid import Grid
        from hpcswarm.engine.sweeps.methods import estimate_method
        from hpcswarm.parallel.team import team_of

        kind: type[Method[Any]] = pkgutil.resolve_name(METHODS[method])
        grid = Grid(models.parse_axes(vary), models.parse_zipped(given["zipped"]), given["repeats"])
        start, first = inputs(given), kind.kind(**take(given, kind.kind) | next(grid.points()))
        cell = kind(first.model_dump(exclude={"seed", *grid.vary}), grid.points(), start)
        arguments = models.library_arguments(given, "sweep") | grid.describe()
        with report.progress("cell", quiet) as progress:
            for point in grid.points():
                cell.settings(point)
            if not given["dry_run"]:
                sweep = hpcswarm.sweep(cell, seed=first.seed, **arguments, progress=progress)
            else:
                models.check_file_options(arguments)
                with team_of(arguments["comm"], given["threads"]) as team:
                    estimate = estimate_method(cell, grid, team)
        if given["dry_run"]:
            report.estimated(estimate, as_json)
            return 0
        return report.finished(sweep, None, as_json)

    return click.Command(
        command.name,
        params=[*options.GRID, *flags, *options.file_flags("sweep.h5")],
        help=f"{command.help} Do so in every cell of a grid.",
        callback=callback,
    )
