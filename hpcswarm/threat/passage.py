"""When, and how likely, a particle with a given drift is captured."""

import dataclasses
import functools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Floats
from hpcswarm.threat import history
from hpcswarm.threat.courses import Given
from hpcswarm.threat.march import MANY_PANELS, SMALLEST, march
from hpcswarm.threat.parameters import TOLERANCE, Encounter, only_within, out_of_reach
from hpcswarm.threat.path import Path, path_of
from hpcswarm.threat.pieces import Pieces


@dataclasses.dataclass(frozen=True)
class Passage:
    """The first passage of a particle. Each method takes a number or an array, and gives the same.

    Attributes:
        capture_probability: That of meeting the threat within the duration.
        error: An estimate from above of its absolute error, which holds for `captured` too.
    """

    capture_probability: float
    error: float
    path: Path = dataclasses.field(repr=False)
    _panels: Floats = dataclasses.field(repr=False)

    @property
    def times(self) -> Floats:
        """Times from 0 to the duration, which lie close wherever the density changes fast."""
        duration = self.path.encounter.duration
        nodes = self.path.clock.time_of(self._panels[history.TIMES :: history.ROWS, 1:-1].ravel())
        return np.union1d(nodes.clip(0, duration), np.linspace(0, duration, 201))

    def drift(self, times: ArrayLike) -> Any:
        """v(t)."""
        return self.path.drift.at(self._within(times))[()]

    def density(self, times: ArrayLike) -> Any:
        """j(t), the probability of capture per unit time."""
        times = self._within(times)
        by_clock = self._density.at(self.path.clock.at(times))
        return np.maximum(by_clock * self.path.diffusivity.at(times), 0)

    def captured(self, times: ArrayLike) -> Any:
        """The probability of capture up to each time."""
        clocks = self.path.clock.at(self._within(times))
        return self._density.integral().at(clocks).clip(0, self.capture_probability)[()]

    def surviving_density(self, positions: ArrayLike, time: float | None = None) -> Any:
        """P(x, t) of the particles that are still free, by default at the end (eq. 5.21)."""
        moment = self._within(self.path.encounter.duration if time is None else float(time))
        distances = np.asarray(positions, np.float64) - self.path.boundary.at(moment)
        clock = self.path.clock.at(moment)
        if not (moment > 0 and clock > 0 and np.isfinite(distances).all()):
            raise InputError("the surviving density needs finite positions, and a time after 0")
        begun = int(np.searchsorted(self._density.edges[:-1], clock))
        gap = float(self.path.gap.at(clock))
        densities = history.surviving(self._panels, begun, float(clock), gap, distances.flatten())
        return np.maximum(densities.reshape(distances.shape), 0)

    def positions(self, count: int = 201) -> Floats:
        """Evenly spaced positions that take in all who survive to the end."""
        end = np.array(self.path.encounter.duration)
        clock = self.path.clock.at(end)
        gap, reach = float(self.path.gap.at(clock)), 9 * float(np.sqrt(clock))
        distances = np.linspace(max(gap - reach, 0), max(gap, 0) + reach, count)
        return distances + self.path.boundary.at(end)

    @functools.cached_property
    def _density(self) -> Pieces:
        times = self._panels[history.TIMES :: history.ROWS]
        series = self._panels[history.DENSITY :: history.ROWS].copy()
        return Pieces(np.append(times[:, 0], times[-1, -1]), series, np.zeros(len(series)))

    def _within(self, times: ArrayLike) -> Floats:
        times, duration = np.asarray(times, np.float64), self.path.encounter.duration
        if not ((times >= 0) & (times <= duration * (1 + 1e-12))).all():
            raise InputError(f"times must lie from 0 to the duration, {duration:g}")
        return times


def first_passage(
    x0: float,
    drift: Given = 0.0,
    *,
    boundary: Given = 0.0,
    diffusivity: Given = 1.0,
    duration: float = 1.0,
    tolerance: float = TOLERANCE,
) -> Passage:
    """Solve for the capture of a particle that obeys dX = v dt + √(2D) dW.

    Args:
        x0: Where it starts, above the boundary.
        drift: v(t), away from the threat. Like the next two it may be a number, a function of
            time, a `Table`, the name of a table's file, or `file.py:name`.
        boundary: B(t), where the threat is. It must not jump.
        diffusivity: D(t).
        duration: T, how long the threat lasts.
        tolerance: The greatest relative error of the capture probability.

    Raises:
        ToleranceError: If that cannot be reached.
    """
    encounter = Encounter(x0=x0, duration=duration, tolerance=tolerance)
    path, tolerance = path_of(encounter, drift, boundary, diffusivity), encounter.tolerance
    panels, captured, error, reached = march(*path.gap, tolerance)
    if reached < path.gap.edges[-1]:
        time = float(path.clock.time_of(np.array(reached)))
        raise out_of_reach(
            tolerance,
            f"the input is too rough to follow beyond time {time:.3g}; loosen it, or smooth that"
            if len(panels) >= MANY_PANELS * history.ROWS
            else f"the gap to the threat changes too abruptly at time {time:.6g}; smooth it there",
        )
    if not error <= tolerance * max(captured, SMALLEST):
        raise only_within(tolerance, error / max(captured, SMALLEST))
    return Passage(min(max(captured, 0.0), 1.0), error, path, panels)


def capture_probability(
    x0: float,
    drift: Given = 0.0,
    *,
    boundary: Given = 0.0,
    diffusivity: Given = 1.0,
    duration: float = 1.0,
    tolerance: float = TOLERANCE,
) -> float:
    """The probability of meeting the threat within the duration. See `first_passage`."""
    return first_passage(
        x0,
        drift,
        boundary=boundary,
        diffusivity=diffusivity,
        duration=duration,
        tolerance=tolerance,
    ).capture_probability
