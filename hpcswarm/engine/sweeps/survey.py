"""Check every point of a model's grid before any work, and see what they will cost."""

from typing import Any, NamedTuple

import numpy as np

from hpcswarm.engine.sweeps.grid import Grid
from hpcswarm.engine.sweeps.inputs import Inputs
from hpcswarm.model import Model, State
from hpcswarm.numerics.arrays import Floats

BYTES_PER_CELL = 200
"""What rank 0 holds per cell, with a handful of numbers as results."""


class Survey(NamedTuple):
    """Each point's `work`, and the points that need the least work, the most, and most memory.

    `user_code` names the user's functions that any point calls, and `input_files` those it reads.
    `fixed` has the parameters that all points share. A default may follow a varied parameter.
    """

    work: Floats
    cheapest: Model
    dearest: Model
    largest: Model
    user_code: list[str]
    input_files: list[str]
    fixed: dict[str, Any]


def survey(model: Model, grid: Grid, start: State | None, inputs: Inputs | None = None) -> Survey:
    """Raises `InputError` for the first point that the model refuses."""
    work: list[float] = []
    user_code: set[str] = set()
    files: set[str] = set()
    first, varied = model.replace(**next(grid.points())), set(grid.vary)
    for values in grid.points():
        point = model.replace(**values)
        varied.update(n for n in type(model).model_fields if getattr(point, n) != getattr(first, n))
        point = point.starting_from(start) if start else point
        files.update(point.input_files())
        point = inputs.read_by(point) if inputs else point
        point.check()
        user_code.update(point.user_code())
        if not work:
            cheapest = dearest = largest = point
        work.append(point.work())
        cheapest = min(cheapest, point, key=lambda other: other.work())
        dearest = max(dearest, point, key=lambda other: other.work())
        largest = max(largest, point, key=lambda other: other.memory())
    extremes, fixed = (cheapest, dearest, largest), first.model_dump(mode="json", exclude=varied)
    return Survey(np.array(work), *extremes, sorted(user_code), sorted(files), fixed)
