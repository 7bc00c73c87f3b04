"""The commands for setting up and submitting work on a cluster."""

import shlex
import sys
from pathlib import Path
from typing import Any

import click

from hpcswarm.cli import options, report
from hpcswarm.cli.models import first_point, parse_axes
from hpcswarm.cli.options import flags_of, take
from hpcswarm.engine.files import output_path, replacing
from hpcswarm.engine.settings import Pace, Schedule
from hpcswarm.engine.slurm import Resources, batch_script
from hpcswarm.errors import InputError
from hpcswarm.parallel import launch
from hpcswarm.registry import model_class


@click.command(
    context_settings={"allow_interspersed_args": False},
    params=[
        *flags_of(Resources),
        click.Option(["--launcher"], metavar="TEXT", help="Starts the ranks; by default srun."),
        click.Option(["--python"], metavar="PATH", help="The interpreter; by default this one."),
        click.Option(["--sbatch"], multiple=True, metavar="OPTION", help="Another #SBATCH line."),
        click.Option(["--setup"], multiple=True, metavar="LINE", help="Shell code to run first."),
        click.Option(["--out"], metavar="FILE", help="The script; by default it is printed."),
        options.OVERWRITE,
        click.Argument(["command"], nargs=-1, required=True),
    ],
)
def job(command: tuple[str, ...], out: str | None, overwrite: bool, **given: Any) -> None:
    """Write a SLURM script that checkpoints, requeues itself and resumes.

    After -- comes a command of hpcswarm, or a program of yours that continues its work when it
    is run again and exits with status 75 when it has more to do.
    """
    resources, python = Resources(**take(given, Resources)), given["python"] or sys.executable
    words, modes = list(command), None
    for prefix in (["hpcswarm"], ["python", "-m", "hpcswarm"], ["python3", "-m", "hpcswarm"]):
        if [Path(words[0]).name, *words[1 : len(prefix)]] == prefix and words[len(prefix) :]:
            words = words[len(prefix) :]
    program = click.get_current_context().find_root().command
    assert isinstance(program, click.Group)
    if words[0] in program.commands or len(words) < len(command):
        words, modes = _made_restartable(program, words)
        words = [python, "-m", "hpcswarm", *words]
    try:
        launcher = shlex.split(given["launcher"] or "")
    except ValueError as error:
        raise InputError(f"--launcher {given['launcher']}: {error}") from None
    script = batch_script(
        resources,
        words,
        python=python,
        launcher=launcher,
        directives=given["sbatch"],
        setup=given["setup"],
        first_and_later=modes,
    )
    if out is None:
        click.echo(script, nl=False)
        return
    with replacing(output_path(out, overwrite)) as draft:
        draft.write_text(script, encoding="utf-8")
    click.echo(f"wrote {out}; submit it with: {shlex.join(['sbatch', out])}")


def _made_restartable(
    program: click.Group, words: list[str]
) -> tuple[list[str], tuple[str, str] | None]:
    """Check one of our commands now and not in the queue, and have restarts resume it."""
    command: click.Command = program
    rest = words
    while isinstance(command, click.Group):
        if not rest or rest[0] not in command.commands:
            raise InputError(f"{shlex.join(words)}: choose from {', '.join(command.commands)}")
        command, rest = command.commands[rest[0]], rest[1:]
    given = command.make_context(command.name, rest.copy()).params
    if "resume" not in given:
        return words, None
    if not given["out"]:
        raise InputError("a job's command needs --out FILE, so that a restart finds its work")
    Schedule(**take(given, Schedule))
    Pace(**take(given, Pace))
    kind = model_class(str(command.name))
    first_point(kind, take(given, kind), parse_axes(given.get("vary", ())))
    if given["overwrite"] and "--overwrite" not in words:
        raise InputError("overwrite in a job's config would discard its work at each restart")
    kept = [word for word in words if word not in ("--overwrite", "--resume")]
    return (
        (kept, ("--overwrite", "--resume")) if given["overwrite"] else ([*kept, "--resume"], None)
    )


@click.command(
    params=[
        options.THREADS,
        options.JSON,
        options.switch("--srun-plugin", "Only print the value of srun's --mpi for this library."),
    ]
)
def doctor(threads: int | None, as_json: bool, srun_plugin: bool) -> None:
    """Check MPI, the launcher, the cores and the kernel cache."""
    if srun_plugin:
        click.echo(launch.srun_plugin())
        return
    from hpcswarm.engine.doctor import examine

    findings = examine(click.get_current_context().obj, threads)
    if as_json:
        report.print_json({"findings": [finding._asdict() for finding in findings]})
        return
    for topic, found, remedy in findings:
        click.echo(f"{topic:<13} {found}" + (f"\n{'':<13} problem: {remedy}" if remedy else ""))
