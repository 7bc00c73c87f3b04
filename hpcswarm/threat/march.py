"""The first-passage density, panel by panel, from the second-kind form of equation 5.23.

    j(t) = φ(m, t)·(m/t − m′) − ∫ j(s) φ(Δ, t − s)·(Δ/(t − s) − m′(t)) ds

On a panel, j and m are polynomials through 16 Lobatto nodes. It is shortened until m is followed
closely, no peak of j can lie between the nodes, and the last terms of j's series are small.
"""

import math

import numpy as np
from numpy.polynomial import legendre

from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.compiler import borrowing, kernel
from hpcswarm.numerics.lanes import WIDTH, fill, fma, lane, load, store, total
from hpcswarm.numerics.transcendental import exp
from hpcswarm.threat.history import (
    CLIMB,
    DENSITY,
    GAPS,
    MASSES,
    PANEL,
    ROWS,
    SPARE,
    TIMES,
    Target,
    moments,
    remainder,
    summarise,
)
from hpcswarm.threat.legendre import series_at
from hpcswarm.threat.pieces import ROUNDING, piece_at, value_at

MANY_PANELS, _MOST_PANELS = 1000, 300_000
SMALLEST = 1e-280
"""A probability below this is known only to be so small."""

_PLACES, _WEIGHTS = (PANEL.nodes + 1) / 2, PANEL.weights / 2
_BASIS, _EXPANSION = PANEL.basis, PANEL.expansion
_SLOPES = np.ascontiguousarray(legendre.legval(PANEL.nodes, legendre.legder(np.eye(WIDTH))).T)


@borrowing
def _gaussian(z: float) -> float:
    return float(lane(exp(fill(-min(z * z, 1000.0))), 0))


@borrowing
def _least_capture(edges: Floats, gaps: Floats) -> float:
    """A particle that is beyond the threat at any one time has been captured."""
    least, time, first = math.inf, edges[-1], series_at(gaps, 0, -1.0)
    for piece in range(len(gaps)):
        least = min(least, series_at(gaps, piece, 1.0) / (2 * math.sqrt(edges[piece + 1])))
    while 3000 * time > first * first > 0:
        time *= 0.7
        least = min(least, value_at(edges, gaps, time) / (2 * math.sqrt(time)))
    return max(_gaussian(max(least, 0.0)) / (2 + 4 * max(least, 0.0)), SMALLEST)


@borrowing
def _lay(panels: Floats, row: int, start: float, end: float, edges: Floats, gaps: Floats) -> None:
    """Begin a panel, with its gaps and no captures."""
    climb = fill(0.0)
    for k in range(WIDTH):
        panels[row + TIMES, k] = end if k == WIDTH - 1 else start + (end - start) * _PLACES[k]
        panels[row + GAPS, k] = value_at(edges, gaps, panels[row + TIMES, k])
        climb = fma(load(_EXPANSION, k), panels[row + GAPS, k] - panels[row + GAPS, 0], climb)
    store(panels, row + CLIMB, climb)
    store(panels, row + DENSITY, fill(0.0))
    store(panels, row + MASSES, fill(0.0))
    store(panels, row + SPARE, fill(math.inf))


@borrowing
def _misfit(
    panels: Floats, row: int, edges: Floats, gaps: Floats, errors: Floats
) -> tuple[float, float, float]:
    """How far the panel's m is from the pieces, the edge where it is farthest, and their error."""
    start, end = panels[row + TIMES, 0], panels[row + TIMES, -1]
    misfit = abs(panels[row + CLIMB, -1]) + abs(panels[row + CLIMB, -2])
    worst, corner, error, piece = 0.0, start, 0.0, piece_at(edges, start)
    while piece < len(gaps) and edges[piece] < end:
        error = max(error, errors[piece])
        for place in (-1.0, 0.0):
            time = edges[piece] + (edges[piece + 1] - edges[piece]) * (place + 1) / 2
            if start < time < end:
                ours = series_at(panels, row + CLIMB, 2 * (time - start) / (end - start) - 1)
                apart = abs(series_at(gaps, piece, place) - panels[row + GAPS, 0] - ours)
                misfit = max(misfit, apart)
                if place and apart > worst:
                    worst, corner = apart, time
        piece += 1
    return misfit, corner, error


@borrowing
def _closest(panels: Floats, row: int) -> tuple[float, float]:
    """A bound below m on the panel, and the largest stride of m from node to node."""
    lowest, longest = math.inf, 0.0
    for k in range(1, WIDTH):
        before, after = panels[row + GAPS, k - 1], panels[row + GAPS, k]
        lowest = min(lowest, min(before, after) - abs(after - before))
        longest = max(longest, abs(after - before))
    return lowest, longest


@borrowing
def _eliminate(matrix: Floats, right: Floats) -> None:
    """Leave the solution in `right`, by Gauss and Jordan's method with pivoting."""
    for column in range(WIDTH):
        best = column
        for k in range(column, WIDTH):
            best = k if abs(matrix[k, column]) > abs(matrix[best, column]) else best
        inverse = 1 / matrix[best, column]
        pivot, value = load(matrix, best) * inverse, right[best] * inverse
        store(matrix, best, load(matrix, column))
        right[best] = right[column]
        for k in range(WIDTH):
            right[k] -= matrix[k, column] * value
            store(matrix, k, fma(pivot, -matrix[k, column], load(matrix, k)))
        store(matrix, column, pivot)
        right[column] = value


