"""What the commands print. Progress goes to standard error, and results to standard output."""

from __future__ import annotations

import contextlib
import datetime
import itertools
import json
import math
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import click

import hpcswarm
from hpcswarm.engine.files import output_path, replacing, shown
from hpcswarm.engine.words import counted
from hpcswarm.errors import InputError
from hpcswarm.parallel.resources import in_bytes
from hpcswarm.parameters import Progress

if TYPE_CHECKING:
    from hpcswarm.engine.estimates import Estimate

CELLS_FAILED = 3
"""The exit status of a sweep that is complete but for cells that raised."""

Lines: TypeAlias = Iterable[tuple[Any, Any]]

_MOST_LINES = 40


@contextlib.contextmanager
def progress(unit: str, quiet: bool) -> Iterator[Progress | None]:
    """A bar on a terminal. In a log, or through mpiexec's pipe, ever rarer lines."""
    meter = _Meter(unit)
    try:
        # What a user's function prints must not mix with the result.
        with contextlib.redirect_stdout(sys.stderr):
            yield None if quiet else meter.show
    finally:
        meter.close()


class _Meter:
    """Its clock starts after the first piece of work, which may include compiling."""

    def __init__(self, unit: str) -> None:
        self._unit, self._done, self._total, self._first = unit, 0, -1, 0
        self._began = self._shown = 0.0
        self._bar: Any = None

    def show(self, done: int, total: int) -> None:
        from tqdm import tqdm

        now = time.monotonic()
        if total != self._total or done < self._done:
            self.close()
            self._total, self._began = total, 0.0
        elif not self._began and done > self._done:
            self._began, self._shown, self._first = now, now, done
            if sys.stderr.isatty():
                self._bar = tqdm(total=total, initial=done, unit=self._unit, leave=False)
        elif self._bar is not None:
            self._bar.update(done - self._done)
        elif self._began and now - self._shown > min(max(1, (now - self._began) / 4), 300):
            self._shown = now
            style: dict[str, Any] = {"ascii": True, "unit": self._unit, "initial": self._first}
            click.echo(tqdm.format_meter(done, total, now - self._began, 79, **style), err=True)
        self._done = done

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
        self._bar = None


def check_picture(picture: str | None, arguments: dict[str, Any]) -> Path | None:
    """Refuse before the run a picture that could not be saved after it."""
    if picture is None:
        return None
    from hpcswarm.engine.output import Output
    from hpcswarm.view.figures import picture_path

    # The picture of a run that is continued is drawn again.
    continues = arguments.get("resume") and Output(arguments["out"]).latest()
    target = picture_path(picture, bool(arguments["overwrite"] or continues))
    if target.resolve() == Path(arguments["out"]).resolve():
        raise InputError(f"--picture {picture}: give it another name than the trajectory")
    return target


def finished(result: hpcswarm.Run | hpcswarm.Sweep, picture: Path | None, as_json: bool) -> int:
    """Print a summary, draw the picture if one is wanted, and return the exit status."""
    if not isinstance(result, hpcswarm.Run):
        return _finished_sweep(result, as_json)
    if picture:
        hpcswarm.plot(result, picture, overwrite=True)
    schedule, files = (
        result.schedule,
        {"out": result.path and shown(result.path), "picture": picture},
    )
    if as_json:
        parameters = result.model.model_dump()
        results = result.outcome | result.numbers()
        print_json(results | schedule.model_dump() | {"parameters": parameters} | files)
        return 0
    span = f", averaged over steps {schedule.first_averaged} to {schedule.steps}"
    title = f"{result.model.title(result.state)}, seed {schedule.seed}"
    click.echo(title + span if result.summary else title)
    for name, value in result.outcome.items():
        if name not in result.model.unprinted and (text := _briefly(value)) not in ("nan", "None"):
            click.echo(f"  {name:<14} {text}")
    for name, (mean, error) in result.summary.items():
        click.echo(f"  {name:<14} {with_error(mean, error)}")
    click.echo(f"wrote {' and '.join(str(path) for path in files.values() if path)}")
    return 0


