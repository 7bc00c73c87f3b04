"""The commands that take a run's or a sweep's file."""

from typing import Any

import click

import hpcswarm
from hpcswarm.cli import options, report
from hpcswarm.cli.options import flags_of
from hpcswarm.engine.settings import Pace, Schedule
from hpcswarm.engine.words import counted
from hpcswarm.errors import InputError
from hpcswarm.registry import METHODS

_FILE = click.Argument(["file"])


@click.command(
    params=[
        _FILE,
        click.Option(["--steps"], metavar="TOTAL", help="A new total for a run."),
        options.FUNCTION,
        *flags_of(Pace),
        *(options.RANKS_PER_CELL, options.OBSERVE, options.PICTURE),
        options.switch("--overwrite", "Replace the picture."),
        *(options.THREADS, options.CONFIG, options.JSON, options.QUIET),
    ]
)
def resume(
    file: str, picture: str | None, overwrite: bool, as_json: bool, quiet: bool, **given: Any
) -> int:
    """Continue a run or sweep, or extend a finished run."""
    from hpcswarm.engine.output import Output

    is_run = Output(file).existing().kind == "run"
    if picture and not is_run:
        raise InputError(f"--picture draws runs, and {file} is a sweep")
    target = report.check_picture(picture, {"out": file, "overwrite": overwrite})
    arguments = {name: value for name, value in given.items() if value is not None}
    if "steps" in arguments:
        arguments["steps"] = Schedule(steps=arguments["steps"]).steps
    with report.progress("step" if is_run else "cell", quiet) as progress:
        team = click.get_current_context().obj
        result = hpcswarm.resume(file, **arguments, comm=team, progress=progress)
    return report.finished(result, target, as_json)


@click.command(params=[_FILE, options.JSON])
def info(file: str, as_json: bool) -> None:
    """Show a file's parameters and progress, also while it is being written."""
    facts = hpcswarm.info(file)
    if as_json:
        report.print_json(facts)
        return
    unit = "steps" if facts["kind"] == "run" else "cells"
    failed = f", {facts['failed']} failed" if facts.get("failed") else ""
    click.echo(
        f"{facts['file']}: {facts['kind']} of {facts['model']}, {facts['status']}, "
        f"{facts['done']} of {facts['total']} {unit} saved{failed}"
    )
    sweep = facts["sweep"] or {}
    varied = {f"vary {name}": values for name, values in sweep.pop("vary", {}).items()}
    has_steps = facts["parameters"] and facts["model"] not in METHODS
    schedule = facts["schedule"] if has_steps else {"seed": facts["schedule"]["seed"]}
    for name, value in (varied | sweep | facts["parameters"] | schedule).items():
        if isinstance(value, list) and len(value) > 8:
            value = [*value[:3], "...", value[-1]]
        if value not in (None, []):
            click.echo(
                f"  {name:<16} {', '.join(map(str, value)) if isinstance(value, list) else value}"
            )
    for job in facts["jobs"]:
        name = f"job {job['job_id']}" if job["job_id"] else "begun"
        size = f"{counted(job['ranks'], 'rank')} x {counted(job['threads'], 'thread')}"
        click.echo(f"{name} at {job['started']}: {size}, hpcswarm {job['versions']['hpcswarm']}")
