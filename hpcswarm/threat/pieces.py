"""Functions of time as piecewise polynomials that know their own error."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hpcswarm.numerics.arrays import Flags, Floats
from hpcswarm.numerics.compiler import borrowing, kernel
from hpcswarm.threat.legendre import lobatto, series_at

ROUNDING = 2.0**-52

_NODES, _, _, _EXPANSION = lobatto(9)
_MOST_ADDED, _MOST_ROUNDS = 200_000, 400


class Pieces(NamedTuple):
    """A Legendre series between each pair of edges.

    Attributes:
        edges: (pieces + 1,), rising from 0.
        coefficients: (pieces, degree + 1).
        errors: (pieces,), how far each may be from the function that it stands for.
    """

    edges: Floats
    coefficients: Floats
    errors: Floats

    def at(self, times: Floats) -> Floats:
        """The values, in the shape of `times`."""
        return _values(self.edges, self.coefficients, times.flatten()).reshape(times.shape)

    def error_at(self, times: Floats) -> Floats:
        """The errors, in the shape of `times`."""
        return self.errors[np.searchsorted(self.edges[1:-1], times)]

    def time_of(self, values: Floats) -> Floats:
        """The inverse of a function that rises."""
        return _times(self.edges, self.coefficients, values.flatten()).reshape(values.shape)

    def integral(self, start: float = 0.0) -> "Pieces":
        """`start` plus the integral from 0."""
        return Pieces(self.edges, *_integrated(*self, start))


def fit(
    function: Callable[[Floats], Floats], edges: Floats, allowed: float, *, integrand: bool
) -> Pieces:
    """Split pieces until each is close enough to a function, or can be no closer.

    Args:
        function: It is never called at an edge, where it may jump or be infinite.
        edges: Those to begin with.
        allowed: The error to aim for.
        integrand: Whether that is the error of the integral, and not of the values.
    """
    starts, ends, end = edges[:-1], edges[1:], edges[-1]
    kept, room = [], _MOST_ADDED
    for rounds_left in range(_MOST_ROUNDS, -1, -1):
        values = function(_sampling_times(starts, ends))
        coefficients, errors, rough = _expanded(values, starts, ends, allowed, end * integrand)
        room -= (added := 3 * int(np.count_nonzero(rough)))
        if not added or room < 0 or not rounds_left:
            break
        kept.append((starts[~rough], coefficients[~rough], errors[~rough]))
        cuts = np.linspace(starts[rough], ends[rough], 5, axis=1)
        starts, ends = cuts[:, :-1].flatten(), cuts[:, 1:].flatten()
    if not kept:
        return Pieces(edges, coefficients, errors)
    starts, coefficients, errors = map(
        np.concatenate, zip(*kept, (starts, coefficients, errors), strict=True)
    )
    order = starts.argsort()
    return Pieces(np.append(starts[order], end), coefficients[order], errors[order])


@kernel
def _sampling_times(starts: Floats, ends: Floats) -> Floats:
    count = len(_NODES)
    times = np.empty(len(starts) * count)
    for piece in range(len(starts)):
        start, end = starts[piece], ends[piece]
        for k in range(count):
            times[piece * count + k] = start + (end - start) * (_NODES[k] + 1) / 2
        times[piece * count] = start * (1 + ROUNDING) if start else end / 1024
        times[piece * count + count - 1] = end * (1 - ROUNDING)
    return times


@kernel
def _expanded(
    values: Floats, starts: Floats, ends: Floats, allowed: float, duration: float
) -> tuple[Floats, Floats, Flags]:
    """Coefficients, errors, and which pieces to split. `duration` is 0 but for an integrand."""
    count = len(_NODES)
    coefficients, errors = np.zeros((len(starts), count)), np.empty(len(starts))
    rough = np.empty(len(starts), np.bool_)
    for piece in range(len(starts)):
        first, spread = values[piece * count], 0.0
        for k in range(count):
            rise = values[piece * count + k] - first
            spread = max(spread, abs(rise))
            for degree in range(count):
                coefficients[piece, degree] += rise * _EXPANSION[k, degree]
        coefficients[piece, 0] += first
        errors[piece] = 2 * (abs(coefficients[piece, -1]) + abs(coefficients[piece, -2]))
        width = ends[piece] - starts[piece]
        # What the rounding of a value, and of its time, may cause.
        noise = 8 * ROUNDING * (4 * abs(first) + spread * ends[piece] / width)
        limit = allowed * max(1 / duration, 1e-3 / width) if duration else allowed
        rough[piece] = errors[piece] > max(limit, noise) and width > 2e-14 * ends[piece]
    return coefficients, errors, rough


@kernel
def _integrated(
    edges: Floats, coefficients: Floats, errors: Floats, start: float
) -> tuple[Floats, Floats]:
    pieces, count = coefficients.shape
    integral, bounds = np.zeros((pieces, count + 1)), np.empty(pieces)
    total, lost, bound, largest = start, 0.0, 0.0, abs(start)
    for piece in range(pieces):
        width = edges[piece + 1] - edges[piece]
        for degree in range(count):
            term = coefficients[piece, degree] * width / (4 * degree + 2)
            integral[piece, degree + 1] += term
            integral[piece, max(degree - 1, 0)] += -term if degree else term + total
        # Kahan's sum.
        rise = coefficients[piece, 0] * width - lost
        total, lost = total + rise, ((total + rise) - total) - rise
        bound, largest = bound + errors[piece] * width, max(largest, abs(total))
        bounds[piece] = bound + 2 * ROUNDING * largest
    return integral, bounds


@borrowing
def piece_at(edges: Floats, time: float) -> int:
    """The last piece that begins no later than the time, or else the first."""
    low, high = 0, len(edges) - 1
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if edges[middle] <= time else (low, middle)
    return low


@borrowing
def value_at(edges: Floats, coefficients: Floats, time: float) -> float:
    """The value of pieces at one time."""
    piece = piece_at(edges, time)
    place = (time - edges[piece]) / (edges[piece + 1] - edges[piece])
    return series_at(coefficients, piece, 2 * place - 1)


@kernel
def _values(edges: Floats, coefficients: Floats, times: Floats) -> Floats:
    values = np.empty(len(times))
    for k in range(len(times)):
        values[k] = value_at(edges, coefficients, times[k])
    return values


@kernel
def _times(edges: Floats, coefficients: Floats, values: Floats) -> Floats:
    levels, times = _values(edges, coefficients, edges), np.empty(len(values))
    for k in range(len(values)):
        piece = piece_at(levels, values[k])
        # False position, with the Illinois rule for an end that stays put.
        old, old_miss = -1.0, levels[piece] - values[k]
        new, miss = 1.0, levels[piece + 1] - values[k]
        for _ in range(100):
            if abs(miss) <= ROUNDING * values[k] or miss * math.copysign(1.0, old_miss) > 0:
                break
            place = new - miss * (new - old) / (miss - old_miss)
            if place == new:
                break
            found = series_at(coefficients, piece, place) - values[k]
            old, old_miss = (old, old_miss / 2) if (found > 0) == (miss > 0) else (new, miss)
            new, miss = place, found
        place = (new + 1) / 2 if values[k] > levels[piece] else 0.0
        times[k] = edges[piece] + (edges[piece + 1] - edges[piece]) * place
    return times
