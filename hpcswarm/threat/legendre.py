"""Quadrature rules and Legendre series on [-1, 1], with the same bits on every CPU."""

from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.compiler import borrowing


class Rule(NamedTuple):
    """Nodes, and what turns a function's values there into other things.

    Attributes:
        weights: These give its integral.
        basis: (node, degree), the Legendre polynomials.
        expansion: (node, degree), each value's part in each Legendre coefficient.
    """

    nodes: Floats
    weights: Floats
    basis: Floats
    expansion: Floats


def _roots(series: Floats) -> Floats:
    # LAPACK's last digits vary, so it only gives Newton's method a start.
    roots, slope = legendre.legroots(series).real.round(4), legendre.legder(series)
    for _ in range(4):
        roots = roots - legendre.legval(roots, series) / legendre.legval(roots, slope)
    return np.asarray(roots, np.float64)


def _rule(nodes: Floats, weights: Floats) -> Rule:
    basis = np.ascontiguousarray(legendre.legvander(nodes, len(nodes) - 1), np.float64)
    weighted = basis * weights[:, None]
    return Rule(nodes, weights, basis, weighted / (weighted * basis).sum(axis=0))


def gauss(count: int) -> Rule:
    """The rule that is exact to degree 2·count − 1."""
    series = np.eye(count + 1)[-1]
    nodes = _roots(series)
    slopes = legendre.legval(nodes, legendre.legder(series))
    return _rule(nodes, 2 / ((1 - nodes * nodes) * slopes * slopes))


def lobatto(count: int) -> Rule:
    """The rule that has a node at each end, and is exact to degree 2·count − 3."""
    series = np.eye(count)[-1]
    nodes = np.r_[-1, _roots(np.asarray(legendre.legder(series), np.float64)), 1]
    values = legendre.legval(nodes, series)
    return _rule(nodes, 2 / (count * (count - 1) * values * values))


# P(n + 1) = RISE[n]·x·P(n) − FALL[n]·P(n − 1)
RISE, FALL = (2 * np.arange(32) + 1) / np.arange(1, 33), np.arange(32) / np.arange(1, 33)


@borrowing
def series_at(coefficients: Floats, row: int, x: float) -> float:
    """The sum of one row's series, by Clenshaw's recurrence."""
    total = later = 0.0
    for n in range(coefficients.shape[1] - 1, -1, -1):
        total, later = coefficients[row, n] - FALL[n + 1] * later + RISE[n] * x * total, total
    return total
