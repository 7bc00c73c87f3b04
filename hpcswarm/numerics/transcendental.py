"""sin, cos, exp, log and powers of float64 lanes, whose bits are the same on every CPU.

Huge, infinite, subnormal and NaN arguments take a detour, which leaves the other lanes'
results as they would be without it. An ulp is a unit in the last place of the result.

`elementary` has a sine and a logarithm for single numbers. They round differently, and seeded
results rest on each.
"""

import math
import sys

import numpy as np

from hpcswarm.numerics import lanes
from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.compiler import borrowing, inlined
from hpcswarm.numerics.lanes import Lanes, fma, from_bits, nearest, polynomial, to_bits, where

# Fitted by mpmath.chebyfit. sin(r)/r in powers of r², for |r| ≤ π/2:
_SINE = (
    2.7215395417192243e-15,
    -7.643023281466236e-13,
    1.6058940755834064e-10,
    -2.5052106888190906e-08,
    2.7557319211204203e-06,
    -0.0001984126984120853,
    0.008333333333333186,
    -0.16666666666666666,
    1.0,
)
# 2^r, for |r| ≤ ½:
_POWER_OF_TWO = (
    4.4549605981865186e-10,
    7.072585949269223e-09,
    1.0178062445845774e-07,
    1.321544258792169e-06,
    1.525273382983612e-05,
    0.0001540353044173605,
    0.0013333558146416936,
    0.009618129107606888,
    0.0555041086648216,
    0.24022650695910097,
    0.6931471805599453,
    1.0,
)
# 2 artanh(s)/s in powers of s², for |s| ≤ 3 - 2√2:
_ARTANH = (
    0.14616449685043406,
    0.15331721600556042,
    0.18182889125261723,
    0.2222221113479508,
    0.28571428625975487,
    0.39999999999899505,
    0.666666666666667,
    2.0,
)

# Constants in parts, of which each holds what those before it could not.
_PI = (3.141592653589793, 1.224646799147353e-16, 2.165713347843828e-32)
_BY_LOG_2, _BY_LOG_2_REST = 1.4426950408889634, 2.0355273740931033e-17
_LOG_2 = 0.6931471805599453

# Added to a number below 2⁵¹, this rounds it to an integer and leaves that in the lowest bits.
_ROUNDER = 1.5 * 2.0**52
_ONE, _ROOT_HALF, _ROUNDER_BITS = np.array([1, math.sqrt(0.5), _ROUNDER]).view(np.int64).tolist()
_FRACTION, _EXPONENT, _BIAS = 2**52 - 1, 2**11 - 1, 1023
_SMALLEST_NORMAL = sys.float_info.min
_LARGE_ANGLE = 2.0**40


