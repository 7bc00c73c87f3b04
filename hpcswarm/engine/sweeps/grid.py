"""The axes of a sweep, and each cell's values and seed."""

import decimal
import hashlib
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from hpcswarm.errors import InputError, unknown
from hpcswarm.numerics.arrays import Array, Integers

Value: TypeAlias = int | float | str

MOST_CELLS = 50_000_000
RESERVED = ("repeat", "seed", "error", "start")
"""Names that a sweep's file uses itself."""


def parse_values(name: str, text: str) -> list[Value]:
    """The values in `4,5,6`, `count,entropy` or `100:200:50`. Ranges include their end."""
    values: list[Value] = []
    for item in (item.strip() for item in text.split(",")):
        # A word may have a colon, as in cec2013:12 or /path/costs.py:drag.
        if ":" in item and not re.match(r"[^:]*[A-DF-Za-df-z_][^:]*:", item):
            values += _decimal_range(name, item)
        elif item:
            number = _decimal(item)
            values.append(item if number is None else _plain(number))
    return values


def _decimal(text: str) -> decimal.Decimal | None:
    is_number = re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?", text.strip())
    return decimal.Decimal(text) if is_number else None


def _plain(number: decimal.Decimal) -> int | float:
    return int(number) if number.as_tuple().exponent == 0 else float(number)


def _decimal_range(name: str, text: str) -> list[int | float]:
    """Decimal steps land on 0.3, where binary ones would land on 0.30000000000000004."""
    first, last, step, *surplus = [*map(_decimal, text.split(":")), decimal.Decimal(1)]
    if first is None or last is None or not step or len(surplus) > 1 or (last - first) / step < 0:
        raise InputError(f"{name} = {text}: a range is first:last:step, such as 100:200:50")
    count = int((last - first) / step) + 1
    if count > MOST_CELLS:
        raise InputError(f"{name} = {text}: a sweep may have at most {MOST_CELLS:,} cells")
    return [_plain(first + k * step) for k in range(count)]


class Grid:
    """The cells of a sweep, numbered like the elements of an array whose last axis is `repeat`.

    Attributes:
        vary: Each parameter's values.
        axes: The parameters that move together along each axis. The first names the axis.
        contents: By parameter and value, what a model takes in place of a file's name.
    """

    def __init__(
        self,
        vary: Mapping[str, Iterable[Any] | str],
        zipped: Iterable[Sequence[str]] = (),
        repeats: int = 1,
    ) -> None:
        self.vary = {name: checked_values(name, values) for name, values in vary.items()}
        self.contents: dict[str, dict[str, Any]] = {}
        groups = list(zipped)
        is_flat = groups and all(isinstance(names, str) for names in groups)
        self.zipped = [[str(name) for name in names] for names in ([groups] if is_flat else groups)]
        together = [name for names in self.zipped for name in names]
        for name in together:
            if name not in self.vary:
                raise unknown("parameter to zip", name, self.vary)
            if together.count(name) > 1:
                raise InputError(f"{name} is zipped twice: name it once")
        leaders = {names[0]: names for names in self.zipped if names}
        self.axes = [leaders.get(n, [n]) for n in self.vary if n in leaders or n not in together]
        for names in self.axes:
            if len({len(self.vary[name]) for name in names}) > 1:
                raise InputError(f"{' and '.join(names)} are zipped: give them equally many values")
            if len(set(self._rows(names))) < len(self.vary[names[0]]):
                raise InputError(f"{' and '.join(names)}: a value is given twice; use repeats")
        if not isinstance(repeats, int | np.integer) or repeats < 1:
            raise InputError(f"repeats = {repeats}: must be a whole number, at least 1")
        self.repeats = repeats = int(repeats)
        self.dimensions = (*(names[0] for names in self.axes), "repeat")
        self.shape = (*(len(self.vary[names[0]]) for names in self.axes), repeats)
        self.size = math.prod(self.shape)
        if self.size > MOST_CELLS:
            raise InputError(f"the sweep has {self.size:,} cells: the limit is {MOST_CELLS:,}")

    def describe(self) -> dict[str, Any]:
        """The arguments that make this grid again."""
        return {"vary": self.vary, "zipped": self.zipped, "repeats": self.repeats}

    def points(self) -> Iterator[dict[str, Any]]:
        """The `settings` of each point, which `repeats` consecutive cells share."""
        names = [name for axis in self.axes for name in axis]
        for rows in itertools.product(*map(self._rows, self.axes)):
            yield self.settings(dict(zip(names, itertools.chain(*rows), strict=True)))

    def settings(self, values: dict[str, Any]) -> dict[str, Any]:
        """A point's values, with the `contents` of its files in place of their names."""
        kept = self.contents.items()
        return values | {n: files[values[n]] for n, files in kept if values.get(n) in files}

    def values_of(self, cells: Integers) -> dict[str, list[Value]]:
        """Each parameter's value in each of some cells."""
        places = np.unravel_index(cells, self.shape)
        return {
            name: [self.vary[name][k] for k in along.tolist()]
            for names, along in zip(self.axes, places, strict=False)
            for name in names
        }

    def keys(self, seed: int) -> Array:
        """A hash of each cell's values and repeat. It is the same in any grid that has the cell."""
        labels = [
            [[_label(*pair) for pair in zip(names, row, strict=True)] for row in self._rows(names)]
            for names in self.axes
        ]
        points = (",".join(sorted(itertools.chain(*row))) for row in itertools.product(*labels))
        return _hashes(seed, points, self.repeats)

    def seeds(self, seed: int, keys: Array, paired: bool) -> Integers:
        """Each cell's seed. Its 48 bits survive a spreadsheet's 15 digits."""
        hashes = np.resize(_hashes(seed, [""], self.repeats), self.size) if paired else keys
        return (hashes >> np.uint64(16)).astype(np.int64)

    def _rows(self, names: list[str]) -> Iterator[tuple[Value, ...]]:
        return zip(*(self.vary[name] for name in names), strict=True)


def _label(name: str, value: Value) -> str:
    """100 and 100.0 are one value."""
    return f"{name}={int(value) if isinstance(value, float) and value.is_integer() else value!r}"


def _hashes(seed: int, points: Iterable[str], repeats: int) -> Array:
    digests = bytearray()
    for point in points:
        for repeat in range(repeats):
            digests += hashlib.sha256(f"{seed};{repeat};{point}".encode()).digest()[:8]
    return np.frombuffer(digests, ">u8").astype(np.uint64)


def checked_values(name: str, given: Iterable[Any] | str) -> list[Value]:
    """One parameter's values, from a list or from text."""
    if not str(name).isidentifier() or name in RESERVED:
        remedy = "use repeats" if name in ("seed", "repeat") else "choose another name"
        raise InputError(f"{name!r} cannot be varied: {remedy}")
    if isinstance(given, str):
        given = parse_values(name, given)
    listed = itertools.islice(given, MOST_CELLS + 1) if isinstance(given, Iterable) else [given]
    values = [value.item() if isinstance(value, np.generic) else value for value in listed]
    numbers = all(isinstance(v, int | float) and abs(v) < 1e308 for v in values)
    if not values or not (numbers or all(isinstance(value, str) for value in values)):
        raise InputError(f"{name} = {values!r:.60}: give some finite numbers, or some words")
    return values
