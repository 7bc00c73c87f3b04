"""The landscapes, each of a block z (dim, WIDTH) with a point in every lane."""

import math

from hpcswarm.numerics import lanes
from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.compiler import borrowing, inlined
from hpcswarm.numerics.lanes import Lanes, fill, fma, load, sqrt, where
from hpcswarm.numerics.transcendental import abs_sin_pi, cos, exp, power, sin

SCHWEFEL_DEPTH = 418.9828872724338


@inlined
def _square(x: Lanes) -> Lanes:
    return x * x


@inlined
def _valley(a: Lanes, b: Lanes) -> Lanes:
    return fma(100.0, _square(fma(a, a, -b)), _square(a - 1.0))


@inlined
def _next(z: Floats, i: int) -> Lanes:
    """The coordinate after i, in a cycle."""
    return load(z, i + 1 if i + 1 < len(z) else 0)


@borrowing
def squares(z: Floats, weights: Floats) -> Lanes:
    """The sphere, the ellipsoid, the bent cigar and the discus."""
    total = fill(0.0)
    for i in range(len(z)):
        total = fma(weights[i], _square(load(z, i)), total)
    return total


@borrowing
def powers(z: Floats) -> Lanes:
    """Powers from 2 to 6. They are whole, as in the organisers' code."""
    total, surplus = fill(0.0), 0
    for i in range(len(z)):
        while (surplus + 1) * (len(z) - 1) <= 4 * i:
            surplus += 1
        size = abs(load(z, i))
        term = size * size
        for _ in range(surplus):
            term *= size
        total += term
    return sqrt(total)


@borrowing
def rosenbrock(z: Floats) -> Lanes:
    total = fill(0.0)
    for i in range(len(z) - 1):
        total += _valley(load(z, i), load(z, i + 1))
    return total


@borrowing
def schaffer_f7(z: Floats) -> Lanes:
    total = fill(0.0)
    for i in range(len(z) - 1):
        radius = sqrt(_square(load(z, i)) + _square(load(z, i + 1)))
        wave = sin(50.0 * power(radius, 0.2))
        total = fma(sqrt(radius), fma(wave, wave, 1.0), total)
    return _square(total / (len(z) - 1))


@borrowing
def ackley(z: Floats) -> Lanes:
    spread = waves = fill(0.0)
    for i in range(len(z)):
        spread += _square(load(z, i))
        # F8 reaches numbers so large that all are whole. With π rounded, as in the organisers'
        # code, their cosines stay as good as random, and are not all 1.
        waves += cos(math.tau * load(z, i))
    funnel = 20.0 * (1.0 - exp(-0.2 * sqrt(spread / len(z))))
    return funnel + math.e * (1.0 - exp(waves / len(z) - 1.0))


@borrowing
def weierstrass(z: Floats) -> Lanes:
    """Σ 2⁻ᵏ·2 sin²(3ᵏπz) for k ≤ 20, by tripling angles, with a fresh sine every 7 terms."""
    total = fill(0.0)
    for i in range(len(z)):
        far = abs(load(z, i)) > 2.0**24
        for frequency, weight in ((1.0, 0.5), (3.0**7, 0.5**8), (3.0**14, 0.5**15)):
            chord, terms = 2.0 * abs_sin_pi(frequency * load(z, i)), fill(0.0)
            if lanes.any_lane(far):
                chord = where(far, 2.0 * abs(sin(math.pi * frequency * load(z, i))), chord)
            for _ in range(7):
                square = chord * chord
                terms = fma(weight, square, terms)
                chord *= 3.0 - square
                weight *= 0.5
            total += terms
    return total


@borrowing
def griewank(z: Floats) -> Lanes:
    spread, product = fill(0.0), fill(1.0)
    for i in range(len(z)):
        spread += _square(load(z, i))
        product *= cos(load(z, i) * (1 / math.sqrt(i + 1)))
    return fma(spread, 1 / 4000, 1.0 - product)


@inlined
def _ripple(x: Lanes) -> Lanes:
    """10 - 10 cos 2πx, which keeps its precision near the minima."""
    return 20.0 * _square(abs_sin_pi(x))


@borrowing
def rastrigin(z: Floats) -> Lanes:
    total = fill(0.0)
    for i in range(len(z)):
        total += fma(load(z, i), load(z, i), _ripple(load(z, i)))
    return total


@borrowing
def schwefel(z: Floats) -> Lanes:
    """Beyond ±500 it is folded back, and has a penalty."""
    total, penalty = fill(0.0), 1e-4 / len(z)
    for i in range(len(z)):
        size = abs(load(z, i))
        folded = abs(fma(500.0, lanes.floor(size * 0.002) + 1.0, -size))
        folded = where(size > 500.0, folded, size)
        wave = where(load(z, i) < 0.0, -folded, folded) * sin(sqrt(folded))
        excess = lanes.maximum(size - 500.0, 0.0)
        total += fma(penalty * excess, excess, SCHWEFEL_DEPTH - wave)
    return total


@borrowing
def katsuura(z: Floats) -> Lanes:
    """Doubling a number takes its distance to the nearest integer through the tent map."""
    dim, product = len(z), fill(1.0)
    for i in range(dim):
        distance = abs(load(z, i) - lanes.nearest(load(z, i)))
        total, weight = fill(0.0), 1.0
        for _ in range(32):
            distance = lanes.minimum(distance + distance, fma(-2.0, distance, 1.0))
            weight *= 0.5
            total = fma(weight, distance, total)
        product *= fma(i + 1.0, total, 1.0)
    return 10 / dim**2 * (power(product, 10.0 * power(fill(float(dim)), -1.2)) - 1.0)


@borrowing
def lunacek(z: Floats, scaled: Floats) -> Lanes:
    """Two funnels in the coordinates before the linear maps, and ripples in those after."""
    depth = 1 - 1 / (2 * math.sqrt(len(z) + 20) - 8.2)
    apart = 2.5 + math.sqrt(5.25 / depth)
    near = far = ripples = fill(0.0)
    for i in range(len(z)):
        near += _square(load(scaled, i))
        far += _square(load(scaled, i) + apart)
        ripples += _ripple(load(z, i))
    return lanes.minimum(near, fma(depth, far, len(z))) + ripples


@borrowing
def griewank_rosenbrock(z: Floats) -> Lanes:
    total = fill(0.0)
    for i in range(len(z)):
        height = _valley(load(z, i), _next(z, i))
        total += fma(height * height, 1 / 4000, 1.0 - cos(height))
    return total


@borrowing
def schaffer_f6(z: Floats) -> Lanes:
    total = fill(0.0)
    for i in range(len(z)):
        square = _square(load(z, i)) + _square(_next(z, i))
        # Where the angle is large enough to be slow, the wave is lost in rounding anyway.
        wave = sin(lanes.minimum(sqrt(square), 1e9))
        total += 0.5 + fma(wave, wave, -0.5) / _square(fma(0.001, square, 1.0))
    return total