def _turns_by_exponent() -> Floats:
    """For each exponent field, its ulp in turns, modulo 1: a multiple of 2⁻⁵³, and the rest."""
    one = 1 << 1200

    def arccot(n: int) -> int:
        return sum((-1) ** k * (one // n ** (2 * k + 1) // (2 * k + 1)) for k in range(260))

    radian = one * one // (32 * arccot(5) - 8 * arccot(239))  # Machin's formula
    table = np.full((2, _EXPONENT + 1), math.nan)
    for field in range(_BIAS, _EXPONENT):
        turns = (radian << field >> _BIAS + 52) % one
        steps = (turns + (one >> 54)) // (one >> 53)
        table[:, field] = steps / 2**53, (turns - steps * (one >> 53)) / one
    return table


_ULP_TURNS, _ULP_TURNS_REST = _turns_by_exponent()


@borrowing
def _without_whole_turns(angle: Lanes) -> Lanes:
    """Large angles brought within a turn of zero, by Payne and Hanek's method."""
    field = (to_bits(angle) >> 52) & _EXPONENT
    ulps = from_bits(to_bits(angle) & ~(_EXPONENT << 52) | (_BIAS + 52) << 52)
    each = lanes.gather(_ULP_TURNS, field)
    turns = fma(ulps, each, -nearest(ulps * each))
    turns = fma(ulps, lanes.gather(_ULP_TURNS_REST, field), turns - nearest(turns))
    return where(abs(angle) < _LARGE_ANGLE, angle, math.tau * (turns - nearest(turns)))


@inlined
def _sine(angle: Lanes) -> Lanes:
    """Within a right angle of zero."""
    return angle * polynomial(_SINE, angle * angle)


@inlined
def _wave(angle: Lanes, phase: float) -> Lanes:
    """sin(angle + π·phase), for a phase of 0 or ½."""
    if not lanes.all_lanes(abs(angle) < _LARGE_ANGLE):
        angle = _without_whole_turns(angle)
    rounded = fma(angle, 1 / math.pi, phase) + _ROUNDER
    half_turns = (rounded - _ROUNDER) - phase
    for part in _PI:
        angle = fma(half_turns, -part, angle)
    return from_bits(to_bits(_sine(angle)) ^ to_bits(rounded) << 63)


@inlined
def sin(angle: Lanes) -> Lanes:
    """The sine, to 3 ulps for angles up to a million, and to 1e-15 for any."""
    return _wave(angle, 0.0)


@inlined
def cos(angle: Lanes) -> Lanes:
    """The cosine, as accurate as `sin`."""
    return _wave(angle, 0.5)


@inlined
def abs_sin_pi(x: Lanes) -> Lanes:
    """|sin πx|, to 3 ulps. It is faster than `sin`."""
    return _sine(math.pi * abs(x - nearest(x)))


@inlined
def _exponent_bits(whole: Lanes) -> Lanes:
    return to_bits(whole + _ROUNDER) << 52


@borrowing
def _scale_far(value: Lanes, whole: Lanes) -> Lanes:
    """value·2^whole, in two steps, of which only the second can overflow or round."""
    half = nearest(0.5 * whole)
    value *= from_bits(_ONE + _exponent_bits(half))
    value *= from_bits(_ONE + _exponent_bits(whole - half))
    return where(whole > 1100.0, math.inf, where(whole < -1100.0, 0.0, value))


@inlined
def _power_of_two(whole: Lanes, rest: Lanes) -> Lanes:
    """2^(whole + rest), for |rest| ≤ ½."""
    value = polynomial(_POWER_OF_TWO, rest)
    if lanes.all_lanes(abs(whole) < 1000.0):
        return from_bits(to_bits(value) + _exponent_bits(whole))
    return _scale_far(value, whole)


@inlined
def exp(x: Lanes) -> Lanes:
    """e^x, to 2 ulps."""
    whole = nearest(x * _BY_LOG_2)
    return _power_of_two(whole, fma(x, _BY_LOG_2_REST, fma(x, _BY_LOG_2, -whole)))


@inlined
def _split_normal(x: Lanes) -> tuple[Lanes, Lanes]:
    """(e, m) with x = m·2^e and √½ ≤ m < √2."""
    shifted = to_bits(x) + (_ONE - _ROOT_HALF)
    exponent = from_bits((shifted >> 52) & _EXPONENT | _ROUNDER_BITS) - (_ROUNDER + _BIAS)
    return exponent, from_bits((shifted & _FRACTION) + _ROOT_HALF)


@borrowing
def _split_any(x: Lanes) -> tuple[Lanes, Lanes]:
    """The exponent of 0 is -∞, that of ∞ is ∞, and that of a negative number is NaN."""
    subnormal = x < _SMALLEST_NORMAL
    exponent, mantissa = _split_normal(where(subnormal, x * 2.0**52, x))
    exponent = where(x < math.inf, where(subnormal, exponent - 52.0, exponent), x)
    return where(x < 0.0, math.nan, where(x == 0.0, -math.inf, exponent)), mantissa


@inlined
def _log_parts(x: Lanes) -> tuple[Lanes, Lanes]:
    """(e, r) with log x = e·log 2 + r."""
    if lanes.all_lanes((x >= _SMALLEST_NORMAL) & (x < math.inf)):
        exponent, mantissa = _split_normal(x)
    else:
        exponent, mantissa = _split_any(x)
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    return exponent, ratio * polynomial(_ARTANH, ratio * ratio)


@inlined
def log(x: Lanes) -> Lanes:
    """The natural logarithm, to 3 ulps. It is -∞ at 0, and NaN below."""
    exponent, rest = _log_parts(x)
    return fma(exponent, _LOG_2, rest)


@inlined
def power(x: Lanes, y: Lanes) -> Lanes:
    """x^y, to 2 + 2|y| ulps, where y may be one number. It is NaN for x < 0, unless y is 0."""
    exponent, rest = _log_parts(x)
    rest *= _BY_LOG_2
    whole = nearest(y * (exponent + rest))
    result = _power_of_two(whole, fma(y, rest, fma(y, exponent, -whole)))
    return where((x == 1.0) | (y == lanes.fill(0.0)), 1.0, result)
