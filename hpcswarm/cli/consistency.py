"""The command that finds a flock's self-consistent order."""

import dataclasses
import logging
from typing import Any

import click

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
        *(options.THREADS, options.CONFIG, options.JSON, options.QUIET),
    ],
)
def command(as_json: bool, quiet: bool, **given: Any) -> None:
    """Find the order at which a flock is as ordered as its agents expect.

    The predictor is order, unless topological is given.
    """
    from hpcswarm.consistency import self_consistent

    flock = Flock(**{"predictor": "order"} | take(given, Flock))
    settings = take(given, Iteration) | take(given, Schedule)
    with report.progress("step", quiet) as progress:
        team = click.get_current_context().obj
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
