"""Sweeps of swarms on the built-in functions, and the settings that several studies use."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from hpcswarm.engine.sweeps.storage import Sweep
from hpcswarm.numerics.arrays import Array, Floats
from hpcswarm.numerics.lanes import WIDTH
from hpcswarm.pso import Trials, trials
from hpcswarm.pso.functions import by_name, cec2013
from hpcswarm.studies.lab import Lab

Digest = Callable[[Trials], dict[str, Array]]

EVALUATIONS_PER_DIMENSION, RUNS_ON_CEC = 10_000, 51

BRATTON_KENNEDY = {"dim": 30, "particles": 30, "iterations": 10_000}
"""The protocol of tables 4.1 to 4.6."""

CRITICALITY = {
    "objective": "schwefel",
    "dim": 20,
    "begin": "domain",
    "iterations": 50_000,
    "every": 1,
    # A burst may be of any size, so only a swarm that nears overflow is given up.
    "limit": 1e100,
}
"""The conditions of sections 4.4.1 to 4.4.3."""
DIAGONAL = 1000 * math.sqrt(20)
"""That of their domain."""


def until_runaway(sizes: Floats) -> Floats:
    """One run's sizes, up to when it last fitted the domain: a runaway is no burst."""
    return sizes[: np.flatnonzero(sizes < DIAGONAL)[-1] + 1]


def _nothing(found: Trials) -> dict[str, Array]:
    return {}


def swarms(
    lab: Lab, name: str, runs: int, *axes: Mapping[str, Any], digest: Digest = _nothing
) -> Sweep:
    """Sweep over crossed axes. The result has each run's final error as `cost`, and `diverged`.

    Args:
        axes: Arguments of `_batch`, as lists that go together or as single values.
        digest: Gives further results from the histories, with a row for each run.
    """
    vary = {
        argument: column
        for axis in axes
        for argument, column in zip(axis, np.broadcast_arrays(*axis.values()), strict=True)
    }
    columns = {argument: np.atleast_1d(column).tolist() for argument, column in vary.items()}
    cells, zipped = functools.partial(_batches, digest), [list(axis) for axis in axes]
    # A batch that spans two points of the grid wastes lanes on both.
    runs = lab.runs(runs)
    batch = min(runs, 4 * WIDTH) if runs % WIDTH else WIDTH
    return lab.sweep(name, cells, columns, zipped=zipped, repeats=runs, batch=batch)


def cec_protocol(numbers: list[int], dim: int) -> dict[str, Any]:
    """An axis of CEC2013 functions, each with the competition's budget."""
    cec2013(1, dim)  # Missing data are reported before any work.
    functions = [f"cec2013:{number}" for number in numbers]
    return {"objective": functions, "dim": dim, "evaluations": EVALUATIONS_PER_DIMENSION * dim}


def _batches(digest: Digest, seed: Array, **columns: Array) -> dict[str, Array]:
    """One batch of cells may span several points of the grid."""
    points = zip(*(column.tolist() for column in columns.values()), strict=True)
    parts = []
    for point, cells in itertools.groupby(zip(points, seed, strict=True), lambda cell: cell[0]):
        found = _batch([seed for _, seed in cells], **dict(zip(columns, point, strict=True)))
        parts.append({"cost": found.error, "diverged": found.diverged} | digest(found))
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _batch(
    seeds: list[int],
    objective: str,
    dim: int,
    *,
    particles: int = 25,
    iterations: int = 0,
    evaluations: int = 0,
    every: int = 0,
    bound: float = 0,
    begin: str = "corner",
    **rules: Any,
) -> Trials:
    """Runs at one point of the grid.

    Args:
        evaluations: A budget in place of `iterations`. The start and points outside count too.
        every: The iterations from one entry of the histories to the next.
        bound: The domain's half-width, if it is not the function's own.
        begin: Whether particles begin in the function's "corner" or all over the "domain".
    """
    subject = by_name(objective, dim)
    bounds: Floats = np.sign(subject.bounds) * bound if bound else subject.bounds
    start = bounds if begin == "domain" else subject.start_bounds
    subject = dataclasses.replace(subject, bounds=bounds, start_bounds=start)
    iterations = iterations or evaluations // particles - 1
    record = range(0, iterations + 1, every) if every else ()
    rules |= {"preset": "thesis", "particles": particles}
    return trials(subject, seeds, iterations=iterations, record=record, **rules)
