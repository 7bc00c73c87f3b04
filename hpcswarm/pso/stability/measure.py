"""The invariant measure of the particle's direction, and the exponent from it (eqs. 3.11, 3.12).

The ratio ρ = x / x_before is a Markov chain. It is written as centre + width·tan θ, and θ is cut
into cells.
"""

import math
from typing import NamedTuple

import numpy as np

from hpcswarm.numerics.arrays import Floats
from hpcswarm.pso.stability.parameters import Particle
from hpcswarm.pso.stability.recursion import DECIMALS, Recursion, portable

_CELLS, _NARROWED = 600, 0.35
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)


class InvariantMeasure(NamedTuple):
    """Where on the unit circle of the (x, v) plane the particle spends its time.

    Attributes:
        angles: (360,), the middle of each degree, in radians from the x axis towards v.
        density: (360,), per radian. Opposite directions share their weight equally.
        exponent: The Lyapunov exponent.
        error: How much the exponent changes when the cells are twice as wide.
    """

    angles: Floats
    density: Floats
    exponent: float
    error: float


class _Cells(NamedTuple):
    edges: Floats
    weights: Floats
    exponent: float


def invariant_measure(omega: float, alpha1: float, alpha2: float) -> InvariantMeasure:
    """Solve for the invariant measure. This draws no random numbers and takes about 30 ms."""
    recursion = Recursion.of(Particle(omega=omega, alpha1=alpha1, alpha2=alpha2))
    coarse, fine = _solve(recursion, _CELLS // 2), _solve(recursion, _CELLS)
    change = fine.exponent - coarse.exponent
    # The error falls as the square of the cells' width.
    exponent = math.log(recursion.unit) + fine.exponent + change / 3
    angles, density = np.radians(np.arange(360) + 0.5), _density(recursion, fine).round(DECIMALS)
    return InvariantMeasure(angles, density, portable(exponent), portable(abs(change)))


def _solve(recursion: Recursion, count: int) -> _Cells:
    centre, width = recursion.centre, recursion.width
    edges, middles = _cut(math.atan2(-centre, width), count)
    ratios = centre + width * np.tan(middles)
    # The mean of the next ρ − centre.
    means = recursion.trace - centre - recursion.determinant / ratios

    below = _noise_below(recursion, width * np.tan(edges) - means[:, None])
    # The last cell reaches through infinity to the first edge.
    moves = np.diff(below, append=below[:, :1] + 1)
    # Weak noise may not join all cells. A slight leak into the middle one keeps out the false
    # traps, and that cell's equation also fixes the sum.
    middle = np.arange(count) == abs(middles).argmin()
    system = np.eye(count) - (1 - 1e-10) * moves.T + middle[:, None]
    weights = np.maximum(np.linalg.solve(system, 1.0 * middle), 0)
    weights /= weights.sum()

    noise = np.add.outer(recursion.alpha1 * _NODES, recursion.alpha2 * _NODES).ravel() / 2
    tangents = (means[:, None] + noise) / width
    growth = np.log1p(tangents * tangents) @ np.outer(_WEIGHTS, _WEIGHTS).ravel() / 8
    growth += np.log(abs(ratios * np.cos(middles)))
    return _Cells(edges, weights, float(weights @ growth))


def _cut(pole: float, count: int) -> tuple[Floats, Floats]:
    """The lower edges of the cells, in order from -π/2, and their middles.

    Cells narrow smoothly towards the pole at ρ = 0, from where the next ρ varies without bound.
    """
    even = np.linspace(-1, 1, 2 * count, endpoint=False)
    bent = even**3 * (1 + _NARROWED**2) / (even**2 + _NARROWED**2)
    angles = (pole + (bent + 1) * math.pi / 2) % math.pi - math.pi / 2
    order = angles[::2].argsort()
    return angles[::2][order], angles[1::2][order]


def _noise_below(recursion: Recursion, limits: Floats) -> Floats:
    """The distribution function of s less its mean, whose density is a trapezium."""
    short, long = sorted(max(abs(pull), 1e-100) for pull in (recursion.alpha1, recursion.alpha2))
    inwards = np.maximum((short + long) / 2 - abs(limits), 0)
    on_slope = np.minimum(inwards, short)
    tail: Floats = (on_slope * on_slope / (2 * short) + (inwards - on_slope)) / long
    return np.where(limits < 0, tail, 1 - tail)


def _density(recursion: Recursion, cells: _Cells) -> Floats:
    """From cells of θ to degrees of the (x, v) plane, where ρ rises through 45° to 225°."""
    ratios = 1 / (1 - np.tan(np.radians(np.arange(46, 225)))) / recursion.unit
    inner = np.arctan2(ratios - recursion.centre, recursion.width)
    edges = np.r_[cells.edges[-1] - math.pi, cells.edges, cells.edges[0] + math.pi]
    below = np.cumsum(np.r_[0, cells.weights[-1], cells.weights])
    weights: Floats = np.diff(np.interp(np.r_[-math.pi / 2, inner, math.pi / 2], edges, below))
    return np.tile(np.roll(weights, 45) / (2 * math.radians(1)), 2)
