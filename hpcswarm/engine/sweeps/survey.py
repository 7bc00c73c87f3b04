"""Check every point of a model's grid before any work, and see what they will cost."""

import logging
import os
from typing import NamedTuple

import numpy as np

from hpcswarm.engine.provenance import Header
from hpcswarm.engine.sweeps.grid import Grid, Value
from hpcswarm.model import Model, State
from hpcswarm.numerics.arrays import Floats

BYTES_PER_CELL = 200
"""What rank 0 holds per cell, with a handful of numbers as results."""


class Survey(NamedTuple):
    """Each point's `work`, and the points that need the least work, the most, and most memory.

    `user_code` names the user's functions that any point calls, and `input_files` those it reads.
    """

    work: Floats
    cheapest: Model
    dearest: Model
    largest: Model
    user_code: list[str]
    input_files: list[str]


def read_varied_files(model: Model, grid: Grid, earlier: Header | None) -> None:
    """Fill `grid.contents`, so that no cell reads a file. What an `earlier` job read stands."""
    kept = earlier.contents if earlier else {}
    grid.contents = {
        name: {file: held for file, held in files.items() if not _is_file(file)}
        for name, files in kept.items()
    }
    unread = {(name, value) for name in grid.vary for value in grid.vary[name] if _is_file(value)}
    for values in grid.points() if unread else ():
        for name, file in values.items():
            if isinstance(file, str) and (name, file) in unread:
                unread.remove((name, file))
                held = model.replace(**values).model_dump(mode="json")[name]
                before = kept.get(name, {}).get(file, held)
                grid.contents.setdefault(name, {})[file] = before
                if before != held:
                    logging.getLogger("hpcswarm").warning(
                        "%s has changed since the sweep began. What it held then is used.", file
                    )


def _is_file(value: Value) -> bool:
    return isinstance(value, str) and os.path.isfile(os.path.expanduser(value))


def survey(model: Model, grid: Grid, start: State | None) -> Survey:
    """Raises `InputError` for the first point that the model refuses."""
    work: list[float] = []
    user_code: set[str] = set()
    files: set[str] = set()
    for values in grid.points():
        point = model.replace(**values)
        point = point.starting_from(start) if start else point
        point.check()
        user_code.update(point.user_code())
        files.update(point.input_files())
        if not work:
            cheapest = dearest = largest = point
        work.append(point.work())
        cheapest = min(cheapest, point, key=lambda other: other.work())
        dearest = max(dearest, point, key=lambda other: other.work())
        largest = max(largest, point, key=lambda other: other.memory())
    return Survey(np.array(work), cheapest, dearest, largest, sorted(user_code), sorted(files))
