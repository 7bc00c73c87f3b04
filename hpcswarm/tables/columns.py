"""Read a table's columns, a batch of rows at a time."""

import contextlib
import itertools
import math
import operator
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Array, Floats
from hpcswarm.tables.layout import Layout, delimiters, find_layout
from hpcswarm.tables.text import number_in, numbered_lines, opened, rows_in

LARGEST = 1e30
"""Some programs mark a gap by the largest number that they have."""

_HEAD_LINES, _BATCH_CHARACTERS = 1000, 1 << 14
_WHOLE, _THOUSANDS = re.compile(r"\s*-?\d+\s*"), re.compile(r"\s*-?[1-9]\d?\d?,\d{3}\s*")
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
        optional: Columns that it may have. They need a header.
        labels: Those that hold text.
        gaps: Those in which a value may be missing, which gives NaN.
    """
    head, errors = _head(path), []
    for delimiter in delimiters(head, names, optional):
        try:
            layout = find_layout(path, head, delimiter, names, optional)
            return _Reader(path, layout, labels, gaps).read()
        except InputError as error:
            errors.append(error)
    raise errors[0]


def named_columns(path: Path, names: Sequence[str], optional: Sequence[str]) -> set[str]:
    """Which of these `read_columns` would find, from the table's first lines alone."""
    head = _head(path)
    for delimiter in delimiters(head, names, optional):
        with contextlib.suppress(InputError):
            return set(find_layout(path, head, delimiter, names, optional).places)
    return set()


def _head(path: Path) -> list[tuple[int, str]]:
    with opened(path) as file:
        head = list(itertools.islice(numbered_lines(file), _HEAD_LINES))
    if any("\0" in line for _, line in head):
        raise InputError(f"{path} is not UTF-8 text: save it as CSV in UTF-8")
    return head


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
            for _ in range(layout.first_line - 1):
                file.readline()
            line = layout.first_line
            while text := file.read(_BATCH_CHARACTERS) + file.readline():
                rows = dict(enumerate(rows_in(text, layout.delimiter), line))
                line += len(rows)
                for name, column in self._convert(rows).items():
                    columns[name].append(column)
        found = {name: np.concatenate(parts) for name, parts in columns.items()}
        if not all(map(len, found.values())):
            raise InputError(f"{self._path}: no line has numbers for {', '.join(found)}")
        return found

    def _convert(self, rows: dict[int, list[str]]) -> dict[str, Array]:
        layout, width = self._layout, max(self._layout.places.values()) + 1
        for line in [n for n, cells in rows.items() if not cells or not cells[0][-1:].isdigit()]:
            # Empty rows, rules and the header again.
            cells = [cell.strip() for cell in rows[line]]
            if not re.search(r"\w", "".join(cells)) or cells == layout.header:
                del rows[line]
        if set(map(len, rows.values())) != {max(width, layout.width)}:
            for line, cells in rows.items():
                self._refuse_surplus(line, cells)
                cells += [""] * (width - len(cells))
        converted = {}
        for name, place in layout.places.items():
            cells = list(map(operator.itemgetter(place), rows.values()))
            if name in self._labels:
                converted[name] = np.array(list(map(str.strip, cells)), str)
            else:
                converted[name] = self._numbers(name, rows, cells) * layout.scales.get(name, 1)
        return converted

    def _refuse_surplus(self, line: int, cells: list[str]) -> None:
        """Decimal commas among separating commas, or spaces within numbers, add to the cells."""
        surplus = cells[max(self._layout.width, len(self._layout.header)) :]
        if self._layout.delimiter in ", " and any(number_in(cell) is not None for cell in surplus):
            raise InputError(
                f"{self._path}, line {line}: too many values; write decimals with a point, and "
                "give all rows the same columns"
            )

    def _refuse_thousands(self, lines: list[int], cells: list[str]) -> None:
        """Among whole numbers, 1,200 need not be 1.2."""
        marked = [k for k, cell in enumerate(cells) if "," in cell]
        if all(_THOUSANDS.fullmatch(cells[k]) for k in marked) and any(
            map(_WHOLE.fullmatch, cells)
        ):
            raise InputError(
                f"{self._path}, line {lines[marked[0]]}: {cells[marked[0]].strip()!r} may be read "
                "in two ways; write decimals with a point, and no mark for thousands"
            )

    def _numbers(self, name: str, rows: Iterable[int], cells: list[str]) -> Floats:
        text, lines = "".join(cells), list(rows)
        for mark in [mark for mark in ".," if mark in text and mark not in self._marks]:
            k = next(k for k, cell in enumerate(cells) if mark in cell)
            self._marks[mark] = f"line {lines[k]} has {cells[k][:40]!r}"
        if "," in text and self._layout.delimiter != ";":
            self._refuse_thousands(lines, cells)
        values = np.full(len(cells), math.nan)
        # Python alone would read 1_0 as ten.
        with contextlib.suppress(ValueError):
            if "_" not in text:
                is_bare = "," not in text and all(cells)
                bare = cells if is_bare else (cell.replace(",", ".") or "nan" for cell in cells)
                values = np.fromiter(map(float, bare), np.float64, len(cells))
        for k in np.flatnonzero(~(abs(values) <= LARGEST)).tolist():
            value, cell = number_in(cells[k]), cells[k].strip()
            is_gap = cell.lower() in _MISSING if value is None else not math.isfinite(value)
            if value is not None and abs(value) <= LARGEST:
                values[k] = value
            elif name in self._gaps and is_gap:
                values[k] = math.nan
            else:
                found = repr(cell[:40]) if cell else "missing"
                raise InputError(
                    f"{self._path}, line {lines[k]}: {name} is {found}; it must be a number within "
                    f"{LARGEST:g}" + ", or NaN for a gap" * (name in self._gaps)
                )
        # Beside 0.5, the comma in 1,200 may well mark thousands.
        if len(self._marks) == 2:
            raise InputError(
                f"{self._path}: {self._marks[',']}, and {self._marks['.']}; use one decimal mark, "
                "and none for thousands"
            )
        return values
