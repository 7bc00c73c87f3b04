"""Drifts as series whose energy is the sum of their squared coefficients. Here D = T = 1.

Time is t = a·(exp(L·ξ·(2 − ξ)) − 1) for ξ from 0 to 1: logarithmic after the onset a, and with
1 − ξ ∝ √(1 − t) at the end, where the best drift falls like that root. The terms are
(1 − ξ)·p(ξ)/√(t + a), with Jacobi's polynomials p for the weight (1 − ξ)³.
"""

import math
from typing import NamedTuple

import numpy as np

from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.elementary import logs
from hpcswarm.numerics.lanes import fill, lane
from hpcswarm.numerics.transcendental import exp
from hpcswarm.threat.legendre import gauss

_NODES, _WEIGHTS = gauss(5)[:2]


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
        speeds = _terms(rests, shifted, self.span, terms)
        inner = (rests[1:] + (_NODES[:, None] + 1) / (2 * intervals)).ravel()
        within = self._shifted(inner)
        weights = np.repeat(_WEIGHTS, intervals) * self.span * inner * within / intervals
        parts = (_terms(inner, within, self.span, terms) * weights).reshape(terms, -1, intervals)
        climbs = np.zeros_like(speeds)
        climbs[:, 1:] = parts.sum(axis=1).cumsum(axis=1)
        steps = 2 * self.span * rests * shifted / intervals
        return Mesh(shifted - self.onset, steps, speeds, climbs)

    def drift(self, coefficients: Floats, times: Floats) -> Floats:
        """A series at a row of times."""
        shifted = times + self.onset
        rests = np.sqrt(logs((1 + self.onset) / shifted).clip(0) / self.span)
        terms = _terms(rests, shifted, self.span, len(coefficients))
        return np.asarray((terms * coefficients[:, None]).sum(axis=0))

    def _shifted(self, rests: Floats) -> Floats:
        """t + a, from 1 − ξ."""
        return self.onset * _exps(self.span * (1 - rests * rests))


@kernel
def _terms(rests: Floats, shifted: Floats, span: float, count: int) -> Floats:
    """(term, node), from 1 − ξ and t + a."""
    terms = np.empty((count, len(rests)))
    before, current = np.zeros(len(rests)), np.empty(len(rests))
    for k in range(len(rests)):
        current[k] = rests[k] / math.sqrt(shifted[k])
    for n in range(1, count + 1):
        norm, scale = math.sqrt((n + 1) / span), 2 * n * (n + 3) * (2 * n + 1)
        gain, fall = (2 * n + 2) / scale, 2 * (n + 2) * (n - 1) * (2 * n + 3) / scale
        for k in range(len(rests)):
            terms[n - 1, k] = current[k] * norm
            rise = gain * ((2 * n + 3) * (2 * n + 1) * (1 - 2 * rests[k]) + 9)
            before[k], current[k] = current[k], rise * current[k] - fall * before[k]
    return terms
