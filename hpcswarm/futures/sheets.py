"""Tables whose cells may be names as well as numbers, as people type and save them."""

import collections
import contextlib
import itertools
import math
import re
import unicodedata
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Array, Floats
from hpcswarm.tables.text import number_in, numbered_lines, opened, split, without_comment

_HEAD = 200
# Longer numbers are names.
_MOST_LABEL = 10**18
_NAME = re.compile(r"[^\W\d]([\w .:-]*\w)?")
_MISSING = re.compile(r"|nan|NaN|#?[Nn]/[Aa]|#[A-Z/0]+[!?]")
_AS_FLOAT = re.compile(r"-?\d+([.,]0+|([.,]\d+)?[eE][-+]\d+)")
_DECIMAL_COMMAS = re.compile(r"\s*(([^\s,]+|[-+]?\d+,\d+([eE][-+]?\d+)?%?)(\s+|$)){2,}")


class Row(NamedTuple):
    """A line's number, and its cells without the empty ones at its end."""

    line: int
    cells: list[str]


def read_lines(path: Path) -> list[tuple[int, str]]:
    """The lines that are not blank, with their numbers."""
    with opened(path) as file:
        lines = list(numbered_lines(file))
    if any("\0" in line for _, line in lines[:_HEAD]):
        raise InputError(f"{path} is not UTF-8 text: save it as CSV in UTF-8")
    return lines


def rows_of(path: Path, lines: list[tuple[int, str]]) -> list[Row]:
    """The rows that hold something."""
    delimiter = _delimiter(bodies := _bodies(lines))
    if not (rows := [Row(n, cells) for n, body in bodies if (cells := _cells(body, delimiter))]):
        raise InputError(f"{path} holds no table")
    while all(not row.cells[0] for row in rows):
        rows = [Row(line, cells[1:]) for line, cells in rows]
    return rows


