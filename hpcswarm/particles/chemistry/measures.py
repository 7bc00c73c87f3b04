"""The measures of Erskine (2016), §5.3.1 and §5.5, that a run takes at every step."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.analysis.averages import Average, average
from hpcswarm.errors import InputError
from hpcswarm.model import State
from hpcswarm.numerics.arrays import Flags, Floats
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.elementary import log

PATCHES = 10
"""Along each axis of the bounding cube."""

_LOG_PATCHES = 2.302585092994046
_SMALL = 256


class Occupancy(NamedTuple):
    """How a swarm fills its bounding square or cube. Logarithms are natural.

    Attributes:
        density: Particles per unit of the cube's area or volume, or NaN if it has none.
        entropy: Of the shares of the particles in the cube's patches.
        kl_divergence: Of those shares from equal ones.
    """

    density: float
    entropy: float
    kl_divergence: float


def points_of(positions: ArrayLike) -> Floats:
    """A user's positions, without the rows of NaN that stand for absent particles."""
    points = np.asarray(positions, np.float64)
    if points.ndim != 2 or points.shape[1] not in (2, 3):
        raise InputError(f"positions of shape {points.shape}: give a row of 2 or 3 per particle")
    points = points[~np.isnan(points).any(axis=1)]
    if not len(points) or np.isinf(points).any():
        raise InputError("positions must be finite, and at least one must be known")
    return np.ascontiguousarray(points)


def occupancy(positions: ArrayLike) -> Occupancy:
    """The density, spatial entropy and KL divergence of positions of shape (particles, 2 or 3)."""
    points = points_of(positions)
    return Occupancy(*_measured(points, points, np.ones(len(points), np.bool_), _N_LOG_N)[2:])


def of_state(state: State) -> tuple[float, ...]:
    """The population, the mean speed and the `Occupancy`. Those present come first."""
    return _measured(state["position"], state["velocity"], state["present"], _N_LOG_N)


def speed_spread(mean_speed: ArrayLike, window: int = 50) -> Floats:
    """At each step, the mean speed's standard deviation over the `window` steps up to it."""
    series = np.asarray(mean_speed, np.float64)
    if series.ndim != 1 or not 2 <= window <= len(series):
        raise InputError(f"window = {window}: must be from 2 to the length of one series")
    centred = series - series.mean()
    sums, squares = (np.concatenate([[0], np.cumsum(x)]) for x in (centred, centred * centred))
    mean, mean_square = ((x[window:] - x[:-window]) / window for x in (sums, squares))
    spread = np.sqrt(np.maximum(mean_square - mean * mean, 0))
    return np.concatenate([np.full(window - 1, math.nan), spread])


def overall_spread(mean_speed: Any, first: int) -> Average:
    """The mean speed's standard deviation from step `first` on."""
    series = np.asarray(mean_speed[first:])
    if not len(series):
        return Average(math.nan, math.nan)
    variance, error = average((series - series.mean()) ** 2)
    return Average(math.sqrt(variance), error / (2 * math.sqrt(variance)) if variance else 0.0)


@kernel
def _times_their_logs(count: int) -> Floats:
    table = np.zeros(count)
    for n in range(1, count):
        table[n] = n * log(float(n))
    return table


_N_LOG_N = _times_their_logs(_SMALL)


@kernel
def _measured(
    position: Floats, velocity: Floats, present: Flags, n_log_n: Floats
) -> tuple[float, ...]:
    count = 0
    for k in range(len(present)):
        count += int(present[k])
    solid, last = position.shape[1] == 3, position.shape[1] - 1
    left = right = position[0, 0]
    low = high = position[0, 1]
    front = back = position[0, last]
    speeds = 0.0
    for k in range(count):
        x, y, z = position[k, 0], position[k, 1], position[k, last]
        left, low, front = min(left, x), min(low, y), min(front, z)
        right, high, back = max(right, x), max(high, y), max(back, z)
        squared = velocity[k, 0] ** 2 + velocity[k, 1] ** 2
        speeds += math.sqrt(squared + velocity[k, last] ** 2 if solid else squared)
    side = max(right - left, high - low, back - front)
    scale = PATCHES / side if 1e-300 < side < 1e300 else 0.0
    patches = np.zeros(PATCHES**3 if solid else PATCHES**2, np.uint32)
    for k in range(count):
        patch = min(int((position[k, 0] - left) * scale), PATCHES - 1)
        patch = PATCHES * patch + min(int((position[k, 1] - low) * scale), PATCHES - 1)
        if solid:
            patch = PATCHES * patch + min(int((position[k, 2] - front) * scale), PATCHES - 1)
        patches[np.uint64(patch)] += 1
    weighted = 0.0
    for n in patches:
        weighted += n_log_n[n] if n < _SMALL else n * log(float(n))
    entropy = max(log(float(count)) - weighted / count, 0.0)
    density = count / (side * side * (side if solid else 1.0)) if scale else math.nan
    return float(count), speeds / count, density, entropy, (last + 1) * _LOG_PATCHES - entropy
