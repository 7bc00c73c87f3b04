"""Read columns of numbers from text, as people type it and spreadsheets save it."""

import csv
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Floats

MOST_BYTES = 200_000_000

_ALIASES = {"heading": ("theta", "θ", "angle", "direction", "orientation")}
_FILLERS = {"pos", "position", "coord", "coordinate", "rad", "radians", "deg", "degrees"}
_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE)


class _Row(NamedTuple):
    line: int
    cells: list[str]


def read_text(path: Path) -> str:
    """The text of a user's file."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path} is larger than the limit of {MOST_BYTES // 10**6} MB")
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_columns(path: Path, names: Sequence[str]) -> dict[str, Floats]:
    """The named columns of a table. Without a header, they are its first columns, in order.

    A column whose header says degrees is converted to radians.
    """
    text = read_text(path).replace("\N{MINUS SIGN}", "-").replace("\N{NO-BREAK SPACE}", " ")
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text: save it as CSV in UTF-8")
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    delimiter = _delimiter([_without_comment(line) for _, line in lines], len(names))
    rows = [_Row(n, _split(_without_comment(line), delimiter)) for n, line in lines]
    first = next((k for k, row in enumerate(rows) if _is_data(row.cells, len(names))), None)
    if first is None:
        raise InputError(f"{path}: no line has numbers for {', '.join(names)}")

    # numpy writes its header as a comment.
    above = [_Row(n, _split_header(line, delimiter)) for n, line in lines[:first]]
    header = next((row for row in reversed(above) if _names_columns(row.cells, names)), None)
    # Above a header anything goes. Otherwise, a line that begins with numbers is broken data.
    top = above.index(header) + 1 if header else 0
    top = next(k for k in range(top, first + 1) if k == first or _looks_like_data(rows[k].cells))
    data = [row for row in rows[top:] if any(row.cells)]
    if header:
        places, scales = _locate(path, header, rows[first], names)
        data = [row for row in data if row.cells != header.cells]
    else:
        _refuse_doubtful_order(path, rows[:first], data, names)
        places, scales = list(range(len(names))), [1.0] * len(names)
    if delimiter == ",":
        _refuse_ragged(path, data, len(header.cells) if header else None)
    return {
        name: np.array([_value(path, row, place, name) for row in data]) * scale
        for name, place, scale in zip(names, places, scales, strict=True)
    }


def _without_comment(line: str) -> str:
    return re.sub(r"^\s*(#|%|//).*|\s#(?![A-Z/]+[0!?A]).*|(?<=\d)#.*", "", line)


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        line = " ".join(line.split())
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return [line]
    return [cell.strip() for cell in cells]


def _split_header(line: str, delimiter: str) -> list[str]:
    """A header may be a comment, have units set off by spaces, or use another delimiter."""
    line = re.sub(r"^\s*(#+|%+|//) *(columns? *:)?", "", line, flags=re.IGNORECASE)
    line = re.sub(r" +(?=[(\[])", "", _without_comment(line))
    return _split(line, next((d for d in (delimiter.strip(" "), *";,") if d and d in line), " "))


def _delimiter(lines: list[str], columns: int) -> str:
    """The one that makes most lines into data. The order settles decimal commas."""
    sample = lines[:200] + lines[-200:]
    return max(";\t| ,", key=lambda d: sum(_is_data(_split(line, d), columns) for line in sample))


def _number(cell: str) -> float | None:
    cell = cell.replace(",", ".")
    return float(cell) if _NUMBER.fullmatch(cell) else None


def _is_data(cells: list[str], columns: int) -> bool:
    numbers = sum(_number(cell) is not None for cell in cells)
    # A title may hold numbers too, but among more words.
    return numbers >= columns and (_looks_like_data(cells) or 2 * numbers >= len(cells))


def _looks_like_data(cells: list[str]) -> bool:
    numbers = [_number(cell) is not None for cell in cells if cell]
    return sum(numbers[:3]) >= 2 or (len(numbers) == 1 and numbers[0])


def _meaning(cell: str, names: Sequence[str]) -> str | None:
    """Which column a header's cell names, if any."""
    words = re.findall(r"[^\W_]+", re.sub(r"[(\[/].*", "", cell).lower())
    word = " ".join(word for word in words if word not in _FILLERS)
    return next((name for name in names if word in (name, *_ALIASES.get(name, ()))), None)


def _names_columns(cells: list[str], names: Sequence[str]) -> bool:
    return len({_meaning(cell, names) for cell in cells} - {None}) >= min(2, len(names))


def _locate(
    path: Path, header: _Row, first: _Row, names: Sequence[str]
) -> tuple[list[int], list[float]]:
    """Each name's column, and the factor that gives radians."""
    meanings = [_meaning(cell, names) for cell in header.cells]
    for name in names:
        found = [
            cell for cell, meaning in zip(header.cells, meanings, strict=True) if meaning == name
        ]
        if len(found) != 1:
            raise InputError(
                f"{path}, line {header.line}: the header needs one column named {name}, "
                f"and has {' and '.join(found) or 'none'}"
            )
    # R leaves the column of row names out of its header.
    unnamed = first.cells[0] == "1" and len(first.cells) == len(header.cells) + 1
    if unnamed or (len(first.cells) < len(header.cells) and header.cells[-1] and meanings[-1]):
        raise InputError(
            f"{path}, line {header.line}: the header has {len(header.cells)} names, but line "
            f"{first.line} has {len(first.cells)} values; give each column one name"
        )
    places = [meanings.index(name) for name in names]
    degrees = [re.search("deg|°", header.cells[place].lower()) for place in places]
    return places, [math.pi / 180 if found else 1.0 for found in degrees]


def _refuse_doubtful_order(
    path: Path, above: list[_Row], data: list[_Row], names: Sequence[str]
) -> None:
    """Without a header that we understand, extra columns may as well come first as last."""
    width = len([cell for cell in data[0].cells if cell])
    remedy = f"add a header that names the columns {', '.join(names)}"
    titles = [row for row in above if any(row.cells)]
    if (
        titles
        and len(titles[-1].cells) == width
        and any(_meaning(c, names) for c in titles[-1].cells)
    ):
        raise InputError(f"{path}, line {titles[-1].line}: unknown column names; {remedy}")
    counter = [row.cells[0] for row in data]
    counts = any(counter == [str(k + base) for k in range(len(data))] for base in (0, 1))
    if width > len(names) and len(data) > 1 and counts:
        raise InputError(f"{path}: the first column may only number the rows; {remedy}")


def _refuse_ragged(path: Path, data: list[_Row], named: int | None) -> None:
    """Decimal commas among separating commas show as surplus numbers."""
    widths = [sum(_number(cell) is not None for cell in row.cells) for row in data]
    for row, width in zip(data, widths, strict=True):
        whole = not any("." in cell for cell in row.cells)
        if whole and width > (named or min(w for w in widths if w)) >= 3:
            raise InputError(
                f"{path}, line {row.line}: too many values; write decimals with a point, or "
                "separate columns by semicolons"
            )


def _value(path: Path, row: _Row, place: int, name: str) -> float:
    cell = row.cells[place] if place < len(row.cells) else ""
    value = _number(cell)
    if value is None or not math.isfinite(value):
        found = repr(cell[:40]) if cell else "missing"
        raise InputError(f"{path}, line {row.line}: {name} is {found}; it must be a finite number")
    return value