@borrowing
def _collocate(
    panels: Floats, panel: int, matrix: Floats, right: Floats, sums: Floats, basis: Floats
) -> None:
    """Find the panel's j: it continues the last panel's, and obeys the equation at other nodes."""
    row = panel * ROWS
    start, first = panels[row + TIMES, 0], panels[row + GAPS, 0]
    width = panels[row + TIMES, -1] - start
    store(matrix, 0, load(_BASIS, 0))
    right[0] = total(load(panels, row - ROWS + DENSITY))
    for k in range(1, WIDTH):
        speed = total(load(_SLOPES, k) * load(panels, row + CLIMB)) * 2 / width
        climb = panels[row + GAPS, k] - first
        target = Target(start, width * _PLACES[k], first, climb, 1.0, -speed, math.inf)
        right[k] = remainder(panels, panel, target, sums, basis)
        moments(panels, panel, target, sums, basis)
        for degree in range(WIDTH):
            matrix[k, degree] = _BASIS[k, degree] + total(load(sums, degree))
    _eliminate(matrix, right)
    store(panels, row + DENSITY, load(right, 0))
    for k in range(WIDTH):
        panels[row + MASSES, k] = width * _WEIGHTS[k] * total(load(_BASIS, k) * load(right, 0))


@borrowing
def _stretch(excess: float) -> float:
    """The factor on a panel's width, from its error over what is allowed. NaN gives the least."""
    factor = 0.8 / math.sqrt(math.sqrt(math.sqrt(excess)))
    return min(factor, 4.0) if factor > 0.1 else 0.1


@kernel
def march(
    edges: Floats, gaps: Floats, errors: Floats, tolerance: float
) -> tuple[Floats, float, float, float]:
    """Solve for the pieces of a gap.

    Returns:
        The panels' rows, the capture probability, its error, and the τ that was reached.
    """
    panels, right = np.empty((32 * ROWS, WIDTH)), np.empty(WIDTH)
    square = (WIDTH, WIDTH)
    matrix, sums, basis = np.empty(square), np.empty(square), np.empty(square)
    finish, scale = edges[-1], _least_capture(edges, gaps)
    count, start, captured, error, swayed = 0, 0.0, 0.0, 0.0, 0.0
    width = series_at(gaps, 0, -1.0) ** 2 / 140
    while start < finish and width > 1e-14 * start + 1e-290:
        # Give up early on input that will use up the panels, or has spoilt the result already.
        is_behind = count > _MOST_PANELS * (0.1 + 0.9 * start / finish)
        if is_behind or (count >= MANY_PANELS and swayed > tolerance):
            break
        row, end = count * ROWS, start + width if start + 1.1 * width < finish else finish
        if row + 2 * ROWS > len(panels):
            panels = _doubled(panels)
        # These shares of the tolerance add up to less than half of it.
        share = scale / (24 * (count + 10))
        width, root = end - start, math.sqrt(end)
        _lay(panels, row, start, end, edges, gaps)
        misfit, corner, doubt = _misfit(panels, row, edges, gaps, errors)
        lowest, stride = _closest(panels, row)
        z = max(lowest - 2 * misfit - doubt, 0.0) / (2 * root)
        # By the reflection principle, the panel captures no more than this.
        at_most = _gaussian(z)
        if at_most <= share * min(tolerance, 1e-9) / 4:
            count, start, error, width = count + 1, end, error + at_most, 2 * width
            summarise(panels, count, sums, basis)
            continue
        if stride > root or end > 16 * start:
            width /= 4
            continue

        noise = ROUNDING * (abs(lowest) + stride * (10 + 10 * end / width))
        # What an error in m does to the probability.
        leverage = (1 + 2 * z) / root * min(at_most / scale, 1.0)
        if misfit > 16 * noise + 2 * doubt and misfit * leverage > tolerance / 8:
            # A panel that ended just short of the finish would be stretched back to it.
            is_inside = start + width / 64 < corner < min(end - width / 64, finish - width / 8)
            width = (corner - start) if is_inside else width / 3
            continue

        _collocate(panels, count, matrix, right, sums, basis)
        mass = right[0] * width
        tail = (abs(right[-1]) + abs(right[-2])) * width
        allowed = tolerance * (share + (mass + scale * width / finish) / 8)
        excess = tail / (allowed + 16 * noise * abs(mass) / math.sqrt(width))
        if not 0 <= excess <= 1:
            width *= _stretch(excess)
            continue
        width *= max(_stretch(excess), 1.1) * min(end / start, 3.0)
        count, start, captured, error = count + 1, end, captured + mass, error + tail
        swayed = max(swayed, (misfit + doubt + noise) * leverage * scale)
        scale = max(scale, captured)
        summarise(panels, count, sums, basis)
        if panels[row + GAPS, -1] + doubt < -13 * root and end < finish:
            # All but 1e-19 of the free particles are beyond the threat, so none survive.
            _lay(panels, row + ROWS, end, finish, edges, gaps)
            count, start = count + 1, finish
    return panels[: count * ROWS], captured, error + swayed + 1e-13 * captured, start


@kernel
def _doubled(panels: Floats) -> Floats:
    larger = np.empty((2 * len(panels), WIDTH))
    for row in range(len(panels)):
        store(larger, row, load(panels, row))
    return larger