def _finished_sweep(sweep: hpcswarm.Sweep, as_json: bool) -> int:
    """Print each point's means over its repeats."""
    from hpcswarm.analysis.averages import as_numbers
    from hpcswarm.engine.sweeps.means import point_means

    assert sweep.path is not None
    grid, failed = sweep.grid, len(sweep.errors)
    shape = dict(zip(grid.dimensions, grid.shape, strict=True))
    fields = {"cells": grid.size, "failed": failed, "shape": shape, "seed": sweep.seed}
    if as_json:
        fields["results"] = list(sweep.values)
        fields["points"] = [point | as_numbers(means) for point, means in point_means(sweep)]
    axes = " x ".join(f"{length} {name}" for name, length in shape.items())
    title = f"{counted(grid.size, 'cell')} ({axes}), seed {sweep.seed}, {failed} failed"
    lines = (
        (
            " ".join(f"{name}={value}" for name, value in point.items()) or "mean",
            ", ".join(f"{name} {with_error(*mean)}" for name, mean in means.items()),
        )
        for point, means in point_means(sweep)
    )
    print_results(fields, title, lines, {"out": sweep.path}, as_json)
    return CELLS_FAILED if failed else 0


def print_results(
    fields: dict[str, Any], title: str, lines: Lines, files: dict[str, Path], as_json: bool
) -> None:
    """The fields as JSON, or else the title and the first of the lines. Both name the files."""
    files = {name: shown(path) for name, path in files.items()}
    if as_json:
        print_json(fields | files)
        return
    rows = [(str(name), text) for name, text in itertools.islice(lines, _MOST_LINES + 1)]
    width = max((len(name) for name, _ in rows), default=0)
    click.echo(title)
    for name, text in rows[:_MOST_LINES]:
        click.echo(f"  {name:<{width}}  {text}")
    if rows[_MOST_LINES:]:
        click.echo("  ... and more: see --json")
    if files:
        click.echo(f"wrote {' and '.join(map(str, files.values()))}")


def _briefly(value: Any) -> str:
    if getattr(value, "ndim", 0):
        return " ".join([*map(_briefly, value[:10]), *["..."] * (len(value) > 10)])
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def with_error(mean: float, error: float) -> str:
    """A mean, to the two digits of its error."""
    if not error > 1e-12 * abs(mean):
        return "undefined" if math.isnan(mean) else f"{mean:.5g}"
    decimals = max(0, 1 - math.floor(math.log10(error)))
    return f"{mean:.{decimals}f} +/- {error:.{decimals}f}"


def estimated(estimate: Estimate, as_json: bool, is_merged: bool = True) -> None:
    """Print the result of a dry run."""
    if as_json:
        print_json(estimate._asdict())
        return
    wall = datetime.timedelta(seconds=min(math.ceil(estimate.seconds), 10**13))
    hours, cores = estimate.core_seconds / 3600, counted(estimate.cores, "core")
    click.echo(f"time    about {wall} on {cores} ({hours:.2g} core-hours)")
    click.echo(f"memory  up to {in_bytes(estimate.memory)} per node")
    meanwhile = ", and as much again while it is merged" if is_merged else ""
    click.echo(f"disk    {in_bytes(estimate.disk)}{meanwhile}")


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def print_json(fields: dict[str, Any]) -> None:
    """One line of strict JSON, in which NaN and infinities are null."""
    plain = json.loads(json.dumps(fields, default=_plain), parse_constant=lambda _: None)
    click.echo(json.dumps(plain))


def print_or_write(text: str, out: str | None, overwrite: bool, advice: str = "") -> None:
    """Print a text, or else save it and say so, followed by the advice."""
    if out is None:
        click.echo(text, nl=False)
        return
    with replacing(output_path(out, overwrite)) as draft:
        draft.write_text(text, encoding="utf-8")
    click.echo(f"wrote {out}{advice}")
