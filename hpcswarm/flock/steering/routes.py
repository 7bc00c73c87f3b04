"""FSM for the flock's centre: a route among walls (Charlesworth 2019, §4.9.3).

A meta-action flies straight on, left or right for a meta-step. The route takes the one under
which most sequences of meta-actions end without nearing a wall. The first levels of that tree are
searched exactly. Below them, poses merge on a lattice of places and headings, where one backward
pass counts for all poses at once.
"""

import math
import threading
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.flock.steering.parameters import Steering
from hpcswarm.flock.steering.plane import Pose, shown, turned
from hpcswarm.flock.steering.walls import clearances
from hpcswarm.numerics.arrays import Array, Complexes, Floats, Integers
from hpcswarm.numerics.elementary import directions

TURNS = np.array([0, 1, -1])
"""The meta-actions, in the order in which they win a tie: straight on, left and right."""

EXACT_LEVELS = 6
MOST_CELLS = 500_000
_HEADINGS = 48


class DeadEnd(InputError):
    """Every sequence of meta-actions comes too near a wall."""


class Branches(NamedTuple):
    """Meta-actions: their points (branches, steps), net left turns, and the first of each line."""

    points: Complexes
    turns: Integers
    firsts: Integers


class Planner:
    """Counts futures among walls, and extends one route as far as it is asked for."""

    def __init__(self, walls: Complexes, origin: Pose, rules: Steering, margin: float) -> None:
        if margin < rules.speed:
            raise InputError(f"margin = {margin:g}: must be at least a step, {rules.speed:g}")
        self._walls, self._origin, self._margin = walls, origin, margin
        self._horizon, self._turn = rules.meta_horizon, rules.tightest_turn * rules.meta_step
        # Each step is a chord of the arc: (actions, steps).
        chords = TURNS[:, None] * rules.tightest_turn * (np.arange(rules.meta_step) + 0.5)
        self._arcs = np.cumsum(rules.speed * directions(chords.ravel()).reshape(3, -1), axis=1)
        self._exact = min(self._horizon, EXACT_LEVELS)
        if self._horizon > self._exact:
            self._fill_lattice(rules.speed * rules.meta_step)
        self._points, self._turns, self._lock = [origin.place], 0, threading.Lock()

    def counts(self, place: complex, turns: int = 0) -> Floats:
        """The end points under each meta-action, from a place after so many net left turns."""
        *_, (points, net, firsts) = self.tree(place, turns, self._exact)
        if self._horizon == self._exact:
            return np.bincount(firsts, minlength=3).astype(np.float64)
        surviving = np.bincount(firsts, self._looked_up(points[:, -1], net), minlength=3)
        return np.asarray(surviving * float(3 ** (self._horizon - self._exact)), np.float64)

    def tree(self, place: complex, turns: int, levels: int) -> Iterator[Branches]:
        """The branches that keep clear of the walls, level by level."""
        places, net, firsts = np.array([place]), np.array([turns]), np.arange(3)
        for level in range(levels):
            points = self._flown(places, net).reshape(-1, self._arcs.shape[1])
            gaps = clearances(points.ravel(), self._walls).reshape(points.shape)
            clear = gaps.min(axis=1) >= self._margin
            places, net = points[clear, -1], (net[:, None] + TURNS).ravel()[clear]
            firsts = (np.repeat(firsts, 3) if level else firsts)[clear]
            yield Branches(points[clear], net, firsts)

    def route(self, first: int, last: int) -> Complexes:
        """The centre's places, one per step, from step `first` up to step `last`."""
        with self._lock:
            while len(self._points) < last:
                self._extend()
            return np.array(self._points[first:last])

    def _extend(self) -> None:
        place = self._points[-1]
        counts = self.counts(place, self._turns)
        if not counts.any():
            raise DeadEnd(
                f"no route from {shown(place)} keeps {self._margin:.4g} clear of the walls: "
                "change origin, lower margin, or raise meta_horizon or steer_limit"
            )
        action = np.argmax(counts >= counts.max() * (1 - 1e-5))
        self._points += self._flown(np.array([place]), np.array([self._turns]))[0, action].tolist()
        self._turns += int(TURNS[action])

    def _flown(self, places: Complexes, turns: Integers) -> Complexes:
        """The points of each meta-action from each pose: (poses, actions, steps)."""
        facings = turned(directions(turns.astype(np.float64) * self._turn), self._origin.facing)
        return np.asarray(places[:, None, None] + turned(self._arcs, facings[:, None, None]))

    def _fill_lattice(self, stride: float) -> None:
        """For every pose of the lattice, the part of its sequences that survive."""
        self._cell, border = min(self._margin / 2, stride / 5), self._margin + 2 * stride
        x, y = self._walls.real, self._walls.imag
        self._corner = complex(x.min() - border, y.min() - border)
        shape = [math.ceil((np.ptp(values) + 2 * border) / self._cell) for values in (x, y)]
        if math.prod(shape) > MOST_CELLS:
            raise InputError(
                f"the walls span {shape[0]:,} by {shape[1]:,} cells of {self._cell:g}, and the "
                f"limit is {MOST_CELLS:,} cells: raise meta_step and margin"
            )
        columns, rows = np.indices(shape)
        cells = self._corner + self._cell * (columns + 1j * rows)
        gaps = clearances(cells.ravel(), self._walls).reshape(shape).astype(np.float32)
        # Headings count from the origin's, and offsets are in cells.
        facings = directions(np.arange(_HEADINGS) * math.tau / _HEADINGS)
        arcs = turned(self._arcs, turned(facings, self._origin.facing)[:, None, None])
        arcs *= 1 / self._cell
        clear = np.ones((_HEADINGS, 3, *shape), np.bool_)
        for heading, action, step in np.ndindex(arcs.shape):
            nearest = _shifted(gaps, arcs[heading, action, step], border)
            clear[heading, action] &= nearest >= self._margin
        self._surviving = np.ones((_HEADINGS, *shape), np.float32)
        for _ in range(self._horizon - self._exact):
            later, self._surviving = self._surviving, np.zeros_like(self._surviving)
            for heading, action in np.ndindex(_HEADINGS, 3):
                whole, part = divmod(heading + float(self._in_bins(TURNS[action])), 1)
                low, high = later[int(whole) % _HEADINGS], later[int(whole + 1) % _HEADINGS]
                beyond = _shifted(low + part * (high - low), arcs[heading, action, -1], 1)
                self._surviving[heading] += clear[heading, action] * beyond / 3

    def _in_bins(self, turns: Integers) -> Floats:
        return turns.astype(np.float64) * (self._turn * _HEADINGS / math.tau)

    def _looked_up(self, places: Complexes, turns: Integers) -> Floats:
        """The nearest pose's value. A pose beyond the lattice is taken to be free of the walls."""
        cells = (places - self._corner) * (1 / self._cell)
        nearest = np.rint([cells.real, cells.imag, self._in_bins(turns)])
        columns, rows, headings = nearest.astype(int)
        _, width, height = self._surviving.shape
        within = (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
        found = self._surviving[headings % _HEADINGS, columns * within, rows * within]
        return np.where(within, found, 1.0)


def _shifted(values: Array, offset: complex, beyond: float) -> Array:
    """The values that lie `offset` cells from each cell, by bilinear interpolation."""
    for shift in (float(offset.real), float(offset.imag)):
        whole, part = divmod(shift, 1)
        reach = abs(int(whole)) + 1
        padded = np.full((len(values) + 2 * reach, values.shape[1]), beyond, np.float32)
        padded[reach:-reach] = values
        low, high = (padded[reach + int(whole) + k :][: len(values)] for k in (0, 1))
        values = (low + part * (high - low)).T
    return values
