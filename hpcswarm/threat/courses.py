"""The course of a drift, a boundary or a diffusivity in time, however a user gives it."""

import contextlib
import functools
import math
import numbers
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Floats
from hpcswarm.tables import read_columns
from hpcswarm.threat.pieces import Pieces
from hpcswarm.usercode import UserFunction, name_of

MOST_ROWS = 2_000_000


class Table(NamedTuple):
    """Values at times that never fall, joined by straight lines. A time given twice is a jump."""

    times: ArrayLike
    values: ArrayLike


class Smooth(functools.partial[Floats]):
    """A drift of our own making, which need not be searched for pulses."""


Given: TypeAlias = float | Callable[[Any], Any] | Table | ArrayLike | os.PathLike[str]
"""A number, a function of time, a table, the name of a table's file, or `file.py:name`."""
Course: TypeAlias = float | Callable[[Any], Any] | Table


def course_of(name: str, given: Given) -> Course:
    """What was given, with any file read."""
    if isinstance(given, str):
        with contextlib.suppress(ValueError):
            given = float(given)
    if isinstance(given, np.ndarray) and not given.ndim:
        given = given.item()
    if callable(given):
        return given
    if isinstance(given, numbers.Real) and not isinstance(given, bool):
        if not math.isfinite(given):
            raise InputError(f"{name} = {given}: must be finite")
        return float(given)
    if isinstance(given, str | os.PathLike):
        return _from_file(name, os.fspath(given))
    return _checked(name, given if isinstance(given, Table) else _from_array(name, given))


def names_function(text: str) -> bool:
    """Whether a text is `file.py:name` or `module:name`. This loads nothing."""
    return bool(re.search(r":[^\W\d][\w.]*$", text)) and not os.path.exists(text)


def _from_file(name: str, text: str) -> Course:
    if names_function(text):
        return UserFunction(text)
    path = Path(text).expanduser()
    if os.path.exists(path) and path.suffix != ".py":
        columns = read_columns(path, ("time", name))
        return _checked(text, Table(columns["time"], columns[name]))
    raise InputError(
        f"{name} = {text}: give a number, a file with columns time and {name}, or file.py:name"
    )


def _from_array(name: str, given: Any) -> Table:
    with contextlib.suppress(TypeError, ValueError):
        array = np.array(given, np.float64)
        if array.ndim == 2 and array.shape.count(2) == 1:
            return Table(*(array if len(array) == 2 else array.T))
    raise InputError(f"{name}: give a number, a function of time, or a Table(times, values)")


def _checked(name: str, table: Table) -> Table:
    times, values = (np.array(column, np.float64) for column in table)
    if times.ndim != 1 or times.shape != values.shape or not 2 <= len(times) <= MOST_ROWS:
        raise InputError(f"{name}: a table needs 2 to {MOST_ROWS:,} times, and a value for each")
    if not np.isfinite([times, values]).all():
        raise InputError(f"{name}: a table's times and values must be finite")
    for row in np.flatnonzero(np.diff(times) < 0)[:1]:
        raise InputError(f"{name}: time {times[row + 1]:g} follows {times[row]:g}; sort the rows")
    return Table(times, values)


def lines_of(name: str, table: Table, edges: Floats) -> Pieces:
    """A table between the first and the last of some edges, exactly, and cut at the others too."""
    times, values, duration = np.array(table.times), np.asarray(table.values), edges[-1]
    # Times that were added up may fall short by their rounding.
    if times[0] > 1e-9 * duration or times[-1] < duration * (1 - 1e-9):
        raise InputError(
            f"the table of the {name} runs from time {times[0]:.10g} to {times[-1]:.10g}: it must "
            f"cover 0 to the duration, {duration:g}; add rows, or change the duration"
        )
    times[0], times[-1] = min(times[0], 0), max(times[-1], duration)
    edges = np.union1d(edges, times[(times > 0) & (times < duration)])
    rows, halves = np.searchsorted(times, edges[:-1], "right") - 1, np.diff(edges) / 2
    slopes = np.diff(values)[rows] / np.diff(times)[rows]
    means = values[rows] + slopes * (edges[:-1] - times[rows] + halves)
    return Pieces(edges, np.column_stack([means, slopes * halves]), np.zeros(len(rows)))


def sample(name: str, function: Callable[[Any], Any], times: Floats) -> Floats:
    """A user's function, called with all times at once if it can be, or else with each."""
    values = None
    with np.errstate(all="ignore"):
        with contextlib.suppress(Exception):
            values = np.asarray(function(times.copy()))
        if values is None or values.shape != times.shape or values.dtype.kind not in "biuf":
            values = _one_by_one(name, function, times)
    if not np.isfinite(values).all():
        bad = np.isfinite(values).argmin()
        raise InputError(f"the {name} is {values[bad]} at time {times[bad]:.6g}: keep it finite")
    return values.astype(np.float64)


def _one_by_one(name: str, function: Callable[[Any], Any], times: Floats) -> Floats:
    found: list[Any] = []
    demand = f"the {name} {name_of(function)} must give one real number for each time"
    try:
        found.extend(map(function, times.tolist()))
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise InputError(f"{demand}, and fails at {times[len(found)]:.6g}: {cause}") from error
    with contextlib.suppress(TypeError, ValueError, OverflowError):
        if (values := np.array(found)).dtype.kind in "biufO" and None not in found[:1]:
            return values.astype(np.float64).reshape(times.shape)
    raise InputError(demand)
