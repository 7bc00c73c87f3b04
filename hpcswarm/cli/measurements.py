"""How `measure` shows what it has found in one file, or in several side by side."""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import click

from hpcswarm.cli import report

if TYPE_CHECKING:
    from hpcswarm.analysis.summary import Measurements

Found: TypeAlias = dict[str, "Measurements"]


def print_table(found: Found) -> None:
    """A line about each file, then a row per measure and a column per file."""
    are_several = len(found) > 1
    for file, one in found.items():
        click.echo(
            f"{file}: "
            * are_several
            + f"{len(one.numbers)} frames from {one.numbers[0]} to {one.numbers[-1]}, "
            f"{one.agents} agents in {one.dimensions}D, linked within {one.link:.3g}, "
            f"{one.missing} positions missing"
        )
    rows = {"": list(found)} if are_several else {}
    for name in next(iter(found.values())).summary:
        rows[name] = [_text(one, name) for one in found.values()]
    widths = [max(map(len, column)) for column in zip(*rows.values(), strict=True)]
    for name, cells in rows.items():
        click.echo(f"  {name:<19} {'   '.join(map(str.ljust, cells, widths))}".rstrip())


def _text(found: Measurements, name: str) -> str:
    if name in ("opacity", "collisions") and found.radius is None:
        return "needs --radius"
    defined = sum(not math.isnan(value) for value in found.series.get(name, ()))
    partly = f", defined in {defined} of the frames" * (0 < defined < len(found.numbers))
    return report.with_error(*found.summary[name]) + partly


def print_json(found: Found) -> None:
    """One file's fields, or those of several under their names."""
    fields = {file: _fields(one) for file, one in found.items()}
    report.print_json(fields if len(fields) > 1 else fields.popitem()[1])


def _fields(found: Measurements) -> dict[str, Any]:
    from hpcswarm.analysis.averages import as_numbers

    counts = {"frames": len(found.numbers), "agents": found.agents, "missing": found.missing}
    curve = found.correlation and {
        name: getattr(found.correlation, name) for name in ("distances", "values", "errors")
    }
    more = {"link": found.link, "group_sizes": found.group_sizes, "correlation": curve}
    return as_numbers(found.summary) | counts | more


def write_table(found: Found, path: Path) -> None:
    """A row per frame. With several files, a first column names them."""
    from hpcswarm.engine.export import write_csv

    rows: list[Any] = [["file", "frame", *next(iter(found.values())).series]]
    for file, one in found.items():
        columns = (column.tolist() for column in (one.numbers, *one.series.values()))
        rows += ((file, *row) for row in zip(*columns, strict=True))
    write_csv((row[len(found) == 1 :] for row in rows), path)


def draw_correlations(found: Found, path: Path) -> None:
    """Their correlation functions, on one pair of axes."""
    from hpcswarm.view import colours, figures, plots

    axes = (figure := figures.blank_figure()).add_subplot()
    for k, (file, one) in enumerate(found.items()):
        assert one.correlation
        colour = colours.CATEGORIES[k % len(colours.CATEGORIES)]
        plots.draw_correlation(one.correlation, axes, color=colour, label=figures.label_of(file))
    if len(found) > 1:
        axes.legend()
    figures.save(figure, path)
