"""The particle as the thesis writes it, for tests to hold the kernels to."""

import math

import numpy as np

from hpcswarm.numerics.arrays import Floats


def path(
    omega: float, alpha1: float, alpha2: float, p: float, start: complex, draws: Floats
) -> Floats:
    """(x, v) after each step, with g = 0, from x + iv and a row (r1, r2) per step."""
    x, v, states = start.real, start.imag, []
    for r1, r2 in draws:
        v = omega * v + alpha1 * r1 * (p - x) + alpha2 * r2 * (0 - x)
        x = x + v
        states.append((x, v))
    return np.array(states)


def exponent(omega: float, alpha1: float, alpha2: float, start: complex, draws: Floats) -> float:
    """The mean growth per step of log|z|, from a start on the unit circle."""
    x, v, total = start.real, start.imag, 0.0
    for r1, r2 in draws:
        v = omega * v - (alpha1 * r1 + alpha2 * r2) * x
        x = x + v
        size = math.hypot(x, v)
        x, v, total = x / size, v / size, total + math.log(size)
    return total / len(draws)
