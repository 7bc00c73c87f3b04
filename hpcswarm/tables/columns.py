"""Read a table's columns, a batch of rows at a time."""

import contextlib
import itertools
import math
import re
from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Array, Floats
from hpcswarm.tables.layout import Layout, delimiters, find_layout
from hpcswarm.tables.text import number_in, numbered_lines, opened, split, without_comment

_HEAD_LINES, _BATCH_LINES = 1000, 20_000
_MISSING = {"", "-", "na", "n/a", "#n/a", "null", "none"}


def read_columns(
    path: Path,
    names: Sequence[str],
    *,
    optional: Sequence[str] = (),
    labels: Collection[str] = (),
    gaps: Collection[str] = (),
) -> dict[str, Array]:
    """The named columns of a table, as finite numbers. Angles in degrees become radians.

    Args:
        path: The file.
        names: Columns that it must have. Without a header, they are its first, in this order.
        optional: Columns that it may have. It then needs a header.
        labels: Those that hold text.
        gaps: Those in which a value may be missing, which gives NaN.
    """
    with opened(path) as file:
        head = list(itertools.islice(numbered_lines(file), _HEAD_LINES))
    if any("\0" in line for _, line in head):
        raise InputError(f"{path} is not UTF-8 text: save it as CSV in UTF-8")
    errors = []
    for delimiter in delimiters(head, names, optional):
        try:
            layout = find_layout(path, head, delimiter, names, optional)
            return _Reader(path, layout, labels, gaps).read()
        except InputError as error:
            errors.append(error)
    raise errors[0]


class _Reader:
    def __init__(
        self, path: Path, layout: Layout, labels: Collection[str], gaps: Collection[str]
    ) -> None:
        self._path, self._layout, self._labels, self._gaps = path, layout, labels, gaps
        self._marks: dict[str, str] = {}

    def read(self) -> dict[str, Array]:
        layout = self._layout
        columns: dict[str, list[Array]] = {name: [] for name in layout.places}
        with opened(self._path) as file:
            data = (pair for pair in numbered_lines(file) if pair[0] >= layout.first_line)
            while batch := list(itertools.islice(data, _BATCH_LINES)):
                rows = {n: split(without_comment(line), layout.delimiter) for n, line in batch}
                for name, column in self._convert(rows).items():
                    columns[name].append(column)
        return {name: np.concatenate(parts) for name, parts in columns.items()}

    def _convert(self, rows: dict[int, list[str]]) -> dict[str, Array]:
        layout = self._layout
        for line in [n for n, cells in rows.items() if not cells or not cells[0][-1:].isdigit()]:
            # Empty rows, rules and the header again.
            cells = [cell.strip() for cell in rows[line]]
            if not re.search(r"\w", "".join(cells)) or cells == layout.header:
                del rows[line]
        for line in [n for n, cells in rows.items() if len(cells) > layout.width]:
            self._refuse_surplus(line, rows[line])
        converted = {}
        for name, place in layout.places.items():
            cells = [row[place] if place < len(row) else "" for row in rows.values()]
            if name in self._labels:
                converted[name] = np.strings.strip(np.array(cells, str))
            else:
                converted[name] = self._numbers(name, list(rows), cells) * layout.scales.get(
                    name, 1
                )
        return converted

    def _refuse_surplus(self, line: int, cells: list[str]) -> None:
        """Decimal commas among separating commas, or spaces within numbers, add to the cells."""
        surplus = cells[max(self._layout.width, len(self._layout.header)) :]
        if self._layout.delimiter in ", " and any(number_in(cell) is not None for cell in surplus):
            raise InputError(
                f"{self._path}, line {line}: too many values; write decimals with a point, and "
                "give all rows the same columns"
            )

    def _numbers(self, name: str, lines: list[int], cells: list[str]) -> Floats:
        text = "".join(cells)
        for mark in [mark for mark in ".," if mark in text and mark not in self._marks]:
            k = next(k for k, cell in enumerate(cells) if mark in cell)
            self._marks[mark] = f"line {lines[k]} has {cells[k][:40]!r}"
        values = np.full(len(cells), math.nan)
        # Python alone would read 1_0 as ten.
        with contextlib.suppress(ValueError):
            if "_" not in text:
                values = np.array([cell.replace(",", ".") or "nan" for cell in cells], np.float64)
        for k in np.flatnonzero(~np.isfinite(values)).tolist():
            value, cell = number_in(cells[k]), cells[k].strip()
            if value is not None and math.isfinite(value):
                values[k] = value
            elif name in self._gaps and (value is not None or cell.lower() in _MISSING):
                values[k] = math.nan
            else:
                found = repr(cell[:40]) if cell else "missing"
                raise InputError(
                    f"{self._path}, line {lines[k]}: {name} is {found}; it must be a finite number"
                )
        # Beside 0.5, the comma in 1,200 may well mark thousands.
        if len(self._marks) == 2:
            raise InputError(
                f"{self._path}: {self._marks[',']}, and {self._marks['.']}; use one decimal mark, "
                "and none for thousands"
            )
        return values
