"""Work out from a table's first lines where its columns are."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from hpcswarm.errors import InputError
from hpcswarm.tables.text import number_in, split, without_comment

# Where a header has several of a name's forms, the earliest here wins.
_FORMS = {
    "heading": ("heading", "theta", "θ", "angle", "direction", "orientation"),
    "elevation": ("elevation", "pitch", "climb"),
    **{axis: (axis, f"pos{axis}", f"{axis}pos") for axis in "xy"},
    "z": ("z", "posz", "zpos", "altitude"),
    "frame": ("frame", "frames", "step"),
    "time": ("time", "t", "timestamp", "seconds"),
    "drift": ("drift", "drift velocity", "velocity", "v", "speed", "value"),
    "boundary": ("boundary", "threat", "b", "value"),
    "diffusivity": ("diffusivity", "diffusion", "d", "value"),
    "id": (
        *("track id", "trackid", "track", "id", "particle", "agent", "identity", "individual"),
        *("animal", "bird", "fish", "agent id", "individual id", "animal id", "bird id", "fish id"),
    ),
}
_FILLERS = {
    *("pos", "position", "coord", "coordinate", "centroid", "idx", "index", "no", "number"),
    *("rad", "radians", "deg", "degrees", "px", "pixels", "um", "mm", "cm", "m", "s", "ms"),
}
_DEGREES = re.compile(r"(?<![a-z])deg(s|rees?)?(?![a-z])|°", re.IGNORECASE)
_ANGLE_UNIT = re.compile("rad|deg|°", re.IGNORECASE)
_ANGLES = ("heading", "elevation")
_LEAST_NUMBERS = 3


class Layout(NamedTuple):
    """How to read a table.

    Attributes:
        first_line: The number of the first line of data.
        header: Its cells, or none.
        places, scales: Each name's column, and the factor that turns degrees into radians.
        width: The usual number of cells in a row.
    """

    delimiter: str
    first_line: int
    header: list[str]
    places: dict[str, int]
    scales: dict[str, float]
    width: int


class _Row(NamedTuple):
    line: int
    cells: list[str]


def delimiters(
    lines: list[tuple[int, str]], names: Sequence[str], optional: Sequence[str]
) -> list[str]:
    """Those to try, the likeliest first. The order of the candidates settles decimal commas."""
    bodies = [without_comment(line) for _, line in lines]

    def rows(delimiter: str, wanted: Sequence[str]) -> int:
        return sum(_is_data(split(body, delimiter), delimiter, wanted) for body in bodies)

    best = max(";\t| ,", key=lambda d: (rows(d, [*names, *optional]), rows(d, names)))
    if not rows(best, names):
        # The first rows may all be gaps.
        best = max(
            ";\t|, ", key=lambda d: sum(len(split(body, d)) >= len(names) for body in bodies)
        )
    # Tabs may line columns up, and not mark empty cells, if all rows then come out alike.
    widths = {len(cells) for cells in map(str.split, bodies) if _looks_like_data(cells)}
    return [best, " "] if best == "\t" and len(widths) == 1 else [best]


def find_layout(
    path: Path,
    lines: list[tuple[int, str]],
    delimiter: str,
    names: Sequence[str],
    optional: Sequence[str],
) -> Layout:
    """Without a header, `names` are the first columns. Further ones might be `optional`."""
    wanted = [*names, *optional]
    rows = [_Row(n, _cells(without_comment(line), delimiter)) for n, line in lines]
    first = next((k for k, row in enumerate(rows) if _is_data(row.cells, delimiter, wanted)), None)
    if first is None:
        # Reading such a row will name the cell at fault.
        least = min(_LEAST_NUMBERS, len(names))
        numeric = (
            k
            for k, row in enumerate(rows)
            if len(row.cells) >= least and not _is_caption(row.cells)
        )
        first = next(numeric, None)
    if first is None:
        raise InputError(f"{path}: no line has numbers for {', '.join(names)}")
    # numpy writes its header as a comment.
    above = [_Row(n, _header_cells(line, delimiter)) for n, line in lines[:first]]
    header, width = _find_header(path, above, rows[first], names), len(rows[first].cells)
    if header:
        places = _locate(path, header, rows[first], names, optional)
        # Units and longer titles may have rows of their own.
        top = above.index(header) + 1
        labels = {name: header.cells[place] for name, place in places.items()}
        while top < first and _is_caption(rows[top].cells):
            for name, place in places.items():
                labels[name] += " " + "".join(rows[top].cells[place : place + 1])
            top += 1
    elif optional and len([cell for cell in rows[first].cells if cell]) > len(names):
        raise InputError(f"{path} needs a header that names {', '.join([*optional[:1], *names])}")
    else:
        # A line that begins with numbers is broken data, and no title.
        top = next(k for k, row in enumerate(rows) if k == first or _looks_like_data(row.cells))
        _refuse_doubtful_order(path, above[:top], [r for r in rows[top:] if any(r.cells)], names)
        places, labels = {name: place for place, name in enumerate(names)}, {}
    unitless = [n for n in _ANGLES if n in places and not _ANGLE_UNIT.search(labels.get(n, ""))]
    for line, text in lines[:first] if unitless else ():
        if _DEGREES.search(text):
            raise InputError(
                f"{path}, line {line} speaks of degrees: say in a header which unit the angles "
                f"have, as in {unitless[0]}(deg) or {unitless[0]}(rad)"
            )
    scales = {n: math.pi / 180 for n in _ANGLES if _DEGREES.search(labels.get(n, ""))}
    return Layout(delimiter, rows[top].line, header.cells if header else [], places, scales, width)


def _cells(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in split(line, delimiter)]


def _header_cells(line: str, delimiter: str) -> list[str]:
    """A header may be a comment, have units set off by spaces, or use another delimiter."""
    line = without_comment(re.sub(r"^ *(#+|%+|//)? *([\w ]+: )?", "", line))
    line = re.sub(r"(?<=\w) +(?=[(\[]|(deg|degrees|rad|radians)\b)", "_", line)
    return _cells(line, next((d for d in (delimiter.strip(" "), *";,") if d and d in line), " "))


def _is_data(cells: list[str], delimiter: str, names: Sequence[str]) -> bool:
    numbers = sum(number_in(cell) is not None for cell in cells)
    # A title may hold numbers too, but among more words.
    is_prose = delimiter == " " and 2 * numbers <= len(cells) and not _looks_like_data(cells)
    return numbers >= min(_LEAST_NUMBERS, len(names)) and not is_prose


def _looks_like_data(cells: list[str]) -> bool:
    numbers = [number_in(cell) is not None for cell in cells if cell.strip()]
    return sum(numbers[:3]) >= 2 or (len(numbers) == 1 and numbers[0])


def _is_caption(cells: list[str]) -> bool:
    return all(
        number_in(cell) is None and cell.upper() not in ("NA", "N/A", "#N/A") for cell in cells
    )


def _meaning(cell: str, names: Sequence[str]) -> tuple[str, int] | None:
    """Which column a header's cell names, and by which of its forms."""
    words = re.findall(r"[^\W_]+", re.sub(r"[(\[/].*", "", cell).lower())
    word = " ".join(word for word in words if word not in _FILLERS)
    forms = ((name, _FORMS.get(name, (name,))) for name in names)
    return next(((name, known.index(word)) for name, known in forms if word in known), None)


