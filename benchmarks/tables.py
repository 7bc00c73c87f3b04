"""Tables of measurements, their cells, and their places in the performance page."""

import functools
import os
import platform
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Self, TypeVar

from hpcswarm.numerics import compiler

ROOT = Path(__file__).parents[1]
PAGE = ROOT / "docs/performance.md"

Measure = TypeVar("Measure", bound=Callable[..., list[str]])


class Missing(Exception):
    """A row needs something that this machine lacks."""


class Flagged(str):
    """A cell that is out of line. It is shown in bold."""

    reason: str

    def __new__(cls, text: str, reason: str) -> Self:
        cell = super().__new__(cls, f"**{text}**")
        cell.reason = reason
        return cell


class Table:
    """Named rows, each a function that measures its cells in an empty working directory."""

    def __init__(self, name: str, *headings: str) -> None:
        self.name, self.headings = name, headings
        self.rows: dict[str, Callable[[], list[str]]] = {}

    def add(self, name: str, measure: Callable[..., list[str]], *arguments: Any) -> None:
        """Declare one row."""
        self.rows[name] = functools.partial(measure, *arguments)

    def cases(self, name: str, *cases: tuple[Any, ...]) -> Callable[[Measure], Measure]:
        """Declare a row for each case: the function's arguments, which also fill in the name."""

        def declare(measure: Measure) -> Measure:
            for case in cases or [()]:
                self.add(name.format(*case), measure, *case)
            return measure

        return declare

    def head(self) -> str:
        """The first two lines, in Markdown."""
        return as_row(self.headings) + "\n" + "|---" * len(self.headings) + "|"


def as_row(cells: Iterable[str]) -> str:
    """A line of a Markdown table."""
    return f"| {' | '.join(cells)} |"


def write_into_page(table: Table, lines: list[str]) -> None:
    """Replace what stands between the table's two marks."""
    hardware = (
        f"{os.cpu_count()} cores of {platform.machine()} `{compiler.processor()}`, "
        f"with {compiler.vector_bits()}-bit vectors"
    )
    source = f"From `python -m benchmarks {table.name}` on {hardware}."
    before, _, after = re.split(
        f"(?s)(?<=<!-- {table.name} -->)(.*?)(?=<!-- end -->)", PAGE.read_text()
    )
    PAGE.write_text("\n".join([before, "", table.head(), *lines, "", source, "", after]))


def number(value: float) -> str:
    """Two digits, or three from 100 on."""
    rounded = float(f"{value:.{2 + (value >= 100)}g}")
    return f"{rounded:,.0f}" if rounded >= 10 else f"{rounded:#.2g}"


def duration(seconds: float) -> str:
    """In the unit that suits it."""
    units = {"s": 1, "ms": 1e-3, "µs": 1e-6}
    unit = next((name for name, size in units.items() if seconds >= size), "ns")
    return f"{number(seconds / units.get(unit, 1e-9))} {unit}"


def megabytes(size: float) -> str:
    """From bytes."""
    return f"{size / 1e6:,.0f} MB"


def at_least(value: float, target: float, show: Callable[[float], str] = number) -> str:
    """A cell that is flagged below its target."""
    return (
        show(value)
        if value >= target
        else Flagged(show(value), f"{show(value)}, under {show(target)}")
    )


def at_most(value: float, limit: float, show: Callable[[float], str] = number) -> str:
    """A cell that is flagged above its limit."""
    return (
        show(value)
        if value <= limit
        else Flagged(show(value), f"{show(value)}, over {show(limit)}")
    )


def beside(ours: float, peers: Mapping[str, float], target: float = 2) -> list[str]:
    """From times: ours, the best peer, how many times as fast we are, and the same for the rest."""
    best, *others = sorted(peers, key=peers.__getitem__)
    rest = ", ".join(f"{name} {number(peers[name] / ours)}" for name in others)
    return [duration(ours), best, at_least(peers[best] / ours, target), rest]


def alone(seconds: float, limit: float = float("inf")) -> list[str]:
    """The cells of `beside`, for a task that has no peer."""
    return [at_most(seconds, limit, duration), "", "", ""]


BESIDE = ("Time", "Best peer", "Times as fast", "Other peers")
"""The headings of those cells."""
