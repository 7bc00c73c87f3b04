"""The commands that teach a network to mimic the flock, and fly on it."""

from __future__ import annotations

import functools
import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hpcswarm.cli import models, options, report
from hpcswarm.cli.options import flags_of, switch, take
from hpcswarm.engine.files import output_path, replacing, shown
from hpcswarm.engine.settings import Schedule
from hpcswarm.errors import import_extra
from hpcswarm.flock import Flock
from hpcswarm.flock import mimic as library
from hpcswarm.flock.mimic.parameters import Gathering, Refining, Testing, Training

if TYPE_CHECKING:
    from hpcswarm.engine.estimates import Estimate
    from hpcswarm.flock.mimic.lessons import Trained
    from hpcswarm.flock.mimic.samples import Samples
    from hpcswarm.flock.mimic.trials import Round, Trial
    from hpcswarm.learning import Network
    from hpcswarm.parallel.team import Team

_SEED = flags_of(Schedule, ["seed"])
_COMMON = [options.THREADS, options.CONFIG, options.JSON, options.QUIET]
_SAMPLES = [
    click.Argument(["samples"], nargs=-1, required=True),
    click.Option(
        ["--function"],
        multiple=True,
        metavar="FILE.py:NAME",
        help="A function of yours that the samples' flock calls, named again.",
    ),
]
_OUT = click.Option(["--out"], metavar="FILE", default="mimic.npz", help="[default: mimic.npz]")


@click.group()
def mimic() -> None:
    """Teach a network the flock's moves from views alone, and fly on it."""


@mimic.command(
    params=[
        *flags_of(Gathering),
        *_SEED,
        click.Option(["--out"], metavar="FOLDER", default="samples", help="[default: samples]"),
        options.OVERWRITE,
        switch("--dry-run", "Only estimate the time, memory and disk of the missing runs."),
        *flags_of(Flock),
        *_COMMON,
    ]
)
def gather(out: str, overwrite: bool, as_json: bool, quiet: bool, **given: Any) -> None:
    """Fly runs and label each view with FSM's move. Run again, it adds the runs that are missing.

    With --decide network, the network flies and FSM only labels.
    """
    from hpcswarm.engine.journal import claim
    from hpcswarm.flock.mimic import folders, samples

    flock, size = Flock(**take(given, Flock)), Gathering(**take(given, Gathering))
    folder = output_path(Path(out, folders.LABEL), True).parent
    earlier = None if overwrite or given["seed"] is not None else folders.Label.found_in(folder)
    label = folders.Label.of(flock, size.steps, earlier.seed if earlier else _seed(given))
    team = _team(given, flock)
    samples.require_gatherable(flock, size.steps, team)
    if given["dry_run"]:
        missing = len(folders.missing_runs(folder, label, size.runs, overwrite))
        report.estimated(_estimate(flock, missing, size.steps, team), as_json, is_merged=False)
        return
    with claim(folder / folders.LABEL), report.progress("run", quiet) as progress:
        filling = folders.fill(folder, label, size.runs, overwrite, team, replacing)
        for done in filling:
            if progress:
                progress(done, size.runs)
    seed = label.seed
    total = len(folders.run_files(folder))
    count = total * size.steps * flock.agents
    text = f"{count:,} samples in {total} runs, seed {seed}\nwrote {shown(folder)}"
    _print({"runs": total, "samples": count, "seed": seed, "out": shown(folder)}, text, as_json)


@mimic.command(
    params=[
        *_SAMPLES,
        *flags_of(Training),
        click.Option(["--start"], metavar="FILE", help="A network to continue from."),
        *(*_SEED, _OUT, options.OVERWRITE, *_COMMON[1:]),
    ]
)
def train(samples: tuple[str, ...], as_json: bool, quiet: bool, **given: Any) -> None:
    """Train on folders of SAMPLES, and report the accuracy on every tenth run, held out."""
    from hpcswarm.learning import Network

    settings, seed = Training(**take(given, Training)), _seed(given)
    target, sets = output_path(given["out"], given["overwrite"]), _opened(samples, given)
    start, team = given["start"] and Network.load(given["start"]), _team(given)
    with report.progress("epoch", quiet) as progress:

        def keep(done: int, network: Network) -> None:
            _save(network, target, team, seed=seed, epochs_done=done)
            if progress:
                progress(done, settings.epochs)

        trained = library.train(
            *sets, seed=seed, start=start, after_epoch=keep, **settings.model_dump()
        )
    fields, text = _of_training(trained)
    text += f"\nwrote {shown(target)}, seed {seed}"
    _print(fields | {"seed": seed, "out": shown(target)}, text, as_json)


