"""Integrals over the captures so far, whose density is a polynomial on each panel of time.

With Δ = m(t) − m(s), u = t − s and the free propagator φ, they are ∫ j(s) φ(Δ, u) (a·Δ/u + b) ds.
A vector's lanes are the nodes of a quadrature.

A block of 16, 32, 64... panels is summarised by where its captured particles would be a little
later, had they gone on diffusing. That is smooth, so 64 points stand for the whole block, and n
panels take a time of n·log n.
"""

import math
from typing import NamedTuple

import numpy as np

from hpcswarm.numerics import lanes
from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.compiler import borrowing, inlined, kernel
from hpcswarm.numerics.lanes import WIDTH, Lanes, fill, fma, lane, load, store, total
from hpcswarm.numerics.transcendental import exp
from hpcswarm.threat.legendre import FALL, RISE, gauss, lobatto

PANEL = lobatto(WIDTH)
ROWS = 6
TIMES, GAPS, MASSES, DENSITY, CLIMB, SPARE = range(ROWS)
"""A panel's rows: τ, m and weight·j at the nodes, the series of j and of m less its start, and room
for part of a summary."""

_GAUSS_NODES, _GAUSS_WEIGHTS = gauss(WIDTH)[:2]
_NORM = 1 / math.sqrt(4 * math.pi)
_MOST_SPANS = 400
_SMALLEST_BLOCK, _GRID_ROWS = 16, 4
_USABLE, _MOMENT, _LOWEST, _SPACING = range(4)
PLACES = np.arange(float(WIDTH))


class Target(NamedTuple):
    """Where an integral is wanted: at the time `start` + `offset`, and m = `gap` + `climb`.

    Attributes:
        flux, constant: a and b.
        nearest: The √u within which the integrand has no feature.
    """

    start: float
    offset: float
    gap: float
    climb: float
    flux: float
    constant: float
    nearest: float


@inlined
def propagator(climb: Lanes, by_root: Lanes) -> tuple[Lanes, Lanes]:
    """φ(Δ, u) from Δ and 1/√u, and the z of its factor exp(−z²)."""
    z = 0.5 * climb * by_root
    return _NORM * by_root * exp(-lanes.minimum(z * z, 1000.0)), z


