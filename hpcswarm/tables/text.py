"""From a file to lines, and from a line to cells and numbers."""

import contextlib
import csv
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from hpcswarm.errors import InputError

MOST_BYTES = 1_000_000_000

_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.I | re.ASCII)
# Neither a spreadsheet's #N/A or #DIV/0! nor the name "fish #3" holds a comment.
_COMMENT = re.compile(r"^\s*(%|//).*|(^\s*|(?<=\d)\s*|\s(?=# ))#(?!N/A|[A-Z/0]+[!?]).*")


@contextlib.contextmanager
def opened(path: Path) -> Iterator[TextIO]:
    """A user's text file."""
    try:
        if path.stat().st_size > MOST_BYTES:
            raise InputError(
                f"{path} is larger than the limit of {MOST_BYTES // 10**9} GB for text"
            )
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            yield file
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_text(path: Path) -> str:
    """The text of a user's file."""
    with opened(path) as file:
        return file.read()


def numbered_lines(file: TextIO) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, made `plain`."""
    for number, line in enumerate(map(plain, file), 1):
        if not line.isspace():
            yield number, line.rstrip("\n")


def plain(text: str) -> str:
    """Without a word processor's minus signs and spaces."""
    return text.replace("\N{MINUS SIGN}", "-").replace("\N{NO-BREAK SPACE}", " ")


def without_comment(line: str) -> str:
    """The line up to any comment."""
    return _COMMENT.sub("", line) if "#" in line or "%" in line or "//" in line else line


def split(line: str, delimiter: str) -> list[str]:
    """A line's cells, which may still have spaces round them. " " stands for any white space."""
    if '"' not in line:
        return line.split(delimiter.strip(" ") or None)
    if delimiter == " ":
        line = " ".join(line.split())
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return [line]


def rows_in(text: str, delimiter: str) -> list[list[str]]:
    """The cells of every line, without comments."""
    lines = plain(text).removesuffix("\n").split("\n")
    if any(mark in text for mark in ('"', "#", "%", "//")):
        return [split(without_comment(line), delimiter) for line in lines]
    return list(map(str.split, lines, itertools.repeat(delimiter.strip(" ") or None)))


def number_in(cell: str) -> float | None:
    """The number that a cell holds, with a decimal point or comma."""
    cell = (re.sub(r",(?=\d)", ".", cell) if "," in cell else cell).strip()
    return float(cell) if _NUMBER.fullmatch(cell) else None
