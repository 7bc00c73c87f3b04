"""The particle with p = g = 0, in units that keep every method accurate for any parameters."""

import math
from typing import NamedTuple, Self

from hpcswarm.pso.stability.parameters import Particle

RESOLUTION = 1e-7
"""Rounding can hide an exponent that is nearer to 0 than this."""

DECIMALS = 8
"""Beyond these, LAPACK and numpy may differ from one CPU to the next."""


class Recursion(NamedTuple):
    """x' = (1 + ω − s)·x − ω·x_before, with s = α1·r1 + α2·r2, and each step divided by `unit`.

    Attributes:
        unit: The largest of 1 and the parameters' sizes. Its logarithm adds to every exponent.
        omega, alpha1, alpha2: The parameters, over `unit`.
        trace: The mean of the factor on x.
        determinant: The factor on x_before.
        variance: That of the factor on x.
        centre, width: Roughly where x / x_before lies. In the norm that is made from these, the
            step without its noise is a plain turn or stretch, however slow.
    """

    unit: float
    omega: float
    alpha1: float
    alpha2: float
    trace: float
    determinant: float
    variance: float
    centre: float
    width: float

    @classmethod
    def of(cls, particle: Particle) -> Self:
        """The recursion for a particle. Only exactly rounded operations go into it."""
        unit = max(1.0, *map(abs, particle.values))
        omega, alpha1, alpha2 = (value / unit for value in particle.values)
        trace, determinant = 1 / unit + omega - (alpha1 + alpha2) / 2, omega / unit
        variance = (alpha1 * alpha1 + alpha2 * alpha2) / 12
        # The real and imaginary parts of the mean step's larger eigenvalue.
        discriminant = trace * trace / 4 - determinant
        centre = trace / 2 + math.copysign(math.sqrt(max(discriminant, 0)), trace)
        turning = math.sqrt(max(-discriminant, 0))
        # Weak noise adds up over many steps, so it spreads the ratio by more than its own size.
        noise = max(math.sqrt(variance), 1e-11)
        spread = noise * math.sqrt(math.sqrt(max(abs(centre) / noise, 1)))
        width = max(turning, spread)
        return cls(unit, omega, alpha1, alpha2, trace, determinant, variance, centre, width)


def portable(value: float) -> float:
    """The value to `DECIMALS`, and without a sign if it is 0."""
    return round(float(value), DECIMALS) + 0.0
