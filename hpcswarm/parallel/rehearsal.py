"""What a piece of work would cost, from a small part of it."""

import contextlib
import time
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from hpcswarm.numerics.arrays import Array
from hpcswarm.parallel.team import Team
from hpcswarm.parameters import Progress

Work: TypeAlias = Callable[[Team, Progress | None], Any]

TRIAL_SECONDS = 0.2


class Cost(NamedTuple):
    """Seconds on one core, of rank 0's own work and of maps, and bytes on the busiest node."""

    serial: float
    shared: float
    memory: float


def rehearse(work: Work, team: Team) -> Cost:
    """The work's maps evaluate only a sample, and it ends once its progress shows its pace.

    Args:
        work: Its results are thrown away, and they are wrong.
        team: The one that would do the work, and so must have the memory for it.
    """
    with contextlib.closing(_Rehearsal(team)) as rehearsal, contextlib.suppress(_Enough):
        work(rehearsal, rehearsal.progress)
    serial, shared = rehearsal.spent().tolist()
    return Cost(serial, shared, rehearsal.memory)


class _Enough(Exception):
    """The rest of the work would go on at the same pace."""


class _Rehearsal(Team):
    """A team of one thread, with a clock that runs as if all of the work were done."""

    def __init__(self, real: Team) -> None:
        super().__init__()
        self.threads, self.memory, self._real = [1], real.require_memory(0), real
        self._first: tuple[float, int, Array] | None = None
        self._spared = np.array([-time.perf_counter(), 0])

    def spent(self) -> Array:
        return np.asarray(self._spared + np.array([time.perf_counter(), 0]))

    def require_memory(self, per_thread: float, per_rank: float = 0, rank_0: float = 0) -> float:
        self.memory = max(self.memory, self._real.require_memory(per_thread, per_rank, rank_0))
        return self.memory

    def map(self, work: Callable[..., Array], count: int, /, *arguments: Any, **_: bool) -> Array:
        began, order, size = time.perf_counter(), np.random.default_rng(0).permutation(count), 1
        while True:
            tried = time.perf_counter()
            rows = work(order[:size], *arguments)
            if (seconds := time.perf_counter() - tried) > TRIAL_SECONDS or size == count:
                break
            size = min(3 * size, count)
        rows = np.resize(rows, (count, *rows.shape[1:]))
        self._spared += began - time.perf_counter(), seconds * count / size
        return rows

    def progress(self, done: int, total: int) -> None:
        # What comes before the first report is done only once.
        began, first, spent = self._first = self._first or (time.perf_counter(), done, self.spent())
        if done > first and time.perf_counter() - began > TRIAL_SECONDS:
            self._spared += (self.spent() - spent) * (total - done) / (done - first)
            raise _Enough
