"""The edge of stability: for each ω, the α below which particles settle."""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.errors import InputError
from hpcswarm.numerics.arrays import Floats, Integers
from hpcswarm.parallel.team import Comm, team_of
from hpcswarm.pso.stability.measure import invariant_measure
from hpcswarm.pso.stability.parameters import Ray

OMEGAS = np.sin(np.linspace(-math.pi / 2, math.pi / 2, 33)).round(3)
"""From -1 to 1, closer together where the curves are steep."""

_CLEARLY_POSITIVE = 1e-4


class Curves(NamedTuple):
    """The edges for one split of α. Both are 0 where |ω| ≥ 1, since no α is stable there.

    Attributes:
        split: α1 / α.
        critical: The α at which λ = 0. Below it, almost every particle settles.
        mean_square: The α at which L(2) = 0. Below it, the variance settles too.
    """

    omega: Floats
    split: float
    critical: Floats
    mean_square: Floats


def mean_square_alpha(omega: float, split: float = 0.5) -> float:
    """The α at which L(2) = 0, with α1 = split·α. For an even split this is Jiang's curve."""
    ray = Ray(omega=omega, split=split)
    if abs(ray.omega) >= 1:
        return 0.0
    below, above = 1 - ray.omega, 1 + ray.omega
    return 12 * below * above / (3 * below + above * (1 - 2 * ray.split * (1 - ray.split)))


@functools.lru_cache(maxsize=1024)
def critical_alpha(omega: float, split: float = 0.5) -> float:
    """The α at which λ = 0, with α1 = split·α, by the invariant measure."""
    ray = Ray(omega=omega, split=split)
    # λ ≤ L(2) / 2, so the mean-square edge lies within this one.
    if not (inside := mean_square_alpha(omega, split)):
        return 0.0
    return crossing(lambda alpha: invariant_measure(*ray.at(alpha).values).exponent, inside, 1e-6)


def crossing(rising: Callable[[float], float], least: float, precision: float) -> float:
    """Where a function first rises through 0 from `least` on, to a relative precision."""
    from scipy.optimize import brentq

    rising, below, above = functools.cache(rising), least, least
    # Where the pulls are tiny, a value may be positive by rounding alone.
    while rising(above) < _CLEARLY_POSITIVE:
        below, above = above if rising(above) < 0 else below, 1.6 * above
    if rising(below) >= 0:
        return least
    root = brentq(rising, below, above, xtol=precision * below)
    return round(root, -math.floor(math.log10(precision * below)))


def critical_curves(
    omegas: ArrayLike = OMEGAS,
    split: float = 0.5,
    *,
    comm: Comm = None,
    threads: int | None = None,
) -> Curves:
    """Both edges at each ω.

    Args:
        split: α1 / α. 0.5 is the usual swarm, and 0 is one without personal bests.
        comm, threads: As in `lyapunov`.
    """
    with team_of(comm, threads) as team:

        def plan() -> Curves:
            values = np.array(omegas, np.float64, ndmin=1)
            if values.ndim > 1 or not len(values):
                raise InputError(f"omegas of shape {values.shape}: give one or more numbers")
            mean_square = np.array([mean_square_alpha(omega, split) for omega in values])
            critical = team.map(_critical_alphas, len(values), values, split)
            return Curves(values, split, critical, mean_square)

        return team.lead(plan)


def _critical_alphas(indices: Integers, omegas: Floats, split: float) -> Floats:
    return np.array([critical_alpha(omega, split) for omega in omegas[indices]])
