"""The CEC2013 functions of one point, stated literally. Tests hold the kernel to `error`."""

import numpy as np
from numpy import cos, exp, pi, sin, sqrt

from hpcswarm.numerics.arrays import Floats
from hpcswarm.pso.functions.cec import COMPOSITIONS


def error(number: int, x: Floats, shifts: Floats, rotations: Floats) -> float:
    """A function's value, without its bias."""
    values, weights = [], []
    for k, (basic, factor, reach) in enumerate(COMPOSITIONS.get(number, [(number, 1, 1)])):
        unrotated = basic in (11, 14, 17) or number == 5
        a, b = [np.eye(len(x))] * 2 if unrotated else rotations[k : k + 2]
        y = x - shifts[k]
        values.append(factor * _basic(basic, y, shifts[k], a, b) + 100 * k)
        weights.append(exp(-y @ y / (2 * len(x) * reach**2)) / sqrt(y @ y) if y.any() else 1e99)
    return float(np.divide(weights, sum(weights)) @ values if any(weights) else np.mean(values))


def _basic(number: int, y: Floats, shift: Floats, a: Floats, b: Floats) -> float:
    dim, i = len(y), np.arange(len(y))
    t = i / (dim - 1)

    def skew(strength: float, u: Floats, otherwise: Floats) -> Floats:
        return np.where(u > 0, abs(u) ** (1 + strength * t * sqrt(abs(u))), otherwise)

    def valley(u: Floats) -> Floats:
        return 100 * (u**2 - np.roll(u, -1)) ** 2 + (u - 1) ** 2

    match number:
        case 1:
            terms = y**2
        case 2:
            terms = 10 ** (6 * t) * _oscillate(a @ y) ** 2
        case 3:
            terms = np.where(i == 0, 1, 1e6) * (b @ skew(0.5, a @ y, y)) ** 2
        case 4:
            terms = np.where(i == 0, 1e6, 1) * _oscillate(a @ y) ** 2
        case 5:
            terms = sqrt(np.sum(abs(a @ y) ** (2 + 4 * i // (dim - 1))))
        case 6:
            terms = valley(a @ (0.02048 * y) + 1)[:-1]
        case 7:
            z = b @ (10 ** (t / 2) * skew(0.5, a @ y, y))
            r = np.hypot(z[:-1], z[1:])
            terms = np.mean(sqrt(r) * (1 + sin(50 * r**0.2) ** 2)) ** 2
        case 8:
            z = b @ (10 ** (t / 2) * skew(0.5, a @ y, y))
            terms = 20 + np.e - 20 * exp(-0.2 * sqrt(np.mean(z**2))) - exp(np.mean(cos(2 * pi * z)))
        case 9:
            z = b @ (10 ** (t / 2) * skew(0.5, a @ (0.005 * y), 0.005 * y))
            k = np.arange(21)[:, None]
            terms = 0.5**k * (1 + cos(2 * pi * 3**k * (z + 0.5)))
        case 10:
            z = 10**t * (a @ (6 * y))
            terms = 1 + z @ z / 4000 - np.prod(cos(z / sqrt(i + 1)))
        case 11 | 12 | 13:
            u = a @ (0.0512 * y)
            u = np.where((abs(u) > 0.5) & (number == 13), np.floor(2 * u + 0.5) / 2, u)
            z = a @ (10 ** (t / 2) * (b @ skew(0.2, _oscillate(u), u)))
            terms = z**2 + 10 - 10 * cos(2 * pi * z)
        case 14 | 15:
            z = 10 ** (t / 2) * (a @ (10 * y)) + 420.9687462275036
            m = np.where(abs(z) <= 500, abs(z), 500 - abs(z) % 500)
            penalty = np.maximum(abs(z) - 500, 0) ** 2 / (1e4 * dim)
            terms = 418.9828872724338 - np.sign(z) * m * sin(sqrt(m)) + penalty
        case 16:
            z, scales = b @ (10**t * (a @ (0.05 * y))), 2.0 ** np.arange(1, 33)[:, None]
            roughness = np.sum(abs(scales * z - np.round(scales * z)) / scales, axis=0)
            terms = 10 / dim**2 * (np.prod((1 + (i + 1) * roughness) ** (10 / dim**1.2)) - 1)
        case 17 | 18:
            u, c = np.where(shift < 0, -0.2, 0.2) * y, 1 - 1 / (2 * sqrt(dim + 20) - 8.2)
            funnels = min(u @ u, dim + c * np.sum((u + 2.5 + sqrt(5.25 / c)) ** 2))
            terms = funnels + 10 * np.sum(1 - cos(2 * pi * (b @ (10**t * (a @ u)))))
        case 19:
            r = valley(0.05 * y + 1)
            terms = r**2 / 4000 + 1 - cos(r)
        case 20:
            z = b @ skew(0.5, a @ y, y)
            r = z**2 + np.roll(z, -1) ** 2
            terms = 0.5 + (sin(sqrt(r)) ** 2 - 0.5) / (1 + 0.001 * r) ** 2
    return float(np.sum(terms))


def _oscillate(u: Floats) -> Floats:
    result = u.copy()
    for end in (0, -1):
        if u[end]:
            h, (fast, slow) = np.log(abs(u[end])), (10, 7.9) if u[end] > 0 else (5.5, 3.1)
            result[end] = np.sign(u[end]) * exp(h + 0.049 * (sin(fast * h) + sin(slow * h)))
    return result