@inlined
def _integrand(target: Target, climb: Lanes, by_root: Lanes) -> tuple[Lanes, bool]:
    """The factor on j, and whether the nodes lie too far apart to follow it."""
    z = 0.5 * climb * by_root
    middle = lane(z, WIDTH // 2)
    if lanes.all_lanes(z * math.copysign(1.0, middle) > 7 + abs(middle) / 16):
        return fill(0.0), False
    factor = fma(target.flux * climb, by_root * by_root, target.constant)
    return propagator(climb, by_root)[0] * factor, lanes.any_lane(abs(z - middle) > 1.5)


@borrowing
def moments(panels: Floats, panel: int, target: Target, sums: Floats, basis: Floats) -> None:
    """Fill row n of `sums` with lanes whose total is the panel's integral for j = Pₙ.

    The variable √u removes the singularity. Spans of it are halved until their nodes suffice.
    """
    row = panel * ROWS
    start, end = panels[row + TIMES, 0], panels[row + TIMES, -1]
    reach, stretch = (target.start - start) + target.offset, 2 / (end - start)
    climb = (target.gap - panels[row + GAPS, 0]) + target.climb
    near, far = math.sqrt(max((target.start - end) + target.offset, 0.0)), math.sqrt(reach)
    span = 5 * near if near else target.nearest
    for degree in range(WIDTH):
        store(sums, degree, fill(0.0))
    for _ in range(_MOST_SPANS):
        is_last, span = span >= far - near, min(span, far - near)
        root = near + span / 2 * (load(_GAUSS_NODES, 0) + 1.0)
        place = (reach - root * root) * stretch - 1.0
        earlier, before, current = fill(0.0), fill(0.0), fill(1.0)
        for degree in range(WIDTH):
            store(basis, degree, current)
            earlier = fma(current, panels[row + CLIMB, degree], earlier)
            before, current = current, fma(RISE[degree] * place, current, -FALL[degree] * before)
        values, is_rough = _integrand(target, climb - earlier, 1.0 / root)
        if is_rough:
            span /= 2
            continue
        values *= span * root * load(_GAUSS_WEIGHTS, 0)
        for degree in range(WIDTH):
            store(sums, degree, fma(values, load(basis, degree), load(sums, degree)))
        if is_last:
            return
        near, span = near + span, min(3 * span, 5 * (near + span))
    store(sums, 0, fill(math.nan))


@inlined
def _summary(first: int, size: int) -> int:
    """The row that describes a block's grid. The spare rows of the next panels hold its masses."""
    return (first + (size - _SMALLEST_BLOCK) // 2) * ROWS + SPARE


@inlined
def _over_block(panels: Floats, row: int, target: Target) -> Lanes:
    rate = 1 / ((target.start - panels[row, _MOMENT]) + target.offset)
    climb, result = (target.gap - panels[row, _LOWEST]) + target.climb, fill(0.0)
    for k in range(_GRID_ROWS):
        climbs = climb - panels[row, _SPACING] * (load(PLACES, 0) + float(k * WIDTH))
        spread = propagator(climbs, fill(math.sqrt(rate)))[0] * load(panels, row + (k + 1) * ROWS)
        result = fma(spread, fma(climbs, target.flux * rate, target.constant), result)
    return result


@borrowing
def _integral(
    panels: Floats, first: int, last: int, target: Target, sums: Floats, basis: Floats
) -> float:
    """Over the panels from `first` up to `last`, in the largest blocks that are old enough."""
    time, gap = target.start + target.offset, target.gap + target.climb
    result, panel = fill(0.0), first
    while panel < last:
        size = panel & -panel if panel else 2**20
        while size >= _SMALLEST_BLOCK and (
            panel + size > last or time < panels[_summary(panel, size), _USABLE]
        ):
            size //= 2
        if size >= _SMALLEST_BLOCK:
            result += _over_block(panels, _summary(panel, size), target)
            panel += size
            continue
        row, panel = panel * ROWS, panel + 1
        start, end = panels[row + TIMES, 0], panels[row + TIMES, -1]
        if not panels[row + DENSITY, 0]:
            continue
        if time - end > 0.3 * (end - start):
            by_root = 1.0 / lanes.sqrt(time - load(panels, row + TIMES))
            values, is_rough = _integrand(target, gap - load(panels, row + GAPS), by_root)
            if not is_rough:
                result = fma(values, load(panels, row + MASSES), result)
                continue
        moments(panels, panel - 1, target, sums, basis)
        for degree in range(WIDTH):
            result = fma(load(sums, degree), panels[row + DENSITY, degree], result)
    return total(result)


@borrowing
def remainder(panels: Floats, count: int, target: Target, sums: Floats, basis: Floats) -> float:
    """The free particle's term, less the integral over the first `count` panels."""
    time, gap = target.start + target.offset, target.gap + target.climb
    free = lane(propagator(fill(gap), fill(1 / math.sqrt(time)))[0], 0)
    captured = _integral(panels, 0, count, target, sums, basis)
    return float(free * (target.flux * gap / time + target.constant) - captured)


@borrowing
def summarise(panels: Floats, count: int, sums: Floats, basis: Floats) -> None:
    """Summarise the blocks that end with panel number `count`, if their gaps fit on a grid."""
    size, end = _SMALLEST_BLOCK, panels[(count - 1) * ROWS + TIMES, -1]
    while count % size == 0:
        first, low, high = count - size, math.inf, -math.inf
        for row in range(first * ROWS, count * ROWS, ROWS):
            if panels[row + DENSITY, 0]:
                low = min(low, lanes.lowest(load(panels, row + GAPS)))
                high = max(high, lanes.highest(load(panels, row + GAPS)))
        # With these proportions, the grid's spacing and its ends each lose less than 1e-13.
        duration, row = end - panels[first * ROWS + TIMES, 0], _summary(first, size)
        moment, spacing = end + duration / 2, 0.55 * math.sqrt(duration)
        if 0 <= high - low < 12 * spacing:
            lowest = (low + high - (_GRID_ROWS * WIDTH - 1) * spacing) / 2
            for k in range(_GRID_ROWS * WIDTH):
                target = Target(moment, 0.0, lowest, k * spacing, 0.0, spacing, math.inf)
                mass = _integral(panels, first, count, target, sums, basis)
                panels[row + (k // WIDTH + 1) * ROWS, k % WIDTH] = mass
            panels[row, _USABLE], panels[row, _MOMENT] = end + duration, moment
            panels[row, _LOWEST], panels[row, _SPACING] = lowest, spacing
        size *= 2


@kernel
def surviving(panels: Floats, count: int, time: float, gap: float, distances: Floats) -> Floats:
    """Equation 5.21, at distances from the threat. `count` panels begin before the time."""
    sums, basis = np.empty((WIDTH, WIDTH)), np.empty((WIDTH, WIDTH))
    densities = np.zeros(len(distances))
    for k in range(len(distances)):
        if distances[k] > 0:
            nearest = max(distances[k] / 16, 1e-14 * math.sqrt(time))
            target = Target(time, 0.0, gap, -distances[k], 0.0, 1.0, nearest)
            densities[k] = remainder(panels, count, target, sums, basis)
    return densities
