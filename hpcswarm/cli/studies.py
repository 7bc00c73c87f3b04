"""The command that redoes published results."""

from typing import Any

import click

from hpcswarm.cli import options, report
from hpcswarm.cli.options import flags_of
from hpcswarm.engine.settings import Pace


@click.command(
    params=[
        click.Argument(["study"], required=False),
        options.switch(
            "--full",
            "Use the full size, which may take hours, and not one that takes at most minutes.",
        ),
        click.Option(
            ["--repeats"], type=int, metavar="N", help="Runs per point, where it repeats runs."
        ),
        click.Option(["--seed"], type=int, metavar="N", help="[default: 1]"),
        click.Option(["--out"], metavar="FOLDER", help="By default it is named after the study."),
        options.OVERWRITE,
        *flags_of(Pace),
        *(options.THREADS, options.CONFIG, options.JSON, options.QUIET),
    ]
)
def reproduce(study: str | None, as_json: bool, quiet: bool, **given: Any) -> None:
    """Redo a published result, or list the studies. Run again, a stopped study goes on."""
    from hpcswarm.studies import catalogue

    if study is None and as_json:
        report.print_json(catalogue.titles())
    elif study is None:
        for name, title in catalogue.titles().items():
            click.echo(f"{name:<26} {title}")
    else:
        from hpcswarm.studies import runner

        arguments = {name: value for name, value in given.items() if value is not None}
        with report.progress("cell", quiet) as progress:
            team = click.get_current_context().obj
            record = runner.reproduce(study, **arguments, comm=team, progress=progress)
        folder = runner.folder_of(study, given["full"], given["out"])
        if as_json:
            report.print_json({"out": folder} | record.model_dump())
            return
        for row in record.findings:
            against = f", against {row.agrees_if}" * bool(row.agrees_if)
            reason = f" ({row.reason})" * bool(row.reason)
            click.echo(f"{row.verdict:<16}{row.claim}: {row.ours}{against}{reason}")
        click.echo(f"wrote {folder}, with {', '.join(record.figures)}")
