"""What the commands share: their outputs, and their ensembles and scans."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import hpcswarm
from hpcswarm.cli import options, report
from hpcswarm.cli.options import flags_of, switch, take
from hpcswarm.engine.files import output_path, shown
from hpcswarm.engine.settings import Pace
from hpcswarm.errors import InputError
from hpcswarm.parameters import Seeded

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from hpcswarm.engine.sweeps.grid import Grid
    from hpcswarm.futures.scans import Scan
    from hpcswarm.model import State
    from hpcswarm.parallel.team import Team

COMMON = [
    click.Option(["--picture"], metavar="FILE", help="Also draw the result: PNG, PDF or SVG."),
    *(options.OVERWRITE, options.THREADS, options.CONFIG, options.JSON, options.QUIET),
]
CSV = click.Option(["--csv"], metavar="FILE", help="Also write every value as a table.")
SWEEP = [
    click.Option(
        ["--vary"], multiple=True, metavar="NAME=VALUES", help="Scan, as in horizon=10:200:10."
    ),
    click.Option(["--repeats"], type=int, metavar="N", help="Average over so many seeds."),
    click.Option(
        ["--out"], metavar="FILE", help="The sweep's file; by default named after the command."
    ),
    switch("--resume", "Go on with --out if it has been begun, or else begin it."),
    *flags_of(Pace),
    switch("--dry-run", "Only estimate the time, memory and disk."),
]
_MOST_LINES = 40


class Request:
    """A command's options. Making this refuses outputs that could not be written after the work."""

    def __init__(self, given: dict[str, Any]) -> None:
        self.given = given
        self.is_sweep = bool(given.get("vary")) or given.get("repeats") is not None
        self.needs_scan = self.is_sweep or bool(given.get("dry_run"))
        unused = ("csv", "movie") if self.is_sweep else ("out", "resume", *Pace.model_fields)
        for name in (name for name in unused if "vary" in given and given.get(name)):
            use = "a single run, without" if self.is_sweep else "a sweep, with"
            raise InputError(f"--{name} applies only to {use} --vary or --repeats")
        self.files = {n: Path(given[n]) for n in ("picture", "csv", "movie", "out") if given.get(n)}
        if len({path.resolve() for path in self.files.values()}) < len(self.files):
            raise InputError(f"--{' and --'.join(self.files)}: give each a name of its own")
        replaces = bool(given["overwrite"] or given.get("resume"))
        if "picture" in self.files:
            from hpcswarm.view.figures import picture_path

            self.files["picture"] = picture_path(given["picture"], replaces)
        if "movie" in self.files:
            from hpcswarm.view.movies import movie_path

            self.files["movie"] = movie_path(given["movie"], replaces)
        if "csv" in self.files:
            self.files["csv"] = output_path(given["csv"], replaces)

    @contextlib.contextmanager
    def team(self) -> Iterator[Team]:
        """The ranks and threads to work with."""
        from hpcswarm.parallel.team import team_of

        with team_of(click.get_current_context().obj, self.given["threads"]) as team:
            yield team

    def draw(
        self, paint: Callable[[Figure], object], width: float = 6.4, height: float = 4.8
    ) -> None:
        """Save the picture, if one is wanted."""
        if "picture" in self.files:
            from hpcswarm.view.figures import blank_figure, save

            paint(figure := blank_figure(width, height))
            save(figure, self.files["picture"])

    def tabulate(self, header: Iterable[str], rows: Iterable[Iterable[Any]]) -> None:
        """Save the table, if one is wanted."""
        if "csv" in self.files:
            from hpcswarm.engine.export import write_csv

            write_csv(itertools.chain([header], rows), self.files["csv"])

    def finish(self, fields: dict[str, Any], title: str, lines: Iterable[tuple[Any, Any]]) -> None:
        """Print the fields as JSON, or else the title and the first of the lines."""
        files = {name: shown(path) for name, path in self.files.items()}
        if self.given["as_json"]:
            report.print_json(fields | files)
            return
        click.echo(title)
        for count, (name, text) in enumerate(lines):
            if count == _MOST_LINES and not self.is_sweep:
                click.echo("  ... and more: see --json")
                break
            click.echo(f"  {name!s:<16} {text}")
        if files:
            click.echo(f"wrote {' and '.join(map(str, files.values()))}")

    def scan(self, method: type[Scan], fixed: dict[str, Any], inputs: State | None = None) -> int:
        """Sweep and print the means, or only estimate the cost of the sweep or the single run.

        Every point has the same seeds, and so the same mazes or boards.
        """
        from hpcswarm.cli.models import library_arguments, parse_axes
        from hpcswarm.engine.sweeps.grid import Grid

        given, repeats = self.given, self.given["repeats"]
        seed = Seeded(seed=fixed.pop("seed", given.get("seed"))).seed
        grid = Grid(parse_axes(given["vary"]), repeats=1 if repeats is None else repeats)
        for name in fixed.keys() & grid.vary.keys():
            raise InputError(f"{name} is both set and varied: give it once")
        first = method.kind(**fixed | next(grid.points()))
        scan = method(first.model_dump(exclude={"seed", *grid.vary}), grid.points(), inputs)
        names = ("out", "overwrite", "resume", *Pace.model_fields)
        stem = str(click.get_current_context().command.name)
        arguments = library_arguments({name: given[name] for name in names}, stem)
        if given["dry_run"]:
            output_path(arguments["out"], given["overwrite"] or given["resume"])
            Pace(**take(arguments, Pace))
            self._estimate(scan, grid)
            return 0
        with self.team() as team, report.progress("cell", given["quiet"]) as progress:
            arguments.update(grid.describe(), comm=team, threads=team.threads[0], progress=progress)
            found = hpcswarm.sweep(scan, seed=seed, paired=True, **arguments)
        self._summarise(found)
        return report.CELLS_FAILED if found.errors else 0

    def _estimate(self, scan: Scan, grid: Grid) -> None:
        from hpcswarm.engine.sweeps.methods import estimate_method

        with self.team() as team:
            needs = max((scan.memory(**point) for point in grid.points()), key=sum)
            memory, found = team.require_memory(*needs), estimate_method(scan, grid, team)
            is_shared = scan.is_shared and not self.is_sweep
            cores = sum(team.threads) if is_shared else min(sum(team.threads), grid.size)
        found = found._replace(
            seconds=found.core_seconds / cores,
            cores=cores,
            memory=max(memory, found.memory),
            disk=found.disk + sum(a.nbytes for a in scan.inputs.values()) if self.is_sweep else 0,
        )
        report.estimated(found, self.given["as_json"])

    def _summarise(self, found: hpcswarm.Sweep) -> None:
        import numpy as np

        from hpcswarm.view.grids import mean_over_repeats, plain_results

        assert found.path is not None
        self.files["out"], points, lines = found.path, [], []
        if "picture" in self.files and found.values:
            hpcswarm.plot(found, self.files["picture"], overwrite=True)
        means = {name: mean_over_repeats(found, name) for name in plain_results(found)}
        for index in np.ndindex(found.grid.shape[:-1]):
            point, texts = found.point(index), []
            label = " ".join(f"{name}={value}" for name, value in point.items()) or "mean"
            for name, tables in means.items():
                mean, error = (float(table[index]) for table in tables)
                point |= {name: mean, f"{name}_error": error}
                texts.append(f"{name} {report.with_error(mean, error)}")
            points.append(point)
            lines.append((label, ", ".join(texts)))
        counts = {"cells": found.grid.size, "failed": len(found.errors), "seed": found.seed}
        title = "{cells} cells, seed {seed}, {failed} failed".format(**counts)
        self.finish(counts | {"points": points}, title, lines)


def seed_of(given: dict[str, Any]) -> int:
    """The user's seed, or a fresh one."""
    return Seeded(**take(given, Seeded)).chosen_seed()
