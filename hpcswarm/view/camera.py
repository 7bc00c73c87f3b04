"""A camera that follows the main swarm."""

import numpy as np

from hpcswarm.analysis.groups import main_swarm
from hpcswarm.analysis.tracks import Frame
from hpcswarm.numerics.arrays import Floats

# How much of the way to its goal the camera goes in one frame.
_EASE = 0.1


class Camera:
    """It moves with the swarm, and eases over the jumps when that splits or agents go missing.

    Attributes:
        centre: The point in the middle of the view.
        reach: How far from there it needs to see.
    """

    def __init__(self, link: float, dimensions: int) -> None:
        self.centre: Floats = np.zeros(dimensions)
        self.reach = self._link = link
        self._last: Frame | None = None

    def follow(self, frame: Frame) -> None:
        """Move on to the next frame."""
        if not len(frame.ids):
            return
        members = main_swarm(frame.positions, self._link)
        swarm, ease = frame.positions[members], 1.0
        if self._last is not None:
            _, now, then = np.intersect1d(
                frame.ids[members], self._last.ids, True, return_indices=True
            )
            if len(now):
                self.centre = self.centre + (swarm[now] - self._last.positions[then]).mean(axis=0)
                ease = _EASE
        self.centre = self.centre + ease * (
            (swarm.min(axis=0) + swarm.max(axis=0)) / 2 - self.centre
        )
        wanted = 1.1 * np.linalg.norm(swarm - self.centre, axis=1).max() + self._link
        # Zooming out is urgent, and zooming in is not.
        self.reach += float((wanted - self.reach) * (ease if wanted < self.reach else ease**0.5))
        self._last = frame
