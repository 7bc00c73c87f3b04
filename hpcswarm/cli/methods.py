"""How the sweep of a calculation is declared and run."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import click

import hpcswarm
from hpcswarm.cli import models, options, report
from hpcswarm.cli.calculations import print_results
from hpcswarm.cli.options import take
from hpcswarm.engine.files import output_path
from hpcswarm.engine.settings import Pace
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
                output_path(arguments["out"], given["overwrite"] or given["resume"])
                Pace(**take(arguments, Pace))
                with team_of(arguments["comm"], given["threads"]) as team:
                    estimate = estimate_method(cell, grid, team)
        if given["dry_run"]:
            report.estimated(estimate, as_json)
            return 0
        return _finished(sweep, as_json)

    return click.Command(
        command.name,
        params=[*options.GRID, *flags, *options.file_flags("sweep.h5")],
        help=f"{command.help} Do so in every cell of a grid.",
        callback=callback,
    )


def _finished(sweep: hpcswarm.Sweep, as_json: bool) -> int:
    """Print each point's means over its repeats, and return the exit status."""
    import numpy as np

    from hpcswarm.analysis.averages import Average, as_numbers
    from hpcswarm.view.grids import mean_over_repeats, plain_results

    assert sweep.path is not None
    means = {name: mean_over_repeats(sweep, name) for name in plain_results(sweep)}

    def points() -> Iterator[tuple[dict[str, Any], dict[str, Average]]]:
        for at in np.ndindex(sweep.grid.shape[:-1]):
            yield (
                sweep.point(at),
                {n: Average(m.item(at), e.item(at)) for n, (m, e) in means.items()},
            )

    lines = (
        (
            " ".join(f"{name}={value}" for name, value in point.items()) or "mean",
            ", ".join(f"{name} {report.with_error(*pair)}" for name, pair in found.items()),
        )
        for point, found in points()
    )
    fields: dict[str, Any] = {"cells": sweep.grid.size, "failed": len(sweep.errors)}
    title = f"{sweep.grid.size} cells, seed {sweep.seed}, {len(sweep.errors)} failed"
    if as_json:
        fields |= {"seed": sweep.seed, "points": [p | as_numbers(found) for p, found in points()]}
    print_results(fields, title, lines, {"out": sweep.path}, as_json)
    return report.CELLS_FAILED if sweep.errors else 0
