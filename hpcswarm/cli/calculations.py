"""How a command without steps is declared, does its work, writes files and prints."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from hpcswarm.cli import options, report
from hpcswarm.engine.files import output_path
from hpcswarm.errors import InputError
from hpcswarm.parameters import Parameters, Seeded

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from hpcswarm.parallel.team import Team
    from hpcswarm.parameters import Progress

Outcome = TypeVar("Outcome")
Kind = TypeVar("Kind", bound=Parameters)


class Output(click.Option):
    """A flag that names a file to write."""

    def __init__(self, name: str, text: str, default: str | None = None) -> None:
        super().__init__([name], metavar="FILE", help=text, default=default, show_default=True)


PICTURE = Output("--picture", "Also draw the result: PNG, PDF or SVG.")
TABLE = Output("--out", "Also write every value as a CSV table.")


def calculation(
    *flags: click.Parameter, dry_run: bool = True
) -> Callable[[Callable[[Request], None]], click.Command]:
    """Make a command of a function, with these flags and those that all such commands have."""
    common = [
        *[options.OVERWRITE] * any(isinstance(flag, Output) for flag in flags),
        *[options.DRY_RUN] * dry_run,
        *(options.THREADS, options.CONFIG, options.JSON, options.QUIET),
    ]

    def declare(function: Callable[[Request], None]) -> click.Command:
        callback = functools.wraps(function)(lambda **given: function(Request(given)))
        return click.command(params=[*flags, *common])(callback)

    return declare


class Request:
    """What a user has asked of a command. Making it refuses files that could not be written."""

    def __init__(self, given: dict[str, Any]) -> None:
        self.given, self._context = given, click.get_current_context()
        names = [str(f.name) for f in self._context.command.params if isinstance(f, Output)]
        self.files = {name: self._target(name) for name in names if given[name] is not None}
        if len({path.resolve() for path in self.files.values()}) < len(self.files):
            raise InputError(f"--{' and --'.join(self.files)}: give each a name of its own")

    def _target(self, name: str) -> Path:
        check: Callable[[str, bool], Path] = output_path
        if name == "picture":
            from hpcswarm.view.figures import picture_path as check
        elif name == "movie":
            from hpcswarm.view.movies import movie_path as check
        return check(self.given[name], self.given["overwrite"])

    def __getitem__(self, name: str) -> Any:
        return self.given[name]

    def settings(self, kind: type[Kind], **fixed: Any) -> Kind:
        """The flags of a class, validated. If it has a seed and none was given, one is drawn."""
        found = kind(**options.take(self.given, kind) | fixed)
        return found.replace(seed=found.chosen_seed()) if isinstance(found, Seeded) else found

    @functools.cached_property
    def team(self) -> Team:
        """The ranks and threads to work with, until the command ends."""
        from hpcswarm.parallel.team import team_of

        return self._context.with_resource(team_of(self._context.obj, self["threads"]))

    def compute(self, work: Callable[[Team, Progress | None], Outcome], unit: str = "") -> Outcome:
        """Do the work, and show its progress. A dry run prints its cost and ends the command."""
        with report.progress(unit, self["quiet"]) as progress:
            if not self.given.get("dry_run"):
                return work(self.team, progress)
            from hpcswarm.engine.sweeps.methods import estimate_work

            estimate = estimate_work(work, self.team)
        report.estimated(estimate, self["as_json"], is_merged=False)
        raise click.exceptions.Exit

    def draw(self, paint: Callable[[Figure], object], *inches: float) -> None:
        """Save the picture, if one is wanted."""
        if "picture" in self.files:
            from hpcswarm.view.figures import blank_figure, save

            paint(figure := blank_figure(*inches))
            save(figure, self.files["picture"])

    def tabulate(self, header: Iterable[str], *columns: Iterable[Any], flag: str = "out") -> None:
        """Save a table, if it is wanted."""
        if flag in self.files:
            from hpcswarm.engine.export import write_csv

            write_csv(itertools.chain([header], zip(*columns, strict=True)), self.files[flag])

    def finish(self, fields: dict[str, Any], title: str, lines: report.Lines = ()) -> None:
        """Print the fields as JSON, or else the title and the lines."""
        report.print_results(fields, title, lines, self.files, self["as_json"])
