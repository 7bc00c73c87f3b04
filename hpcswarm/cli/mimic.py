"""The commands that teach a network to mimic the flock, and fly on it."""

from __future__ import annotations

import functools
import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from hpcswarm.cli import models, options, report
from hpcswarm.cli.calculations import Output, Request, calculation
from hpcswarm.cli.options import flags_of
from hpcswarm.engine.files import output_path, replacing
from hpcswarm.errors import import_extra
from hpcswarm.flock import Flock
from hpcswarm.flock import mimic as library
from hpcswarm.flock.mimic.parameters import Gathering, Refining, Testing, Training
from hpcswarm.parameters import Seeded

if TYPE_CHECKING:
    from hpcswarm.engine.estimates import Estimate
    from hpcswarm.flock.mimic.lessons import Trained
    from hpcswarm.flock.mimic.samples import Samples
    from hpcswarm.flock.mimic.trials import Round, Trial
    from hpcswarm.learning import Network
    from hpcswarm.parallel.team import Team
    from hpcswarm.parameters import Progress

_SAMPLES = [click.Argument(["samples"], nargs=-1, required=True), options.FUNCTION]
_OUT = Output("--out", "The file for the network's weights.", "mimic.npz")


@calculation(
    *flags_of(Gathering),
    *flags_of(Seeded),
    *flags_of(Flock),
    click.Option(["--out"], metavar="FOLDER", default="samples", help="[default: samples]"),
    options.OVERWRITE,
)
def gather(request: Request) -> None:
    """Fly runs and label each view with FSM's move. Run again, it adds the runs that are missing.

    With --decide network, the network flies and FSM only labels.
    """
    from hpcswarm.engine.journal import claim
    from hpcswarm.flock.mimic import folders, samples
    from hpcswarm.parallel.team import threads_for

    flock, size, anew = request.settings(Flock), request.settings(Gathering), request["overwrite"]
    folder = output_path(Path(request["out"], folders.LABEL), True).parent
    earlier = None if anew or request["seed"] is not None else folders.Label.found_in(folder)
    label = folders.Label.of(flock, size.steps, earlier.seed if earlier else _seed(request))
    with threads_for(flock.user_code(), request.team, request["threads"]) as team:
        samples.require_gatherable(flock, size.steps, team)
        if request["dry_run"]:
            missing = len(folders.missing_runs(folder, label, size.runs, anew))
            report.estimated(_estimate(flock, missing, size.steps, team), request["as_json"], False)
            return
        with claim(folder / folders.LABEL), report.progress("run", request["quiet"]) as progress:
            for done in folders.fill(folder, label, size.runs, anew, team, replacing):
                if progress:
                    progress(done, size.runs)
    request.files["out"], runs = folder, len(folders.run_files(folder))
    fields = {"runs": runs, "samples": runs * size.steps * flock.agents, "seed": label.seed}
    request.finish(fields, "{samples:,} samples in {runs} runs, seed {seed}".format(**fields))


@calculation(
    *_SAMPLES,
    *flags_of(Training),
    *flags_of(Seeded),
    click.Option(["--start"], metavar="FILE", help="A network to continue from."),
    _OUT,
)
def train(request: Request) -> None:
    """Train on folders of SAMPLES, and report the accuracy on every tenth run, held out."""
    from hpcswarm.learning import Network

    settings, seed, sets = request.settings(Training), _seed(request), _opened(request)
    start = request["start"] and Network.load(request["start"])

    def keep(done: int, network: Network) -> None:
        if not request["dry_run"]:
            _save(network, request, seed=seed, epochs_done=done)

    def work(team: Team, progress: Progress | None) -> Trained:
        return library.train(
            *sets, seed=seed, start=start, after_epoch=keep, progress=progress, **dict(settings)
        )

    fields, lines = _of_training(request.compute(work, "sample"))
    request.finish(fields | {"seed": seed}, f"{settings.epochs} epochs, seed {seed}", lines)


