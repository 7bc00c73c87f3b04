"""The 28 functions of CEC2013, as the organisers' C code has them (Liang et al. 2013)."""

import decimal
import functools

import numpy as np

from hpcswarm.numerics.arrays import Floats
from hpcswarm.pso.functions.parts import Landscape, Part, Warp

NUMBERS = range(1, 29)
BOUND = 100.0

# Each component's function, factor and reach. In F21 alone, F5 is rotated.
COMPOSITIONS: dict[int, list[tuple[int, float, float]]] = {
    21: [(6, 1, 10), (5, 1e-6, 20), (3, 1e-26, 30), (4, 1e-6, 40), (1, 0.1, 50)],
    22: [(14, 1, 20)] * 3,
    23: [(15, 1, 20)] * 3,
    24: [(15, 0.25, 20), (12, 1, 20), (9, 2.5, 20)],
    25: [(15, 0.25, 10), (12, 1, 30), (9, 2.5, 50)],
    26: [(15, 0.25, 10), (12, 1, 10), (2, 1e-7, 10), (9, 2.5, 10), (10, 10, 10)],
    27: [(10, 100, 10), (12, 10, 10), (15, 2.5, 10), (9, 25, 20), (1, 0.1, 20)],
    28: [(19, 2.5, 10), (7, 2.5e-3, 20), (15, 2.5, 30), (20, 5e-4, 40), (1, 0.1, 50)],
}


def bias(number: int) -> float:
    """The function's least value."""
    return 100.0 * (number - 15 if number <= 14 else number - 14)


def parts(number: int, shifts: Floats, rotations: Floats) -> list[Part]:
    """The parts of a function, from shifts (10, dim) and rotations (10, dim, dim)."""
    found = []
    for k, (basic, factor, reach) in enumerate(COMPOSITIONS.get(number, [(number, 1, 1)])):
        part = _basic(basic, shifts[k], rotations[k], rotations[k + 1])
        if (number, basic) == (21, 5):
            part = part._replace(first=rotations[k])
        found.append(part._replace(shift=shifts[k], factor=factor, level=100 * k, reach=reach))
    return found


def _basic(number: int, shift: Floats, a: Floats, b: Floats) -> Part:
    """One of F1 to F20. Linear maps that follow each other are multiplied out."""
    dim = len(shift)
    mild, strong = _stretch(10, dim), _stretch(100, dim)
    is_first = np.arange(dim) == 0
    oscillating = functools.partial(Part, Landscape.SQUARES, first=a, warp=Warp.OSCILLATE)
    skewed = functools.partial(Part, first=a, warp=Warp.SKEW, skew=0.5)
    rastrigin = Part(Landscape.RASTRIGIN, 0.0512, warp=Warp.OSCILLATE_SKEW, skew=0.2)
    schwefel = Part(Landscape.SCHWEFEL, 10.0, offset=420.9687462275036)
    lunacek = Part(Landscape.LUNACEK, np.where(shift < 0, -0.2, 0.2))
    return {
        1: Part(Landscape.SQUARES),
        2: oscillating(weights=_stretch(10**12, dim)),
        3: skewed(Landscape.SQUARES, second=b, weights=np.where(is_first, 1, 1e6)),
        4: oscillating(weights=np.where(is_first, 1e6, 1)),
        5: Part(Landscape.POWERS),
        6: Part(Landscape.ROSENBROCK, 0.02048, first=a, offset=1),
        7: skewed(Landscape.SCHAFFER_F7, second=b * mild),
        8: skewed(Landscape.ACKLEY, second=b * mild),
        9: skewed(Landscape.WEIERSTRASS, 0.005, second=b * mild),
        10: Part(Landscape.GRIEWANK, 6.0, first=strong[:, None] * a),
        11: rastrigin._replace(second=mild),
        12: (rotated := rastrigin._replace(first=a, second=_product(a * mild, b))),
        13: rotated._replace(warp=Warp.ROUND_OSCILLATE_SKEW),
        14: schwefel._replace(first=mild),
        15: schwefel._replace(first=mild[:, None] * a),
        16: Part(Landscape.KATSUURA, 0.05, first=(twisted := _product(b * strong, a))),
        17: lunacek._replace(first=strong),
        18: lunacek._replace(first=twisted),
        19: Part(Landscape.GRIEWANK_ROSENBROCK, 0.05, offset=1),
        20: skewed(Landscape.SCHAFFER_F6, second=b),
    }[number]


@functools.cache
def _stretch(condition: int, dim: int) -> Floats:
    """A geometric sequence from 1 to √condition. Decimal powers do not depend on the CPU."""
    with decimal.localcontext(decimal.Context(prec=25)):
        ratio = decimal.Decimal(condition) ** (1 / decimal.Decimal(2 * (dim - 1)))
        return np.array([float(ratio**i) for i in range(dim)])


def _product(left: Floats, right: Floats) -> Floats:
    """left @ right, without BLAS, whose rounding depends on the CPU."""
    return functools.reduce(np.add, map(np.outer, left.T, right))