@mimic.command(
    params=[
        click.Argument(["network"]),
        *_SAMPLES,
        *flags_of(Refining, [name for name in Refining.model_fields if name != "hidden"]),
        *(*_SEED, _OUT, options.OVERWRITE, *_COMMON),
    ]
)
def refine(
    network: str, samples: tuple[str, ...], as_json: bool, quiet: bool, **given: Any
) -> None:
    """Train a NETWORK on its own flights and on SAMPLES, until its flocks fly as FSM's do."""
    from hpcswarm.flock.mimic.folders import Label
    from hpcswarm.learning import Network

    import_extra("sklearn", "training a network")
    settings, seed, team = Refining(**take(given, Refining)), _seed(given), _team(given)
    target, sets = output_path(given["out"], given["overwrite"]), _opened(samples, given)
    if sets[0].flock.predictor == "network":
        Label.read(Path(samples[0]).expanduser()).require_same_network()

    def keep(done: int, latest: Round) -> None:
        _save(latest.trained.network, target, team, seed=seed, rounds_done=done)
        if not quiet:
            click.echo(f"round {done}: {_verdict(latest.trial)}", err=True)

    start, asked = Network.load(network), dict(settings, threads=given["threads"])
    rounds = library.refine(start, *sets, seed=seed, after_round=keep, comm=team, **asked)
    fields, text = _of_training(rounds[-1].trained)
    more, table = _of_trial(rounds[-1].trial)
    text += f"\n{table}\nwrote {shown(target)} after round {len(rounds)}, seed {seed}"
    _print(
        fields | more | {"rounds": len(rounds), "seed": seed, "out": shown(target)}, text, as_json
    )


@mimic.command(
    params=[
        *flags_of(Testing),
        *_SEED,
        *flags_of(Flock, [name for name in Flock.model_fields if name != "decide"]),
        *_COMMON[:-1],
    ]
)
def compare(as_json: bool, **given: Any) -> None:
    """Fly flocks on a --network, by default the shipped one, beside flocks that fly by FSM."""
    flock, test = Flock(**take(given, Flock), decide="network"), take(given, Testing)
    seed = _seed(given)
    trial = library.compare(flock, seed=seed, comm=_team(given), threads=given["threads"], **test)
    fields, text = _of_trial(trial)
    _print(fields | {"seed": seed}, f"{text}\nseeds from {seed} on", as_json)


def _fly_command() -> click.Command:
    command = models.run_command("flock")
    assert command.callback
    return click.Command(
        "fly",
        params=[flag for flag in command.params if flag.name != "decide"],
        callback=functools.partial(command.callback, decide="network"),
        help="Fly a flock on a --network alone: short for `hpcswarm flock --decide network`.",
    )


mimic.add_command(_fly_command())


def _seed(given: dict[str, Any]) -> int:
    return Schedule.of(seed=given["seed"]).completed().seed or 0


def _team(given: dict[str, Any], *flocks: Flock) -> Team:
    from hpcswarm.flock.mimic.samples import team_for

    context = click.get_current_context()
    return context.with_resource(team_for(flocks, context.obj, given.get("threads")))


def _opened(folders: tuple[str, ...], given: dict[str, Any]) -> list[Samples]:
    return [library.open_samples(folder, given["function"]) for folder in folders]


def _estimate(flock: Flock, runs: int, steps: int, team: Team) -> Estimate:
    """Labelling a run takes about as long as a sweep's cell that flies it by FSM."""
    from hpcswarm.engine.estimates import Estimate, estimate
    from hpcswarm.flock.mimic import samples

    if not runs:
        return Estimate(0, 0, sum(team.threads), 0, 0)
    teacher, threads = samples.teacher_of(flock), team.threads[0]
    one = estimate(teacher, {}, steps=steps, comm=team, threads=threads)
    return one._replace(
        core_seconds=runs * one.core_seconds,
        seconds=math.ceil(runs / one.cores) * one.core_seconds,
        memory=samples.require_gatherable(flock, steps, team),
        disk=runs * samples.run_bytes(flock, steps),
    )


def _save(network: Network, target: Path, team: Team, **numbers: int) -> None:
    from hpcswarm.engine.provenance import Job

    notes = {name: str(number) for name, number in numbers.items()}
    with replacing(target) as draft:
        network.save(draft, job=Job.current(team).model_dump_json(), **notes)


def _of_training(trained: Trained) -> tuple[dict[str, Any], str]:
    from hpcswarm.analysis.averages import as_numbers

    parts = trained.held_out._asdict()
    held_out = parts.pop("samples")
    lines = [f"trained on {trained.samples:,} samples; on {held_out:,} that were held out:"]
    lines += [f"  {name:<14} {report.with_error(*part)}" for name, part in parts.items()]
    return as_numbers(parts) | {"samples": trained.samples, "held_out": held_out}, "\n".join(lines)


def _of_trial(trial: Trial) -> tuple[dict[str, Any], str]:
    from hpcswarm.analysis.averages import as_numbers

    sides = {"network": trial.network, "fsm": trial.fsm}
    lines = [f"  {'':<14} {'network':<24} FSM"]
    for name in trial.network._fields:
        own, fsm = (report.with_error(*side.means()[name]) for side in sides.values())
        lines.append(f"  {name:<14} {own:<24} {fsm}")
    fields = {n: as_numbers(side.means()) | {"whole": side.whole} for n, side in sides.items()}
    return fields | {"failures": trial.failures}, "\n".join([*lines, _verdict(trial)])


def _verdict(trial: Trial) -> str:
    count = f"{trial.network.whole} of {len(trial.network.kept)} flocks kept 90% of their agents"
    verdict = f"fails in {', '.join(trial.failures)}" if trial.failures else "passes"
    return f"{count}, against {trial.fsm.whole} by FSM; the network {verdict}"


def _print(fields: dict[str, Any], text: str, as_json: bool) -> None:
    if as_json:
        report.print_json(fields)
    else:
        click.echo(text)
