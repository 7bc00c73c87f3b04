"""The frames of any swarm, simulated or filmed, read a few at a time."""

import dataclasses
import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hpcswarm.analysis.measures import nearest_neighbour
from hpcswarm.analysis.periodic import Box
from hpcswarm.errors import InputError
from hpcswarm.model import Line
from hpcswarm.numerics.arrays import Array, Floats, Integers

_BLOCK_VALUES = 500_000
_LINK_IN_SPACINGS, _SAMPLE = 4, 30


class Frame(NamedTuple):
    """The agents that are present at one time. A velocity or direction may be NaN.

    Attributes:
        number: A simulation's step, or a film's frame.
        ids: (present,), ascending, from 0 to below `Tracks.agents`.
        positions, velocities, directions: (present, 2 or 3). Directions are unit vectors.
        predators: The positions of any that are about. They are no part of the swarm.
    """

    number: int
    ids: Integers
    positions: Floats
    velocities: Floats
    directions: Floats
    species: Integers
    predators: Floats | None = None


class Species(NamedTuple):
    """A kind of agent. Its colour is red, green and blue from 0 to 1, if it has one of its own."""

    name: str
    colour: tuple[float, float, float] | None = None


@dataclasses.dataclass(frozen=True)
class Tracks:
    """A sequence of frames.

    Attributes:
        numbers: Each frame's `number`.
        read: Gives the frames at some indices into `numbers`, which are evenly spaced.
        radius: A body's, if it is known.
        tangent: Whether a body covers its true outline, asin(R/d), and not atan(R/d).
        axes: A body's semi-axes along and across its direction, in radii.
        settled: The first frame number that counts towards averages.
        unit: What `numbers` count.
        times: Each frame's time, if the source has a clock.
        labels: What the source calls each agent, if not its index.
        box: The periodic box, which holds all positions.
        species: Those that the frames' numbers stand for, if the source tells agents apart.
        scenery: What to draw behind the agents.
        predator_radius: 0 if there are never any predators.
    """

    numbers: Integers = dataclasses.field(repr=False)
    agents: int
    dimensions: int
    read: Callable[[range], list[Frame]] = dataclasses.field(repr=False)
    radius: float | None = None
    given_link: float | None = None
    tangent: bool = True
    axes: tuple[float, float] = (1.0, 1.0)
    settled: int = 0
    unit: str = "frame"
    times: Floats | None = dataclasses.field(default=None, repr=False)
    labels: Array | None = dataclasses.field(default=None, repr=False)
    box: Box = None
    species: Sequence[Species] = ()
    scenery: Sequence[Line] = dataclasses.field(default=(), repr=False)
    predator_radius: float = 0.0

    def __len__(self) -> int:
        return len(self.numbers)

    def blocks(self, indices: range) -> Iterator[list[Frame]]:
        """Frames in lists that fit easily in memory."""
        size = min(max(1, _BLOCK_VALUES // self.agents // self.dimensions), 1000)
        return (self.read(indices[first : first + size]) for first in range(0, len(indices), size))

    def frames(self, indices: range | None = None) -> Iterator[Frame]:
        """Some frames, or all."""
        chosen = range(len(self)) if indices is None else indices
        return (frame for block in self.blocks(chosen) for frame in block)

    def frame(self, number: int | None = None) -> Frame:
        """One frame, chosen as in `index_of`."""
        index = self.index_of(number)
        return self.read(range(index, index + 1))[0]

    def index_of(self, number: int | None) -> int:
        """Where a frame is in `numbers`. A negative number counts from the end, and None is -1."""
        number = -1 if number is None else number
        found = [len(self) + number] if number < 0 else np.flatnonzero(self.numbers == number)
        if not len(found) or found[0] < 0:
            first, last = self.numbers[[0, -1]]
            raise InputError(f"frame {number} was not recorded: choose one from {first} to {last}")
        return int(found[0])

    @functools.cached_property
    def link(self) -> float:
        """The distance that links agents: unless given, four times their usual spacing."""
        if self.given_link:
            return self.given_link
        spacings = self._spacings(self.frames(range(0, len(self), math.ceil(len(self) / _SAMPLE))))
        # The animals may be in view in only a few of the frames.
        spacings = spacings if len(spacings) or self.agents < 2 else self._spacings(self.frames())
        apart = spacings[spacings > 0]
        return _LINK_IN_SPACINGS * float(np.median(apart)) if len(apart) else 1.0

    def _spacings(self, frames: Iterator[Frame]) -> Floats:
        crowded = (frame.positions for frame in frames if len(frame.ids) > 1)
        sample = itertools.islice(crowded, _SAMPLE)
        return np.concatenate([[], *(nearest_neighbour(places, self.box) for places in sample)])


def box_edges(low: Floats, high: Floats) -> list[Floats]:
    """The two ends of each edge of a rectangle or a cuboid."""
    corners = itertools.product(*zip(low, high, strict=True))
    pairs = (np.array(pair) for pair in itertools.combinations(corners, 2))
    return [ends for ends in pairs if np.count_nonzero(ends[0] != ends[1]) == 1]
