"""The commands that measure, show and export any swarm, simulated or filmed."""

import math
from pathlib import Path
from typing import Any

import click

import hpcswarm
from hpcswarm.analysis.units import Sampling, Units
from hpcswarm.cli import options, report
from hpcswarm.cli.models import parse_axes
from hpcswarm.cli.options import flags_of, take
from hpcswarm.errors import InputError
from hpcswarm.view.settings import Filming, Thinning


def _common(out: str, *more: click.Parameter) -> list[click.Parameter]:
    target = click.Option(["--out"], metavar="FILE", help=out)
    return [
        click.Argument(["file"]),
        *more,
        *flags_of(Units),
        target,
        options.OVERWRITE,
        options.CONFIG,
    ]


def _names(name: str, text: str) -> click.Option:
    def split(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> list[str]:
        return [word.strip().replace("-", "_") for words in given for word in words.split(",")]

    return click.Option([name], multiple=True, callback=split, metavar="NAME,NAME", help=text)


def _target(file: str, out: str | None, ending: str) -> Path:
    if not Path(file).name:
        raise InputError(f"{file!r}: give the name of a file")
    target = Path(out) if out else Path(file).with_suffix(ending)
    if target.resolve() == Path(file).resolve():
        raise InputError(f"{target} is the file to be read: give another --out")
    return target


def _source(file: str, given: dict[str, Any]) -> Any:
    """The file, or its tracks if the user has said more about them."""
    units = take(given, Units)
    return hpcswarm.open_tracks(file, **units) if units else file


@click.command(
    params=_common(
        "Also write each frame's values, as CSV.",
        _names("--only", "The measures to take; by default all."),
        *flags_of(Sampling),
        click.Option(["--picture"], metavar="FILE", help="Also draw the correlation function."),
        *(options.THREADS, options.JSON, options.QUIET),
    )
)
def measure(
    file: str, only: list[str], out: str | None, picture: str | None, overwrite: bool, **given: Any
) -> None:
    """Measure a run, or tracks in a table or .npy file."""
    from hpcswarm.analysis.summary import MEASURES
    from hpcswarm.engine.export import write_csv
    from hpcswarm.engine.files import output_path

    table = output_path(_target(file, out, ".csv"), overwrite) if out else None
    target = report.check_picture(picture, {"out": file, "overwrite": overwrite})
    if table and table.suffix.lower() != ".csv":
        raise InputError(f"--out {out}: end the name in .csv")
    names = [*(only or MEASURES), *["correlation_length"] * bool(target)]
    arguments = take(given, Sampling) | take(given, Units) | {"threads": given["threads"]}
    with report.progress("frame", given["quiet"]) as progress:
        team = click.get_current_context().obj
        found = hpcswarm.measure(file, only=names, **arguments, comm=team, progress=progress)
    if table:
        columns = (column.tolist() for column in (found.numbers, *found.series.values()))
        write_csv([["frame", *found.series], *zip(*columns, strict=True)], table)
    if target and found.correlation:
        from hpcswarm.view import figures, plots

        figure = figures.blank_figure()
        plots.draw_correlation(found.correlation, figure.add_subplot())
        figures.save(figure, target)
    _print_measurements(found, given["as_json"])


def _print_measurements(found: "hpcswarm.Measurements", as_json: bool) -> None:
    counts = {"frames": len(found.numbers), "agents": found.agents, "missing": found.missing}
    if as_json:
        from hpcswarm.analysis.averages import as_numbers

        curve = found.correlation and {
            name: getattr(found.correlation, name).tolist()
            for name in ("distances", "values", "errors")
        }
        more = {"link": found.link, "group_sizes": found.group_sizes, "correlation": curve}
        report.print_json(as_numbers(found.summary) | counts | more)
        return
    click.echo(
        f"{counts['frames']} frames from {found.numbers[0]} to {found.numbers[-1]}, "
        f"{found.agents} agents in {found.dimensions}D, linked within {found.link:.3g}, "
        f"{found.missing} positions missing"
    )
    for name, (mean, error) in found.summary.items():
        needs_radius = name in ("opacity", "collisions") and found.radius is None
        text = "needs --radius" if needs_radius else report.with_error(mean, error)
        defined = sum(not math.isnan(value) for value in found.series.get(name, ()))
        if 0 < defined < counts["frames"]:
            text += f", defined in {defined} of the frames"
        click.echo(f"  {name:<19} {text}")


@click.command(
    params=_common(
        "PNG, PDF or SVG; by default FILE.png.",
        _names("--show", "The measures or results to draw."),
        click.Option(["--at"], multiple=True, metavar="NAME=VALUE", help="Hold a sweep's axis."),
        click.Option(["--frame"], type=int, metavar="N", help="A swarm's step or frame to draw."),
        click.Option(["--colour"], metavar="heading|group|species"),
    )
)
def plot(file: str, out: str | None, at: tuple[str, ...], **given: Any) -> None:
    """Draw a swarm beside its measures, or a sweep's results."""
    from hpcswarm.engine.sweeps.grid import checked_values

    held = {name: checked_values(name, text)[0] for name, text in parse_axes(at).items()}
    source, target = _source(file, given), _target(file, out, ".png")
    hpcswarm.plot(source, target, at=held, **given)
    click.echo(f"wrote {target}")


@click.command(
    params=_common("MP4 or GIF; by default FILE.mp4.", *flags_of(Filming), options.QUIET)
)
def movie(file: str, out: str | None, overwrite: bool, quiet: bool, **given: Any) -> None:
    """Film a swarm, with a camera that follows it."""
    source, target = _source(file, given), _target(file, out, ".mp4")
    with report.progress("frame", quiet) as progress:
        hpcswarm.movie(
            source, target, **take(given, Filming), overwrite=overwrite, progress=progress
        )
    click.echo(f"wrote {target}")


@click.command(
    params=_common("By default FILE.html.", *flags_of(Thinning), options.THREADS, options.QUIET)
)
def view(file: str, out: str | None, quiet: bool, **given: Any) -> None:
    """Write a web page that plays a swarm, and works offline."""
    source, target = _source(file, given), _target(file, out, ".html")
    arguments = take(given, Thinning) | given | {"comm": click.get_current_context().obj}
    with report.progress("frame", quiet) as progress:
        note = hpcswarm.write_player(
            source, target, **arguments, title=Path(file).name, progress=progress
        )
    click.echo(f"wrote {target}: {note}")


@click.command(
    params=_common(
        "CSV, or XYZ or GSD for OVITO; by default FILE.csv.",
        options.switch("--measures", "Write a run's measures at each step, and not its frames."),
        *flags_of(Filming, ["every"]),
    )
)
def export(file: str, out: str | None, every: str | None, **given: Any) -> None:
    """Write a swarm's frames, or a sweep's cells, for other programs."""
    source, target = _source(file, given), _target(file, out, ".csv")
    hpcswarm.export(source, target, every=Filming(every=every or 1).every, **given)
    click.echo(f"wrote {target}")
