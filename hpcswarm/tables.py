"""Read columns of numbers from text, as people type it and spreadsheets save it."""

import contextlib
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
_ANGLE_UNIT = re.compile("rad|deg|°", re.IGNORECASE)
_DEGREES = re.compile(r"(?<![a-z])deg(s|rees?)?(?![a-z])|°", re.IGNORECASE)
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
    bodies = [_without_comment(line) for _, line in lines]
    delimiter = _delimiter(bodies, len(names))
    try:
        return _parse(path, lines, delimiter, names)
    except InputError:
        # Tabs may line columns up, and not mark empty cells, if all rows then come out alike.
        spaced = (_split(body, " ") for body in bodies)
        if delimiter == "\t" and len({len(c) for c in spaced if _looks_like_data(c)}) == 1:
            with contextlib.suppress(InputError):
                return _parse(path, lines, " ", names)
        raise


def _parse(
    path: Path, lines: list[tuple[int, str]], delimiter: str, names: Sequence[str]
) -> dict[str, Floats]:
    rows = [_Row(n, _split(_without_comment(line), delimiter)) for n, line in lines]
    first = next((k for k, r in enumerate(rows) if _is_data(r.cells, len(names), delimiter)), None)
    if first is None:
        raise InputError(f"{path}: no line has numbers for {', '.join(names)}")

    # numpy writes its header as a comment.
    above = [_Row(n, _split_header(line, delimiter)) for n, line in lines[:first]]
    header = _find_header(path, above, rows[first], names)
    if header:
        below = [row for row in rows[above.index(header) + 1 :] if _has_content(row, header)]
        # Units may have a row of their own.
        is_units = _ANGLE_UNIT.search(" ".join(below[0].cells)) and below[0] != rows[first]
        units, data = (below[0].cells, below[1:]) if is_units else ([], below)
        places = _locate(path, header, rows[first], names)
        labels = [" ".join([header.cells[place], *units[place : place + 1]]) for place in places]
    else:
        # A line that begins with numbers is broken data, and no title.
        top = next(k for k, row in enumerate(rows) if k == first or _looks_like_data(row.cells))
        data = [row for row in rows[top:] if any(row.cells)]
        _refuse_doubtful_order(path, above[:top], data, names)
        places, labels = list(range(len(names))), list(names)
    scales = [math.pi / 180 if _DEGREES.search(label) else 1.0 for label in labels]
    for line, text in lines[:first]:
        if _DEGREES.search(text) and not any(map(_ANGLE_UNIT.search, labels)):
            raise InputError(
                f"{path}, line {line} speaks of degrees: say in a header which unit the angles "
                "have, as in heading(deg) or heading(rad)"
            )
    if delimiter == ",":
        _refuse_ragged(path, data, len(header.cells) if header else None)
    _refuse_mixed_decimals(path, data, places)
    return {
        name: np.array([_value(path, row, place, name) for row in data]) * scale
        for name, place, scale in zip(names, places, scales, strict=True)
    }


def _has_content(row: _Row, header: _Row) -> bool:
    """Whether a row is neither empty, nor a rule, nor the header again."""
    return bool(re.search(r"\w", "".join(row.cells))) and row.cells != header.cells


def _without_comment(line: str) -> str:
    """A spreadsheet's #N/A or #DIV/0! is no comment."""
    return re.sub(r"^\s*(%|//).*|(^|\s|(?<=\d))#(?!N/A|[A-Z/0]+[!?]).*", "", line)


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
    line = _without_comment(re.sub(r"^\s*(#+|%+|//)? *([\w ]+: )?", "", line))
    line = re.sub(r"(?<=\w) +(?=[(\[]|(deg|degrees|rad|radians)\b)", "_", line)
    return _split(line, next((d for d in (delimiter.strip(" "), *";,") if d and d in line), " "))


def _delimiter(lines: list[str], columns: int) -> str:
    """The one that makes most lines into data. The order settles decimal commas."""
    sample = lines[:200] + lines[-200:]
    return max(
        ";\t| ,", key=lambda d: sum(_is_data(_split(line, d), columns, d) for line in sample)
    )


def _number(cell: str) -> float | None:
    cell = re.sub(r",(?=\d)", ".", cell)
    return float(cell) if _NUMBER.fullmatch(cell) else None


