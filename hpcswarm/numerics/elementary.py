"""Elementary functions from plain arithmetic, whose bits are the same on every CPU.

numpy's and the C library's differ in the last place from one processor to the next, which
would let a resumed run drift from an uninterrupted one.
"""

import math

import numpy as np

from hpcswarm.numerics.arrays import Complexes, Floats
from hpcswarm.numerics.compiler import compiled, kernel

# π/2 in two parts: small multiples of the first are exact.
_QUARTER_HIGH, _QUARTER_LOW = 1.5707963267341256, 6.077100506506192e-11
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(8, -1, -1))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in range(8, -1, -1))
_ARTANH = tuple(1 / (2 * k + 1) for k in range(11, -1, -1))
_LOG_2 = 0.6931471805599453


@compiled
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    total = 0.0
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


@compiled
def direction(angle: float) -> complex:
    """cos + i·sin of an angle in radians, to 3e-16 for angles up to a million."""
    quarters = round(angle * (2 / math.pi))
    rest = (angle - quarters * _QUARTER_HIGH) - quarters * _QUARTER_LOW
    x, y = _polynomial(_COSINE, rest * rest), rest * _polynomial(_SINE, rest * rest)
    if quarters & 1:
        x, y = -y, x
    return complex(-x, -y) if quarters & 2 else complex(x, y)


@compiled
def log(x: float) -> float:
    """The natural logarithm of a positive number, to 5e-16 relative."""
    mantissa, exponent = math.frexp(x)
    if mantissa < math.sqrt(0.5):
        mantissa, exponent = 2 * mantissa, exponent - 1
    ratio = (mantissa - 1) / (mantissa + 1)
    return exponent * _LOG_2 + 2 * ratio * _polynomial(_ARTANH, ratio * ratio)


@kernel
def logs(values: Floats) -> Floats:
    """`log` of each value."""
    result = np.empty(len(values))
    for k in range(len(values)):
        result[k] = log(values[k])
    return result


@kernel
def directions(angles: Floats) -> Complexes:
    """`direction` of each angle."""
    result = np.empty(len(angles), np.complex128)
    for k in range(len(angles)):
        result[k] = direction(angles[k])
    return result
