"""Drifts as series whose energy is the sum of their squared coefficients. Here D = T = 1.

Time is t = a·(exp(L·ξ·(2 − ξ)) − 1) for ξ from 0 to 1: logarithmic after the onset a, and with
1 − ξ ∝ √(1 − t) at the end, where the best drift falls like that root. The terms are
(1 − ξ)·p(ξ)/√(t + a), with Jacobi's polynomials p for the weight (1 − ξ)³.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.elementary import log
from hpcswarm.numerics.lanes import fill, lane
from hpcswarm.numerics.transcendental import exp
from hpcswarm.threat.legendre import gauss

_NODES, _WEIGHTS = gauss(5)[:2]


@kernel
def logs(values: Floats) -> Floats:
    """Natural logarithms, with the same bits on every CPU."""
    result = np.empty(len(values))
    for k in range(len(values)):
        result[k] = log(values[k])
    return result


@kernel
def _exps(values: Floats) -> Floats:
    result = np.empty(len(values))
    for k in range(len(values)):
        result[k] = lane(exp(fill(values[k])), 0)
    return result


class Mesh(NamedTuple):
    """Nodes that are even in ξ.

    Attributes:
        times, steps: t, and its derivative by the node's number.
        speeds, climbs: (term, node), each term and its integral from 0.
    """

    times: Floats
    steps: Floats
    speeds: Floats
    climbs: Floats


class Expansion:
    """The terms for one onset a."""

    def __init__(self, onset: float) -> None:
        self.onset, self.span = onset, float(logs(np.array([1 + 1 / onset]))[0])

    def mesh(self, intervals: int, terms: int) -> Mesh:
        """The first terms on a mesh."""
        rests = np.arange(intervals, -1, -1) / intervals
        shifted = self._shifted(rests)
        speeds = np.array([*self._terms(rests, shifted, terms)])
        inner = (rests[1:] + (_NODES[:, None] + 1) / (2 * intervals)).ravel()
        within = self._shifted(inner)
        weights = np.repeat(_WEIGHTS, intervals) * self.span * inner * within / intervals
        climbs = np.zeros_like(speeds)
        for climb, term in zip(climbs, self._terms(inner, within, terms), strict=True):
            climb[1:] = (term * weights).reshape(-1, intervals).sum(axis=0).cumsum()
        steps = 2 * self.span * rests * shifted / intervals
        return Mesh(shifted - self.onset, steps, speeds, climbs)

    def drift(self, coefficients: Floats, times: Floats) -> Floats:
        """A series at a row of times."""
        shifted = times + self.onset
        rests = np.sqrt(logs((1 + self.onset) / shifted).clip(0) / self.span)
        total = np.zeros_like(times)
        for coefficient, term in zip(
            coefficients, self._terms(rests, shifted, len(coefficients)), strict=True
        ):
            total += coefficient * term
        return total

    def _shifted(self, rests: Floats) -> Floats:
        """t + a, from 1 − ξ."""
        return self.onset * _exps(self.span * (1 - rests * rests))

    def _terms(self, rests: Floats, shifted: Floats, count: int) -> Iterator[Floats]:
        place, before, current = 1 - 2 * rests, np.zeros_like(rests), rests / np.sqrt(shifted)
        for n in range(1, count + 1):
            yield current * math.sqrt((n + 1) / self.span)
            scale = 2 * n * (n + 3) * (2 * n + 1)
            rise = (2 * n + 2) / scale * ((2 * n + 3) * (2 * n + 1) * place + 9)
            fall = 2 * (n + 2) * (n - 1) * (2 * n + 3) / scale
            before, current = current, rise * current - fall * before