def _bodies(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    return [(number, body) for number, line in lines if (body := without_comment(line))]


def _delimiter(bodies: list[tuple[int, str]]) -> str:
    lines = [body for _, body in bodies[:_HEAD]]
    if not all(_DECIMAL_COMMAS.fullmatch(line) for line in lines[len(lines) // 2 :]):
        candidates = ";\t|,"
    else:
        candidates = ";\t|"
    return next((d for d in candidates if 2 * sum(d in line for line in lines) >= len(lines)), " ")


def _cells(line: str, delimiter: str) -> list[str]:
    cells = split(line, delimiter)
    if delimiter != " ":
        cells = [cell.strip() for cell in cells]
        # Tabs may only line columns up.
        while "" in cells[1:] if delimiter == "\t" else cells and not cells[-1]:
            cells.pop(cells.index("", 1) if delimiter == "\t" else -1)
    is_rule = cells and not cells[0].isalnum() and not "".join(cells).strip("-=_+:|` ")
    return [] if is_rule else cells


def chance_in(cell: str) -> float | None:
    """The number in a cell, which may be a fraction or a percentage."""
    above, slash, below = cell.replace("%", "/100").partition("/")
    top, bottom = number_in(above), number_in(below) if slash else 1
    return None if top is None or not bottom else top / bottom


def numbers_in(path: Path, lines: list[int], cells: list[str], name: str) -> Floats:
    """Cells that must each hold a finite number of at least 0."""
    known = {cell: chance_in(cell) for cell in dict.fromkeys(cells)}
    for cell, value in known.items():
        if value is None or not 0 <= value < math.inf:
            found = repr(cell[:40]) if cell else "missing"
            raise InputError(
                f"{path}, line {lines[cells.index(cell)]}: {name} is {found}; it must be a "
                "finite number of at least 0"
            )
    marks = [next((cell for cell in known if mark in cell), None) for mark in ".,"]
    if all(marks):
        raise InputError(
            f"{path} has {marks[0]} and {marks[1]}: use one decimal mark, and none for thousands"
        )
    return np.array([known[cell] for cell in cells])


def named_columns(
    path: Path, lines: list[tuple[int, str]], forms: Mapping[str, str]
) -> tuple[Array, Floats | None]:
    """(rows, columns) of labels, and a last column of numbers if the table has it.

    Args:
        forms: For each column in its usual order, a pattern for what a header may call it.
    """
    *labels, number = forms
    # The general way reads whatever this cannot, or names the line at fault.
    with contextlib.suppress(ValueError):
        if len(lines) > 2 * _HEAD:
            return _regular_columns(path, lines, forms)
    header, places, rows = _layout(path, lines, forms)
    width, numbers = len((header or rows[0]).cells), [row.line for row in rows]
    for line, cells in (row for row in rows if len(row.cells) != width):
        if len(cells) > width and not (header and number_in(cells[width]) is None):
            raise InputError(f"{path}, line {line}: {len(cells)} values, where {width} are usual")
        cells += [""] * (width - len(cells))
    columns = {name: [row.cells[place] for row in rows] for name, place in places.items()}
    table = np.array([_plain(path, numbers, columns[name], name) for name in labels]).T
    return table, numbers_in(path, numbers, columns[number], number) if number in places else None


def _layout(
    path: Path, lines: list[tuple[int, str]], forms: Mapping[str, str]
) -> tuple[Row | None, dict[str, int], list[Row]]:
    """The header, each column's place, and the rows of data."""
    rows = rows_of(path, lines)
    header, places = _header(path, lines, rows, forms)
    if header:
        rows = [row for row in rows if row.line > header.line and row.cells != header.cells]
    else:
        rows = _below_titles(path, rows, list(forms))
        places = dict(zip(forms, range(len(rows[0].cells)), strict=False))
    if not rows:
        raise InputError(f"{path} has no rows below its header")
    return header, places, rows


def _regular_columns(
    path: Path, lines: list[tuple[int, str]], forms: Mapping[str, str]
) -> tuple[Array, Floats | None]:
    """`named_columns` by numpy's parser, if all labels are whole numbers or all are plain names."""
    *labels, number = forms
    header, places, (first, *_) = _layout(path, head := lines[: 2 * _HEAD], forms)
    named, width = sorted(places[name] for name in labels), len((header or first).cells)
    are_numbers = "".join(first.cells[named[0] : named[0] + 1]).isdecimal()
    kinds = [("u8" if are_numbers else "O") if k in named else "f8" for k in range(width)]
    delimiter = _delimiter(_bodies(head)).strip(" ") or None
    data = (line for n, line in lines if n >= first.line)
    table = np.loadtxt(data, ",".join(kinds), comments=None, delimiter=delimiter, ndmin=1)
    found = np.stack([table[f"f{places[name]}"] for name in labels], axis=1)
    values = table[f"f{places[number]}"] if number in places else np.zeros(1)
    if are_numbers:
        are_plain = found.max() < _MOST_LABEL
    else:
        names = set(found.ravel().tolist())
        are_plain = names.isdisjoint(header.cells if header else ()) and all(map(_is_name, names))
    if not (are_plain and 0 <= values.min() <= values.max() < math.inf):
        raise ValueError("some cell needs a closer look")
    return found.astype(np.int64 if are_numbers else str), values if number in places else None


def _is_name(label: str) -> bool:
    is_spelt = _NAME.fullmatch(label) and unicodedata.is_normalized("NFC", label)
    return bool(is_spelt and not _MISSING.fullmatch(label))


def _plain(path: Path, lines: list[int], labels: list[str], name: str) -> list[str]:
    """Each label in one spelling. A spreadsheet or numpy may have turned 7 into 7.0 or 7e+00."""
    if all(labels) and "".join(labels).isdecimal():
        return labels
    spelt = {}
    for label in dict.fromkeys(labels):
        if _MISSING.fullmatch(label):
            raise InputError(f"{path}, line {lines[labels.index(label)]}: {name} is missing")
        number = number_in(label) if _AS_FLOAT.fullmatch(label) else None
        is_whole = number is not None and number.is_integer()
        spelt[label] = f"{number:.0f}" if is_whole else unicodedata.normalize("NFC", label)
    return [spelt[label] for label in labels]


def _header(
    path: Path, lines: list[tuple[int, str]], rows: list[Row], forms: Mapping[str, str]
) -> tuple[Row | None, dict[str, int]]:
    """The first row, or comment above the data, that names all columns of labels."""
    comments = itertools.takewhile(lambda pair: pair[0] < rows[0].line, lines[:_HEAD])
    above = [
        Row(n, re.split(r"\s*[,;\t ]\s*", text.lstrip("#%/ ").strip())) for n, text in comments
    ]
    for row in [*rows[:_HEAD], *(row for row in above if len(row.cells) == len(rows[0].cells))]:
        words = [re.sub(r"[\W_]", "", cell.lower().replace("'", "prime")) for cell in row.cells]
        found = {
            name: [k for k, word in enumerate(words) if re.fullmatch(pattern, word)]
            for name, pattern in forms.items()
        }
        *labels, number = found.values()
        if all(labels) and not _may_be_data(row, rows, numbered=bool(number)):
            if not number and len(words) == len(forms) and _is_numeric(rows[-1], len(labels)):
                raise InputError(
                    f"{path}, line {row.line}: name the column of numbers {[*forms][-1]}, or "
                    "remove it"
                )
            for name in (name for name, places in found.items() if len(places) > 1):
                raise InputError(f"{path}, line {row.line}: two columns are named as {name}")
            return row, {name: places[0] for name, places in found.items() if places}
    return None, {}


def _may_be_data(row: Row, rows: list[Row], numbered: bool) -> bool:
    """Nodes may well be called u and v, or start and end."""
    if numbered or _is_title(row, rows) or row.line < rows[0].line:
        return False
    alike = (other for other in rows if len(other.cells) == len(row.cells) and other != row)
    if max(map(len, row.cells)) == 1 or next(alike, row).line < row.line:
        return True
    others = (other.cells for other in rows if other.cells != row.cells)
    return len(row.cells) == 2 and not set(row.cells).isdisjoint(itertools.chain(*others))


def _is_numeric(row: Row, place: int) -> bool:
    return place < len(row.cells) and chance_in(row.cells[place]) is not None


def _is_title(row: Row, rows: list[Row]) -> bool:
    """Whether a row has no number, though the last rows have a column of them."""
    rest = [other for other in rows[-_HEAD:] if other.line > row.line]
    places = range(len(rows[-1].cells))
    numeric = rest and any(all(_is_numeric(other, k) for other in rest) for k in places)
    return bool(numeric) and all(chance_in(cell) is None for cell in row.cells)


def _below_titles(path: Path, rows: list[Row], names: list[str]) -> list[Row]:
    width = collections.Counter(len(row.cells) for row in rows[::-1]).most_common(1)[0][0]
    remedy = f"name the columns {', '.join(names)} in a header, and put # before any title"
    if width not in (len(names) - 1, len(names)):
        raise InputError(f"{path} has {width} values in a row: {remedy}")
    first = next(k for k, row in enumerate(rows) if len(row.cells) == width)
    for row in rows[: first + 1]:
        is_data = len(row.cells) in (len(names) - 1, len(names)) and not _is_title(row, rows)
        if is_data != (row is rows[first]):
            raise InputError(f"{path}, line {row.line} is unlike the other rows: {remedy}")
    return rows[first:]
