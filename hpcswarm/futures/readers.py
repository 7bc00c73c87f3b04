"""Users' graphs, maps, channels and tables of transitions."""

import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import scipy.io
from scipy import sparse

from hpcswarm.errors import InputError
from hpcswarm.futures import sheets
from hpcswarm.futures.actions import Transitions
from hpcswarm.futures.channels import off_one
from hpcswarm.futures.graphs import Graph
from hpcswarm.parameters import PathLike
from hpcswarm.tables.binary import decoding

Made = TypeVar("Made")

_NODE = "(node|vertex|state)?(id|name)?"
_CHANCE = "p|prob|probability|probabilities|chance"
_EDGE_COLUMNS = {
    "source": f"(source|src|from|start|origin|tail){_NODE}|(node|vertex|id)[1a]|u|i",
    "target": f"(target|tgt|dst|dest|destination|to|end|head){_NODE}|(node|vertex|id)[2b]|v|j",
    "weight": f"(edge)?weights?|w|rate|{_CHANCE}",
}
_TRANSITION_COLUMNS = {
    "state": "s|state|(from|source|current|start)(state)?",
    "action": "a|actions?|move",
    "next": "(next|to|target|new|end|successor)(state|s)?|(s|state)(prime|2|next)",
    "probability": f"(transition)?({_CHANCE})",
}
_CORNER = re.compile(r"(in|inputs?|from)?|.*\\.*", re.IGNORECASE)
_WALLS = "#@X█"
_MAP_LINE = re.compile(rf'[{_WALLS}.SG\s,;|"]+', re.IGNORECASE)


def read_graph(path: PathLike, *, directed: bool = False) -> Graph:
    """A text map, a list of edges, or a matrix in a .npz, .npy or .mtx file.

    Args:
        directed: Whether a list's edges lead one way only. A matrix says so itself.
    """
    path = Path(path).expanduser()
    if _is_matrix(path):
        return _made(path, Graph, _read_matrix(path))
    lines = sheets.read_lines(path)
    if _is_map(lines):
        return _map(path, lines)
    edges, weights = sheets.named_columns(path, lines, _EDGE_COLUMNS)
    return _made(path, Graph.from_edges, edges, weights, directed=directed)


def read_transitions(path: PathLike) -> Transitions:
    """Rows of state, action, next and probability, or a table in a .npy or .npz file."""
    path = Path(path).expanduser()
    if _is_matrix(path):
        return _made(path, Transitions, _read_matrix(path))
    lines = sheets.read_lines(path)
    if _is_map(lines):
        raise InputError(f"{path} is a map: add --graph, or use read_graph")
    labels, chances = sheets.named_columns(path, lines, _TRANSITION_COLUMNS)
    if chances is None:
        labels = np.unique(labels, axis=0)
    return _made(path, Transitions.from_rows, *labels.T, 1.0 if chances is None else chances)


def read_channel(path: PathLike) -> Any:
    """A row of chances for each input. There may be a header, and a first column of labels."""
    path = Path(path).expanduser()
    if _is_matrix(path):
        return _read_matrix(path)
    rows = sheets.rows_of(path, sheets.read_lines(path))
    numeric = [[sheets.chance_in(cell) is not None for cell in row.cells] for row in rows]
    width = len(rows[-1].cells)
    for first, (row, flags) in enumerate(zip(rows, numeric, strict=True)):  # noqa: B007
        # A header may number the outputs.
        is_header = _CORNER.fullmatch(row.cells[0]) and "".join(row.cells[1:]).isalnum()
        if not is_header and (flags[0] or (len(flags) == width and any(flags[1:]))):
            break
    else:
        raise InputError(f"{path}: no line holds chances")
    for line, cells in (row for row in rows[first:] if len(row.cells) != width):
        raise InputError(f"{path}, line {line}: {len(cells)} values, and {width} in the last line")
    has_labels = width > 1 and not any(flags[0] for flags in numeric[first:])
    cells = [cell for row in rows[first:] for cell in row.cells[has_labels:]]
    lines = [row.line for row in rows[first:] for _ in row.cells[has_labels:]]
    table = sheets.numbers_in(path, lines, cells, "a chance").reshape(len(rows) - first, -1)
    # The first column may number the inputs.
    is_numbered = off_one(table.sum(axis=1)) and not off_one(table[:, 1:].sum(axis=1))
    return table[:, 1:] if is_numbered and not (table[:, 0] % 1).any() else table


def _made(path: Path, make: Callable[..., Made], *parts: Any, **options: Any) -> Made:
    """What a file describes. Any complaint names the file."""
    try:
        return make(*parts, **options)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _is_matrix(path: Path) -> bool:
    return path.suffix.lower() in (".npz", ".npy", ".mtx")


def _read_matrix(path: Path) -> Any:
    remedy = "write it with scipy.sparse.save_npz, numpy.save or scipy.io.mmwrite"
    with decoding(path, f"holds no matrix: {remedy}"):
        if path.suffix.lower() != ".mtx":
            return np.load(path) if path.suffix.lower() == ".npy" else sparse.load_npz(path)
        # scipy's parser crashes on a NUL, and on a last line that does not end.
        return scipy.io.mmread(io.BytesIO(path.read_bytes().replace(b"\0", b"?") + b"\n"))


def _is_map(lines: list[tuple[int, str]]) -> bool:
    drawn = [line for _, line in lines[:1000] if _MAP_LINE.fullmatch(line)]
    return 2 * len(drawn) >= len(lines[:1000]) and any("#" in row or "." in row for row in drawn)


def _map(path: Path, lines: list[tuple[int, str]]) -> Graph:
    first = next(k for k, (_, line) in enumerate(lines) if _MAP_LINE.fullmatch(line))
    # Where dots mark the free cells, spaces and the like only separate.
    has_dots = any("." in line for _, line in lines[first:] if _MAP_LINE.fullmatch(line))
    rows: list[str] = []
    for number, line in lines[first:]:
        if odd := _MAP_LINE.sub("", line):
            raise InputError(
                f"{path}, line {number}: {odd[0]!r} is no part of a map; use # for a wall, "
                ". for a free cell and S for the start"
            )
        cells = re.split("[,;|\t]", line.replace('"', ""))
        row = "".join(cell.strip() or " " for cell in cells) if len(cells) > 1 else cells[0]
        if row := "".join(row.split()) if has_dots else row.rstrip():
            if rows and len(row) != len(rows[0]):
                raise InputError(
                    f"{path}, line {number}: {len(row)} cells, and {len(rows[0])} in the first "
                    "row; make the rows alike, with . for each free cell"
                )
            rows.append(row.upper())
    marks = np.array(rows[::-1]).view("U1").reshape(len(rows), -1)
    starts = [(int(x), int(y)) for y, x in np.argwhere(marks == "S")]
    if len(starts) > 1:
        raise InputError(f"{path} has {len(starts)} starts: keep one S")
    return _made(path, Graph.from_cells, ~np.isin(marks, [*_WALLS]), *starts)