def _is_data(cells: list[str], columns: int, delimiter: str) -> bool:
    numbers = sum(_number(cell) is not None for cell in cells)
    # A title may hold numbers too, but among more words.
    is_prose = delimiter == " " and 2 * numbers <= len(cells) and not _looks_like_data(cells)
    return numbers >= columns and not is_prose


def _looks_like_data(cells: list[str]) -> bool:
    numbers = [_number(cell) is not None for cell in cells if cell]
    return sum(numbers[:3]) >= 2 or (len(numbers) == 1 and numbers[0])


def _meaning(cell: str, names: Sequence[str]) -> str | None:
    """Which column a header's cell names, if any."""
    words = re.findall(r"[^\W_]+", re.sub(r"[(\[/].*", "", cell).lower())
    word = " ".join(word for word in words if word not in _FILLERS)
    return next((name for name in names if word in (name, *_ALIASES.get(name, ()))), None)


def _find_header(path: Path, above: list[_Row], first: _Row, names: Sequence[str]) -> _Row | None:
    """The last line above the data that names columns, and is no sentence about them."""
    sentences = []
    for row in reversed(above):
        meanings = [_meaning(cell, names) for cell in row.cells]
        if len(named := [m for m in meanings if m]) < min(2, len(names)):
            continue
        if not any(row.cells[len(first.cells) :]) and "and" not in row.cells:
            return row
        sentences.append((row.line, named))
    for line, named in sentences:
        if named != list(names[: len(named)]) or len(first.cells) > len(names):
            raise InputError(f"{path}, line {line}: as a header, give each column one name")
    return None


def _locate(path: Path, header: _Row, first: _Row, names: Sequence[str]) -> list[int]:
    """Each name's column."""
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
    # Tools such as R leave the first column out of their header, and people the last.
    if any(_number(cell) is not None for cell in first.cells[len(header.cells) :]):
        raise InputError(
            f"{path}, line {header.line}: the header has {len(header.cells)} names, but line "
            f"{first.line} has {len(first.cells)} values; give each column one name"
        )
    return [meanings.index(name) for name in names]


def _refuse_doubtful_order(
    path: Path, above: list[_Row], data: list[_Row], names: Sequence[str]
) -> None:
    """Without a header that we understand, extra columns may as well come first as last."""
    width = len([cell for cell in data[0].cells if cell])
    remedy = f"add a header that names the columns {', '.join(names)}"
    for title in [row for row in above if any(row.cells)][-1:]:
        is_header = len(title.cells) == width and all(_number(c) is None for c in title.cells)
        if is_header and (width > len(names) or any(_meaning(c, names) for c in title.cells)):
            raise InputError(f"{path}, line {title.line}: unknown column names; {remedy}")
    counter = [row.cells[0] for row in data]
    counts = any(counter == [str(k + base) for k in range(len(data))] for base in (0, 1))
    if width > len(names) and len(data) > 1 and counts:
        raise InputError(f"{path}: the first column may only number the rows; {remedy}")


def _refuse_ragged(path: Path, data: list[_Row], named: int | None) -> None:
    """Decimal commas among separating commas show as surplus numbers."""
    widths = [sum(_number(cell) is not None for cell in row.cells) for row in data]
    usual = named or min(filter(None, widths))
    for row, width in zip(data, widths, strict=True):
        whole = not any("." in cell for cell in row.cells)
        if whole and width > usual >= 3:
            raise InputError(
                f"{path}, line {row.line}: too many values; write decimals with a point, or "
                "separate columns by semicolons"
            )


def _refuse_mixed_decimals(path: Path, data: list[_Row], places: list[int]) -> None:
    """Beside 0.5, the comma in 1,200 may well mark thousands."""
    cells = [(row.line, cell) for row in data for k, cell in enumerate(row.cells) if k in places]
    point, comma = (next((c for c in cells if mark in c[1]), None) for mark in ".,")
    if point and comma:
        raise InputError(
            f"{path}, line {comma[0]}: {comma[1][:40]!r} has a comma, and {point[1][:40]!r} on "
            f"line {point[0]} a point; use one decimal mark, and none for thousands"
        )


def _value(path: Path, row: _Row, place: int, name: str) -> float:
    cell = row.cells[place] if place < len(row.cells) else ""
    value = _number(cell)
    if value is None or not math.isfinite(value):
        found = repr(cell[:40]) if cell else "missing"
        raise InputError(f"{path}, line {row.line}: {name} is {found}; it must be a finite number")
    return value