def _find_header(path: Path, above: list[_Row], first: _Row, names: Sequence[str]) -> _Row | None:
    """The first line above the data that names the most columns, and is no sentence about them."""
    headers: list[tuple[_Row, list[str]]] = []
    sentences: list[tuple[_Row, list[str]]] = []
    for row in above:
        named = [meaning[0] for cell in row.cells if (meaning := _meaning(cell, names))]
        is_sentence = "and" in row.cells or any(row.cells[len(first.cells) :])
        if len(set(named)) >= 2:
            (sentences if is_sentence else headers).append((row, named))
    if headers:
        return max(headers, key=lambda header: len(set(header[1])))[0]
    for row, named in sentences:
        if named != list(names[: len(named)]) or len(first.cells) > len(names):
            raise InputError(f"{path}, line {row.line}: as a header, give each column one name")
    return None


def _locate(
    path: Path, header: _Row, first: _Row, names: Sequence[str], optional: Sequence[str]
) -> dict[str, int]:
    meanings, places = [_meaning(cell, [*names, *optional]) for cell in header.cells], {}
    for name in (*names, *optional):
        best = min(
            (meaning for meaning in meanings if meaning and meaning[0] == name), default=None
        )
        found = [k for k, meaning in enumerate(meanings) if best and meaning == best]
        if len(found) == 1:
            places[name] = found[0]
        elif found or name in names:
            raise InputError(
                f"{path}, line {header.line}: the header needs one column named {name}, "
                f"and has {' and '.join(header.cells[k] for k in found) or 'none'}"
            )
    # Tools such as R leave the first column out of their header, and people the last.
    if any(number_in(cell) is not None for cell in first.cells[len(header.cells) :]):
        raise InputError(
            f"{path}, line {header.line}: the header has {len(header.cells)} names, but line "
            f"{first.line} has {len(first.cells)} values; give each column one name"
        )
    return places


def _refuse_doubtful_order(
    path: Path, above: list[_Row], data: list[_Row], names: Sequence[str]
) -> None:
    """Without a header that we understand, extra columns may as well come first as last."""
    width = len([cell for cell in data[0].cells if cell])
    remedy = f"add a header that names the columns {', '.join(names)}"
    for title in [row for row in above if any(row.cells)][-1:]:
        is_header = len(title.cells) == width and all(number_in(c) is None for c in title.cells)
        if is_header and (width > len(names) or any(_meaning(c, names) for c in title.cells)):
            raise InputError(f"{path}, line {title.line}: unknown column names; {remedy}")
    counter = [row.cells[0] for row in data]
    counts = any(counter == [str(k + base) for k in range(len(data))] for base in (0, 1))
    if width > len(names) and len(data) > 1 and counts:
        raise InputError(f"{path}: the first column may only number the rows; {remedy}")
