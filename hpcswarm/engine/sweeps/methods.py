"""Functions of our own whose sweeps, like a model's, can go on from their file alone."""

from collections.abc import Iterable, Mapping
from typing import Any, Protocol, runtime_checkable

import numpy as np

from hpcswarm.engine.estimates import Estimate
from hpcswarm.engine.sweeps.grid import Grid
from hpcswarm.engine.sweeps.survey import BYTES_PER_CELL
from hpcswarm.model import State
from hpcswarm.parallel.team import Team

_TRIALS, _BYTES_ON_DISK = 5, 100


@runtime_checkable
class Method(Protocol):
    """A sweep's function. Its class makes it again from `parameters`, the points and `start`.

    Attributes:
        name: Its key in the registry.
        parameters: The fixed settings, as JSON.
        start: The contents of the files that those name.
        functions: The user's functions that it calls.
    """

    name: str
    parameters: dict[str, Any]
    start: State | None
    functions: list[str]

    def __init__(
        self,
        parameters: Mapping[str, Any],
        points: Iterable[Mapping[str, Any]],
        start: State | None = None,
    ) -> None:
        """This runs none of the user's code."""

    def __call__(self, **point: Any) -> Mapping[str, float]:
        """One cell's results."""

    def seconds(self, **point: Any) -> float:
        """About how long one cell takes, from a short trial."""


def estimate_method(method: Method, grid: Grid, team: Team) -> Estimate:
    """The cost of a sweep with one thread per rank, from cells spread over its grid."""
    memory = team.require_memory(0, rank_0=grid.size * BYTES_PER_CELL)
    columns = grid.values_of(np.unique(np.linspace(0, grid.size - 1, _TRIALS).astype(np.int64)))
    rows = list(zip(*columns.values(), strict=True)) or [()]
    # The first trial loads the kernels.
    _, *times = (method.seconds(**dict(zip(columns, r, strict=True))) for r in (rows[0], *rows))
    total, ranks = grid.size * float(np.mean(times)), len(team.threads)
    return Estimate(total, max(total / ranks, *times), ranks, memory, grid.size * _BYTES_ON_DISK)
