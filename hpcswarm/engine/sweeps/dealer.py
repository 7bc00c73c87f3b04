"""Rank 0's books during a sweep: what is done, what comes next, and the checkpoints."""

import collections
import math
import shutil

import numpy as np

from hpcswarm.engine.clock import Clock
from hpcswarm.engine.journal import Journal
from hpcswarm.engine.sweeps.cells import BATCH_SECONDS, Answer, Task
from hpcswarm.engine.sweeps.results import Results
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.parameters import Progress

_LARGEST_BATCH = 1 << 16


class CellDealer:
    """Deals the cells that are not done, in batches sized by the time that cells have taken.

    Args:
        results: What is done already. This grows.
        keys, seeds: Each cell's.
        work: The expected cost of each cell of a model. The costliest go first.
        multiple: Batches are multiples of this size.
        journal: Where checkpoints go, if anywhere.
    """

    def __init__(
        self,
        results: Results,
        keys: Array,
        seeds: Integers,
        work: Floats | None,
        multiple: int,
        journal: Journal | None,
        clock: Clock,
        progress: Progress | None,
    ) -> None:
        self._results, self._keys, self._seeds, self._multiple = results, keys, seeds, multiple
        self._journal, self._clock, self._progress = journal, clock, progress
        missing = np.flatnonzero(~results.done)
        if work is not None:
            missing = missing[np.argsort(-work[missing], kind="stable")]
        # Cells that failed before come last, lest they use up every allocation.
        failed = results.tried()[missing]
        self._waiting = collections.deque[Integers](
            filter(len, (missing[~failed], missing[failed]))
        )
        self._undealt = self.remaining = len(missing)
        self._unsaved: list[Integers] = []
        self._size, self._cells_save = 1.0, work is not None

    def deal(self, places: int, queued: int) -> Task | None:
        """The next batch. Batches shrink towards the end, so that all places finish together."""
        if self._undealt <= queued * places:
            return None
        size = min(self._size, self._undealt / (3 * places), _LARGEST_BATCH)
        size = math.ceil(size / self._multiple) * self._multiple
        cells = self._waiting.popleft()
        if len(cells) > size:
            self._waiting.appendleft(cells[size:])
        cells = cells[:size]
        self._undealt -= len(cells)
        return Task(cells, self._keys[cells], self._seeds[cells])

    def collect(self, answer: Answer) -> None:
        """Book a batch, and put back the cells that it left."""
        tried = answer.results.tried()
        self._results.absorb(answer.cells, answer.results)
        if not tried.all():
            self._waiting.appendleft(answer.cells[~tried])
            self._undealt += int((~tried).sum())
        if count := int(tried.sum()):
            self._unsaved.append(answer.cells[tried])
            self.remaining -= count
            self._size = min(8 * count, BATCH_SECONDS * count / max(answer.seconds, 1e-9))
            if not self._cells_save:
                self._clock.tick(answer.seconds / count)

    def attend(self) -> None:
        """Report progress, watch the wall time, and save when that is due."""
        if self._progress:
            self._progress(len(self._keys) - self.remaining, len(self._keys))
        self._clock.tick()
        if self._clock.stop or self._clock.checkpoint_is_due():
            self.save()

    def save(self) -> None:
        """Write the cells finished since the last checkpoint, then drop their own checkpoints."""
        if not (self._journal and self._unsaved):
            return
        cells, journal = np.concatenate(self._unsaved), self._journal
        arrays = self._results.flattened(cells) | {"keys": self._keys[cells]}
        journal.write(max(journal.numbers(), default=0) + 1, arrays)
        self._unsaved = []
        self._clock.saved()
        done = self._keys[cells[self._results.done[cells]]]
        for folder in journal.running():
            if np.uint64(int(folder.name, 16)) in done:
                shutil.rmtree(folder, ignore_errors=True)
