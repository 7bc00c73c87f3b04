"""Sweeps and runs as CSV tables."""

import csv
import itertools
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from hpcswarm.engine.files import replacing
from hpcswarm.engine.result import Run
from hpcswarm.engine.sweeps.storage import Sweep

_ROWS_AT_ONCE = 1 << 16


def write_csv(rows: Iterable[Iterable[Any]], path: Path) -> None:
    """Replace a file by a table that is safe to open in a spreadsheet."""
    with replacing(path) as draft, draft.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(map(_for_spreadsheet, row) for row in rows)


def cell_rows(sweep: Sweep) -> Iterator[Iterable[Any]]:
    """A header, and a row per cell. An array takes a column per element, named like `curve[3]`."""
    grid, arrays = sweep.grid, dict(sweep.values)
    names = [
        name + "".join(f"[{k}]" for k in index)
        for name, array in arrays.items()
        for index in np.ndindex(array.shape[len(grid.shape) :])
    ]
    yield [*(name for axis in grid.axes for name in axis), "repeat", "seed", *names, "error"]
    tables = [array.reshape(grid.size, array.size // grid.size) for array in arrays.values()]
    points = (point for point in grid.points() for _ in range(grid.repeats))
    for cell, (index, point) in enumerate(zip(np.ndindex(grid.shape), points, strict=True)):
        values = itertools.chain(*(table[cell].tolist() for table in tables))
        yield [*point.values(), index[-1], sweep.seeds[index], *values, sweep.errors.get(index, "")]


def step_rows(run: Run) -> Iterator[Iterable[Any]]:
    """A header, and a row of measures per step."""
    yield ["step", *run.model.measures]
    for first in range(0, run.schedule.steps + 1, _ROWS_AT_ONCE):
        span = slice(first, first + _ROWS_AT_ONCE)
        yield from zip(
            itertools.count(first), *(run.rows(n, span).tolist() for n in run.model.measures)
        )


def _for_spreadsheet(value: Any) -> Any:
    """NaN is an empty cell. Text that would be taken for a formula gets a leading apostrophe."""
    if isinstance(value, str):
        return f"'{value}" if value.lstrip().startswith(("=", "+", "-", "@")) else value
    return "" if isinstance(value, float) and math.isnan(value) else value
