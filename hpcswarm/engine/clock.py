"""The times of the next checkpoint and of the end of the wall time."""

import math
import time

from hpcswarm.engine.settings import Pace
from hpcswarm.parallel.stop import Stop


class Clock:
    """Starts when it is made, and tells `stop` when the wall time runs out."""

    def __init__(self, pace: Pace, stop: Stop) -> None:
        self._saved = self._ticked = time.monotonic()
        self.pace, self.stop = pace, stop
        self.deadline = self._ticked + (pace.walltime or math.inf)

    def tick(self, expected: float = 0) -> None:
        """Call this after each piece of work. It asks to stop if another would not fit."""
        now = time.monotonic()
        if now + max(expected, now - self._ticked) > self.deadline:
            self.stop.request("the wall time")
        self._ticked = now

    def checkpoint_is_due(self) -> bool:
        """Whether to save now."""
        return time.monotonic() - self._saved >= self.pace.checkpoint

    def saved(self) -> None:
        """Call this after each checkpoint."""
        self._saved = time.monotonic()
