"""The commands for Swarm Chemistry's recipes, and for the clusters in a frame."""

import os
from pathlib import Path
from typing import Any

import click

import hpcswarm
from hpcswarm.cli import options, report
from hpcswarm.errors import InputError
from hpcswarm.particles import chemistry
from hpcswarm.particles.chemistry import RECIPES, Chemistry


@click.command(
    params=[
        *options.flags_of(Chemistry, ("recipe", "side")),
        click.Option(
            ["--out"], metavar="FILE", help="The file to write; by default it is printed."
        ),
        options.OVERWRITE,
    ]
)
def recipe(out: str | None, overwrite: bool, **given: Any) -> None:
    """Write out a Swarm Chemistry recipe, or list the named ones.

    RECIPE is a name, a text, a text file, or a run's file.
    """
    values = options.take(given, Chemistry)
    if not (values or out):
        for name, named in RECIPES.items():
            counts = " + ".join(str(kind.count) for kind in named.species)
            click.echo(f"{name:<19} {counts:<15} side {named.start_side:g}")
        return
    if stored := _parameters_in(values.get("recipe", "")):
        del values["recipe"]
    report.print_or_write(str(Chemistry(**stored | values).as_recipe()), out, overwrite)


def _parameters_in(source: str) -> dict[str, Any]:
    """Those of the run or sweep that `source` names, if it does."""
    from hpcswarm.engine.hdf import is_hdf5

    if not (os.path.isfile(source) and is_hdf5(Path(source))):
        return {}
    facts = hpcswarm.info(source)
    if facts["model"] != Chemistry.name or "recipe" not in facts["parameters"]:
        raise InputError(f"{source} was not made from one recipe: give a run of chemistry")
    return dict(facts["parameters"])


@click.command(
    params=[
        click.Argument(["file"]),
        click.Option(["--frame"], type=int, metavar="N", help="Its step; by default the last."),
        click.Option(["--count"], type=int, metavar="N", help="Clusters; by default estimated."),
        click.Option(["--picture"], metavar="FILE", help="Also draw the histogram and clusters."),
        *(options.OVERWRITE, options.CONFIG, options.JSON),
    ]
)
def clusters(
    file: str,
    frame: int | None,
    count: int | None,
    picture: str | None,
    overwrite: bool,
    as_json: bool,
) -> None:
    """Count a frame's clusters from its pair distances, and find them by k-means."""
    import numpy as np

    target = report.check_picture(picture, {"out": file, "overwrite": overwrite})
    found = hpcswarm.open_tracks(file).frame(frame)
    histogram = chemistry.pair_histogram(found.positions)
    labels = chemistry.clusters(found.positions, histogram.clusters if count is None else count)
    members = np.zeros((labels.max() + 1, found.species.max() + 1), np.int64)
    np.add.at(members, (labels, found.species), 1)
    occupancy = chemistry.occupancy(found.positions)._asdict()
    minima = histogram.distance[histogram.minima]
    if target:
        from hpcswarm.view import clustered, figures

        figure = figures.blank_figure(9, 4)
        clustered.draw_clusters(figure, found.positions, histogram, labels)
        figures.save(figure, target)
    if as_json:
        counts = {"frame": found.number, "clusters": len(members), "members": members}
        curve = {"distance": histogram.distance, "pairs": histogram.pairs, "minima": minima}
        report.print_json(counts | occupancy | curve | {"picture": target})
        return
    click.echo(f"frame {found.number}: {len(minima)} minima, {len(members)} clusters")
    for name, value in occupancy.items():
        click.echo(f"  {name:<14} {value:.4g}")
    for number, row in enumerate(members, 1):
        click.echo(f"  {f'cluster {number}':<14} {' + '.join(map(str, row))}")
    if target:
        click.echo(f"wrote {target}")
