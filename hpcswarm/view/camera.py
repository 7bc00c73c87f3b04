"""A camera that follows the main swarm, or stands before a periodic box or an arena."""

import numpy as np

from hpcswarm.analysis.groups import group_labels
from hpcswarm.analysis.tracks import Frame, Tracks
from hpcswarm.numerics.arrays import Flags, Floats, Integers

# How much of the way to its goal the camera goes in one frame.
_EASE = 0.1
# A group is worth a look if it has this part of the main swarm's size, within so many of its radii.
_LEAST_SIZE, _FARTHEST, _FARTHEST_WITHOUT_MAJORITY = 0.15, 12, 40
_WIDER_FOR_SCENERY = 2.5


def in_view(positions: Floats, labels: Integers, link: float) -> Flags:
    """The main swarm and the large groups near it, such as the other half of a dividing cell."""
    sizes = np.bincount(labels)
    distances = np.linalg.norm(positions - positions[labels == 0].mean(axis=0), axis=1)
    radii = _FARTHEST if 2 * sizes[0] > len(labels) else _FARTHEST_WITHOUT_MAJORITY
    is_near = np.bincount(labels, distances) / sizes <= radii * max(
        distances[labels == 0].max(), link
    )
    is_shown: Flags = is_near & (sizes >= _LEAST_SIZE * sizes[0])
    return is_shown[labels]


class Camera:
    """It moves with the swarm, and eases over the jumps when that splits or agents go missing.

    Attributes:
        centre: The point in the middle of the view.
        reach: How far from there it needs to see.
    """

    def __init__(self, tracks: Tracks) -> None:
        self.centre: Floats = np.zeros(tracks.dimensions)
        self.reach, self._tracks = tracks.link, tracks
        self._last: Frame | None = None
        walls = [line.points for line in tracks.scenery if line.kind == "arena"]
        corners = np.concatenate(walls) if walls else np.outer([0, 1], tracks.box or ())
        # In a vast arena, the agents would be too small to see.
        self._stands = bool(
            tracks.box or (walls and np.ptp(corners, axis=0).max() < 100 * tracks.link)
        )
        if self._stands:
            self.centre = (corners.min(axis=0) + corners.max(axis=0)) / 2
            # The margin holds a caption. A cube may show any of its diagonals.
            self.reach = np.ptp(corners, axis=0).max() * (0.62 if tracks.dimensions == 2 else 0.9)

    def follow(self, frame: Frame) -> None:
        """Move on to the next frame."""
        if self._stands or not len(frame.ids):
            return
        link = self._tracks.link
        members = in_view(frame.positions, group_labels(frame.positions, link), link)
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
        wanted = 1.1 * np.linalg.norm(swarm - self.centre, axis=1).max() + link
        wanted *= _WIDER_FOR_SCENERY if self._tracks.scenery or self._tracks.predator_radius else 1
        # Zooming out is urgent, and zooming in is not.
        self.reach += float((wanted - self.reach) * (ease if wanted < self.reach else ease**0.5))
        self._last = frame
