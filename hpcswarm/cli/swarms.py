"""The commands that measure, show and export any swarm, simulated or filmed."""

from pathlib import Path
from typing import Any

import click

import hpcswarm
from hpcswarm.analysis.units import Sampling, Units
from hpcswarm.cli import measurements, options, report
from hpcswarm.cli.options import flags_of, take
from hpcswarm.errors import InputError
from hpcswarm.view.settings import Filming, Thinning


def _common(out: str, *more: click.Parameter, files: int = 1) -> list[click.Parameter]:
    target = click.Option(["--out"], metavar="FILE", help=out)
    return [
        click.Argument(["file"], nargs=files, required=True),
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
        files=-1,
    )
)
def measure(
    file: tuple[str, ...],
    only: list[str],
    out: str | None,
    picture: str | None,
    overwrite: bool,
    **given: Any,
) -> None:
    """Measure runs, or tracks in tables or .npy files. Several are compared side by side."""
    from hpcswarm.analysis.summary import MEASURES
    from hpcswarm.engine.files import output_path

    table = target = None
    for name in file:
        table = output_path(_target(name, out, ".csv"), overwrite) if out else None
        target = report.check_picture(picture, {"out": name, "overwrite": overwrite})
    if table and table.suffix.lower() != ".csv":
        raise InputError(f"--out {out}: end the name in .csv")
    names = [*(only or MEASURES), *["correlation_length"] * bool(target)]
    arguments = take(given, Sampling) | take(given, Units) | {"threads": given["threads"]}
    with report.progress("frame", given["quiet"]) as progress:
        arguments.update(only=names, comm=click.get_current_context().obj, progress=progress)
        found = {name: hpcswarm.measure(name, **arguments) for name in file}
    if table:
        measurements.write_table(found, table)
    if target:
        measurements.draw_correlations(found, target)
    if given["as_json"]:
        measurements.print_json(found)
        return
    measurements.print_table(found)
    if written := [str(path) for path in (table, target) if path]:
        click.echo(f"wrote {' and '.join(written)}")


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

    held = {
        name: checked_values(name, text)[0]
        for name, text in options.assignments("--at", at).items()
    }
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