@calculation(
    click.Argument(["network"]),
    *_SAMPLES,
    *flags_of(Refining, [name for name in Refining.model_fields if name != "hidden"]),
    *flags_of(Seeded),
    _OUT,
    dry_run=False,
)
def refine(request: Request) -> None:
    """Train a NETWORK on its own flights and on SAMPLES, until its flocks fly as FSM's do."""
    from hpcswarm.flock.mimic.folders import Label
    from hpcswarm.learning import Network

    import_extra("sklearn", "training a network")
    settings, seed, sets = request.settings(Refining), _seed(request), _opened(request)
    if sets[0].flock.predictor == "network":
        Label.read(Path(request["samples"][0]).expanduser()).require_same_network()

    def keep(done: int, latest: Round) -> None:
        _save(latest.trained.network, request, seed=seed, rounds_done=done)
        if not request["quiet"]:
            click.echo(f"round {done}: {_verdict(latest.trial)}", err=True)

    start, asked = Network.load(request["network"]), dict(settings, threads=request["threads"])
    rounds = request.compute(
        lambda team, _: library.refine(
            start, *sets, seed=seed, after_round=keep, comm=team, **asked
        )
    )
    (fields, lines), (more, table) = _of_training(rounds[-1].trained), _of_trial(rounds[-1].trial)
    title = f"after round {len(rounds)}, seed {seed}: {_verdict(rounds[-1].trial)}"
    request.finish(fields | more | {"rounds": len(rounds), "seed": seed}, title, lines + table)


@calculation(
    *flags_of(Testing),
    *flags_of(Seeded),
    *flags_of(Flock, [name for name in Flock.model_fields if name != "decide"]),
)
def compare(request: Request) -> None:
    """Fly flocks on a --network, by default the shipped one, beside flocks that fly by FSM."""
    flock, seed = request.settings(Flock, decide="network"), _seed(request)
    asked = dict(request.settings(Testing), threads=request["threads"])
    trial = request.compute(lambda team, _: library.compare(flock, seed=seed, comm=team, **asked))
    fields, lines = _of_trial(trial)
    request.finish(fields | {"seed": seed}, f"seeds from {seed} on: {_verdict(trial)}", lines)


def _fly_command() -> click.Command:
    command = models.run_command("flock")
    assert command.callback
    return click.Command(
        "fly",
        params=[flag for flag in command.params if flag.name != "decide"],
        callback=functools.partial(command.callback, decide="network"),
        help="Fly a flock on a --network alone: short for `hpcswarm flock --decide network`.",
    )


mimic = click.Group(
    "mimic",
    [gather, train, refine, compare, _fly_command()],
    help="Teach a network the flock's moves from views alone, and fly on it.",
)


def _seed(request: Request) -> int:
    return request.settings(Seeded).chosen_seed()


def _opened(request: Request) -> list[Samples]:
    return [library.open_samples(folder, request["function"]) for folder in request["samples"]]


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


def _save(network: Network, request: Request, **numbers: int) -> None:
    from hpcswarm.engine.provenance import Job

    notes = {name: str(number) for name, number in numbers.items()}
    with replacing(request.files["out"]) as draft:
        network.save(draft, job=Job.current(request.team).model_dump_json(), **notes)


def _of_training(trained: Trained) -> tuple[dict[str, Any], list[tuple[str, str]]]:
    from hpcswarm.analysis.averages import as_numbers

    parts = trained.held_out._asdict()
    held_out = parts.pop("samples")
    lines = [("samples", f"{trained.samples:,}, and {held_out:,} held out for these:")]
    lines += [(name, report.with_error(*part)) for name, part in parts.items()]
    return as_numbers(parts) | {"samples": trained.samples, "held_out": held_out}, lines


def _of_trial(trial: Trial) -> tuple[dict[str, Any], list[tuple[str, str]]]:
    from hpcswarm.analysis.averages import as_numbers

    sides = {"network": trial.network, "fsm": trial.fsm}
    lines = [("", f"{'network':<24} FSM")]
    for name in trial.network._fields:
        own, fsm = (report.with_error(*side.means()[name]) for side in sides.values())
        lines.append((name, f"{own:<24} {fsm}"))
    fields = {n: as_numbers(side.means()) | {"whole": side.whole} for n, side in sides.items()}
    return fields | {"failures": trial.failures}, lines


def _verdict(trial: Trial) -> str:
    count = f"{trial.network.whole} of {len(trial.network.kept)} flocks kept 90% of their agents"
    verdict = f"fails in {', '.join(trial.failures)}" if trial.failures else "passes"
    return f"{count}, against {trial.fsm.whole} by FSM; the network {verdict}"
