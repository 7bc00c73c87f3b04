"""The commands for setting up and submitting work on a cluster."""

import shlex
import sys
from pathlib import Path
from typing import Any

import click

from hpcswarm.cli import options, report
from hpcswarm.cli.models import first_point, parse_axes, parse_zipped
from hpcswarm.cli.options import flags_of, take
from hpcswarm.engine.settings import Pace, Schedule
from hpcswarm.engine.slurm import Resources, batch_script
from hpcswarm.errors import InputError
from hpcswarm.parallel import launch
from hpcswarm.registry import MODELS, model_class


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
    program = click.get_current_context().find_root().command
    assert isinstance(program, click.Group)
    words = ["hpcswarm", *command] if command[0] in program.commands else list(command)
    for k, word in enumerate(words):
        if Path(word).name == "hpcswarm" and (k == 0 or words[k - 1] == "-m"):
            start = [python, "-m", word] if words[0] == "hpcswarm" else words[: k + 1]
            words = [*start, *_made_restartable(program, words[k + 1 :])]
            break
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
    )
    advice = f"; submit it with: {shlex.join(['sbatch', out or ''])}"
    report.print_or_write(script, out, overwrite, advice)


def _made_restartable(program: click.Group, words: list[str]) -> list[str]:
    """Check one of our commands now and not in the queue, and have restarts resume it."""
    from hpcswarm.engine.starts import load_start
    from hpcswarm.engine.sweeps.grid import Grid
    from hpcswarm.engine.sweeps.survey import survey

    command: click.Command = program
    rest = words
    while isinstance(command, click.Group):
        if not rest or rest[0] not in command.commands:
            raise InputError(f"{shlex.join(words)}: choose from {', '.join(command.commands)}")
        command, rest = command.commands[rest[0]], rest[1:]
    with command.make_context(command.name, rest.copy()) as context:
        given = context.params
        axes = parse_axes(given.get("vary", ()))
    if "resume" not in given:
        return words
    if not given["out"]:
        raise InputError("a job's command needs --out FILE, so that a restart finds its work")
    Pace(**take(given, Pace))
    grid = Grid(axes, parse_zipped(given.get("zipped", ())), given.get("repeats", 1))
    if command.name in MODELS:
        Schedule(**take(given, Schedule))
        kind = model_class(command.name)
        model = first_point(kind, take(given, kind), axes)
        survey(model, grid, load_start(model, given.get("start"), given.get("start_frame")))
    # A requeued job takes --overwrite as --resume, once it has begun its output.
    return words if given["overwrite"] or given["resume"] else [*words, "--resume"]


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
