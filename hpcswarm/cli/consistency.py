"""The command that finds a flock's self-consistent order."""

import dataclasses
import logging
from typing import Any

import click

import hpcswarm
from hpcswarm.cli import options, report
from hpcswarm.cli.options import flags_of, switch, take
from hpcswarm.engine.settings import Schedule
from hpcswarm.errors import Stopped
from hpcswarm.flock.parameters import Flock, Iteration


@click.command(
    "self-consistent",
    params=[
        *flags_of(Iteration),
        *flags_of(Flock),
        *flags_of(Schedule, ("steps", "seed", "settle")),
        click.Option(
            ["--out"],
            default="self-consistent",
            metavar="FOLDER",
            help="Where each iteration's run goes.  [default: self-consistent]",
        ),
        options.OVERWRITE,
        switch("--resume", "Go on with the runs in --out, if there are any."),
        *(options.DRY_RUN, options.THREADS, options.CONFIG, options.JSON, options.QUIET),
    ],
)
def command(as_json: bool, quiet: bool, dry_run: bool, **given: Any) -> None:
    """Find the order at which a flock is as ordered as its agents expect.

    The predictor is order, unless topological is given. A dry run allows for all --iterations.
    """
    from hpcswarm.consistency import require_a_target, self_consistent

    flock = Flock(**{"predictor": "order"} | take(given, Flock))
    settings = take(given, Iteration) | take(given, Schedule)
    team = click.get_current_context().obj
    if dry_run:
        require_a_target(flock)
        most, steps = Iteration(**take(settings, Iteration)).iterations, Schedule(**settings).steps
        one = hpcswarm.estimate(flock, steps=steps, comm=team, threads=given["threads"])
        totals = {name: most * getattr(one, name) for name in ("core_seconds", "seconds", "disk")}
        report.estimated(one._replace(**totals), as_json, is_merged=False)
        return
    with report.progress("step", quiet) as progress:
        try:
            found = self_consistent(flock, **settings, **given, comm=team, progress=progress)
        except Stopped:
            logging.getLogger("hpcswarm").warning(
                "That finishes one run. To go on with the iteration, run this again with --resume."
            )
            raise
    if as_json:
        report.print_json(dataclasses.asdict(found) | {"out": given["out"]})
        return
    click.echo("iteration  target   main_fraction  order")
    for k, (target, kept) in enumerate(zip(found.targets, found.main_fractions, strict=True)):
        order = report.with_error(found.orders[k], found.errors[k])
        click.echo(f"{k + 1:9}  {target:.5f}  {kept:13.3f}  {order}")
    verdict = "consistent" if found.converged else "not yet consistent (--resume adds --iterations)"
    click.echo(f"{verdict}; seed {found.seed}; wrote {given['out']}")
