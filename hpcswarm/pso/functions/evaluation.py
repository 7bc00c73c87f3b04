"""The kernel that evaluates any test function, a vector of points at a time."""

import numpy as np

from hpcswarm.numerics import lanes
from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.compiler import borrowing, inlined, kernel
from hpcswarm.numerics.lanes import WIDTH, Lanes, fill, load, store, where
from hpcswarm.numerics.transcendental import exp
from hpcswarm.pso.functions import landscapes, warps
from hpcswarm.pso.functions.parts import SCALE, SHIFT, SKEW, WEIGHTS, Landscape, Problem, Warp


@kernel
def evaluate(problem: Problem, points: Floats, values: Floats) -> None:
    """Write each point's value, without the bias. Shapes are not checked.

    Args:
        points: (dim, n) in C order, where n is a multiple of WIDTH.
        values: (n,).
    """
    count = len(problem.settings)
    blocks = np.empty((4, max(len(points), count), WIDTH))
    for start in range(0, len(values), WIDTH):
        total = fill(0.0)
        if count > 1:
            _blend(problem, points, start, blocks[3])
        for k in range(count):
            value = _part(problem, k, points, start, blocks)
            total += value * load(blocks[3], k) if count > 1 else value
        store(values, start, total)


@borrowing
def _blend(problem: Problem, points: Floats, start: int, shares: Floats) -> None:
    """Write each part's share of the value, which falls with the distance from its shift."""
    count, total = len(problem.settings), fill(0.0)
    for k in range(count):
        square = fill(0.0)
        for i in range(len(points)):
            away = load(points[i], start) - problem.vectors[k, SHIFT, i]
            square = lanes.fma(away, away, square)
        decay = -0.5 / (len(points) * problem.settings[k].reach ** 2)
        weight = where(square == 0.0, 1e99, exp(decay * square) / lanes.sqrt(square))
        store(shares, k, weight)
        total += weight
    for k in range(count):
        store(shares, k, where(total == 0.0, 1 / count, load(shares, k) / total))


@inlined
def _part(problem: Problem, k: int, points: Floats, start: int, blocks: Floats) -> Lanes:
    """The value of part k at the points from `start` on."""
    dim, part, vectors = len(points), problem.settings[k], problem.vectors[k]
    z = scaled = blocks[0, :dim]
    for i in range(dim):
        store(z, i, (load(points[i], start) - vectors[SHIFT, i]) * vectors[SCALE, i])
    if part.first:
        z, before = blocks[1, :dim], z
        _map(part.first, problem.maps[k, 0], before, z)
    if part.warp != Warp.NONE:
        _warp(part.warp, vectors[SKEW], z, scaled)
    if part.second:
        z, before = blocks[2, :dim], z
        _map(part.second, problem.maps[k, 1], before, z)
    if part.offset:
        for i in range(dim):
            store(z, i, load(z, i) + part.offset)
    return part.factor * _height(part.landscape, z, scaled, vectors[WEIGHTS]) + part.level


@inlined
def _map(axes: int, matrix: Floats, block: Floats, result: Floats) -> None:
    if axes == 2:
        warps.rotate(matrix, block, result)
    else:
        warps.stretch(matrix[0], block, result)


@inlined
def _warp(warp: int, skews: Floats, z: Floats, scaled: Floats) -> None:
    """Where a coordinate is not positive, the organisers' skew leaves an earlier stage's value."""
    if warp == Warp.ROUND_OSCILLATE_SKEW:
        warps.round_to_halves(z)
    if warp != Warp.SKEW:
        warps.oscillate(z, warp == Warp.OSCILLATE)
    if warp != Warp.OSCILLATE:
        warps.skew(skews, z, scaled if warp == Warp.SKEW else z)


@inlined
def _height(landscape: int, z: Floats, scaled: Floats, weights: Floats) -> Lanes:
    if landscape == Landscape.SQUARES:
        return landscapes.squares(z, weights)
    if landscape == Landscape.POWERS:
        return landscapes.powers(z)
    if landscape == Landscape.ROSENBROCK:
        return landscapes.rosenbrock(z)
    if landscape == Landscape.SCHAFFER_F7:
        return landscapes.schaffer_f7(z)
    if landscape == Landscape.ACKLEY:
        return landscapes.ackley(z)
    if landscape == Landscape.WEIERSTRASS:
        return landscapes.weierstrass(z)
    if landscape == Landscape.GRIEWANK:
        return landscapes.griewank(z)
    if landscape == Landscape.RASTRIGIN:
        return landscapes.rastrigin(z)
    if landscape == Landscape.SCHWEFEL:
        return landscapes.schwefel(z)
    if landscape == Landscape.KATSUURA:
        return landscapes.katsuura(z)
    if landscape == Landscape.LUNACEK:
        return landscapes.lunacek(z, scaled)
    if landscape == Landscape.GRIEWANK_ROSENBROCK:
        return landscapes.griewank_rosenbrock(z)
    return landscapes.schaffer_f6(z)
