"""The commands for a particle that escapes from a threat: one to ask, and one to scan."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import hpcswarm
from hpcswarm.cli import models, options, report
from hpcswarm.cli.options import flags_of, switch, take
from hpcswarm.engine.files import output_path
from hpcswarm.engine.settings import Pace
from hpcswarm.errors import InputError
from hpcswarm.threat.parameters import Question

if TYPE_CHECKING:
    from hpcswarm.threat.answers import Answer

_FILES = {
    "out": "Write the drift, the first-passage density and its integral as CSV.",
    "survivors": "Write the surviving density at the end as CSV.",
    "picture": "Draw all of those: PNG, PDF or SVG.",
}


@click.command(
    params=[
        *flags_of(Question),
        *(click.Option([f"--{name}"], metavar="FILE", help=text) for name, text in _FILES.items()),
        *(options.OVERWRITE, options.THREADS, options.CONFIG, options.JSON),
    ]
)
def threat(overwrite: bool, threads: int | None, as_json: bool, **given: Any) -> None:
    """Find how likely a diffusing particle is to be captured, or its best way to escape."""
    from hpcswarm.parallel.team import team_of
    from hpcswarm.threat.answers import answer

    question = Question(**take(given, Question))
    files = _targets({name: path for name, path in given.items() if path is not None}, overwrite)
    with team_of(click.get_current_context().obj, threads) as team, report.progress("", True):
        found = answer(question, team)
    _write(found, files)

    seed = {"seed": found.simulated.seed} if found.simulated else {}
    if as_json:
        asked = {"parameters": question.model_dump() | seed}
        report.print_json(found.numbers | seed | asked | dict.fromkeys(_FILES) | files)
        return
    aim = "the given drift" if question.drift is not None else "no drift"
    if question.alpha is not None:
        aim = f"the {question.optimum} optimum for alpha = {question.alpha:g}"
    click.echo(f"from x0 = {question.x0:g} over a time of {question.duration:g}, with {aim}")
    for name, text in _lines(found.numbers | seed):
        click.echo(f"  {name.replace('_', ' '):<20} {text}")
    if files:
        click.echo(f"wrote {' and '.join(map(str, files.values()))}")


def _lines(numbers: dict[str, float]) -> Iterator[tuple[str, str]]:
    for name, value in numbers.items():
        if name == "simulated":
            yield name, report.with_error(value, numbers["simulated_error"])
        elif name == "capture_probability":
            yield name, f"{value:.10g} +/- {numbers['capture_probability_error']:.1e}"
        elif name == "relative_error":
            yield name, f"{value:.1e}"
        elif not name.endswith("_error"):
            yield name, str(value) if name == "seed" else f"{value:.8g}"


def _targets(named: dict[str, str], overwrite: bool) -> dict[str, Path]:
    files = {name: output_path(path, overwrite) for name, path in named.items()}
    if "picture" in named:
        from hpcswarm.view.figures import picture_path

        picture_path(named["picture"], overwrite)
    if len({path.resolve() for path in files.values()}) < len(files):
        raise InputError(f"{', '.join(named.values())}: give each output its own name")
    return files


def _write(found: Answer, files: dict[str, Path]) -> None:
    passage = found.passage
    if "out" in files:
        times = passage.times
        curves = {name: getattr(passage, name)(times) for name in ("drift", "density", "captured")}
        _write_table(files["out"], time=times, **curves)
    if "survivors" in files:
        places = passage.positions()
        _write_table(files["survivors"], position=places, density=passage.surviving_density(places))
    if "picture" in files:
        from hpcswarm.view.figures import save
        from hpcswarm.view.threat import passage_figure

        save(passage_figure(passage, found.simulated), files["picture"])


def _write_table(path: Path, **columns: Any) -> None:
    from hpcswarm.engine.export import write_csv

    write_csv([columns, *zip(*(c.tolist() for c in columns.values()), strict=True)], path)


@click.command(
    "threat",
    params=[
        click.Option(["--vary"], multiple=True, metavar="NAME=VALUES", help="As in x0=0.1:2:0.1."),
        click.Option(
            ["--zip", "zipped"], multiple=True, metavar="NAME,NAME", help="These go together."
        ),
        *flags_of(Question),
        click.Option(["--out"], metavar="FILE", help="By default sweep.h5, numbered if taken."),
        options.OVERWRITE,
        switch("--resume", "Go on with --out if it has been begun, or else begin it."),
        *flags_of(Pace),
        switch("--dry-run", "Only estimate the time, memory and disk."),
        *(options.THREADS, options.CONFIG, options.JSON, options.QUIET),
    ],
)
def scan(vary: tuple[str, ...], as_json: bool, quiet: bool, **given: Any) -> int:
    """Find the capture probability, or the best escape, in every cell of a grid."""
    from hpcswarm.engine.sweeps.grid import Grid
    from hpcswarm.engine.sweeps.methods import estimate_method
    from hpcswarm.parallel.team import team_of
    from hpcswarm.threat.scan import Scan

    grid = Grid(models.parse_axes(vary), models.parse_zipped(given.pop("zipped")))
    first = Question(**take(given, Question) | next(grid.points()))
    method = Scan(first.model_dump(exclude={"seed", *grid.vary}), grid.points())
    method.check(grid.points())
    arguments = models.library_arguments(given, "sweep") | grid.describe()
    if given["dry_run"]:
        output_path(arguments["out"], arguments["overwrite"] or arguments["resume"])
        Pace(**take(arguments, Pace))
        with team_of(arguments["comm"], 1) as team:
            report.estimated(estimate_method(method, grid, team), as_json)
        return 0
    with report.progress("cell", quiet) as progress:
        sweep = hpcswarm.sweep(method, **arguments, seed=first.seed, progress=progress)
    return report.finished(sweep, None, as_json)
