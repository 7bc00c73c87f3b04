"""A user's function as pieces, with a search for brief pulses that the pieces' own nodes miss.

The probes lie on either side of the function's landmarks, and just after round times, since that
is where people begin or centre their pulses. A pulse at either is found however brief it is.
"""

import functools
import math
from collections.abc import Callable

import numpy as np

from hpcswarm.numerics.arrays import Flags, Floats
from hpcswarm.numerics.compiler import kernel
from hpcswarm.numerics.lanes import WIDTH, any_lane, fill, fma, lane, load
from hpcswarm.threat.legendre import FALL, RISE
from hpcswarm.threat.pieces import Pieces, fit

_FEWEST, _USUAL, _MOST = 2000, 50_000, 500_000
_JUST = 2.0**-48
_BATCH = 12_000
"""A function's temporary arrays of this length stay in the cache."""


def probed_fit(
    function: Callable[[Floats], Floats],
    landmarks: Floats,
    edges: Floats,
    allowed: float,
    tolerance: float,
    *,
    integrand: bool,
) -> Pieces:
    """`fit`, begun again with an edge at each probe that disagrees with it."""
    duration = float(edges[-1])
    count = _FEWEST if tolerance >= 1e-5 else _USUAL if tolerance > 1e-7 else _MOST
    pieces = fit(function, edges, allowed, integrand=integrand)
    slack = allowed / duration if integrand else allowed
    while True:
        batches = [*_probes(duration, count), *_around(landmarks)]
        missed = np.concatenate([t[_missed(*pieces, t, function(t), slack)] for t in batches])
        if len(missed):
            pieces = fit(function, np.union1d(pieces.edges, missed), allowed, integrand=integrand)
        if not len(missed) or count == _MOST:
            return pieces
        # Where there is one pulse there may be others.
        count = _MOST


def _around(landmarks: Floats) -> list[Floats]:
    """A batch of times before, after and between any landmarks, which fills a vector."""
    if not len(landmarks):
        return []
    sides = landmarks * (1 - _JUST), landmarks * (1 + _JUST)
    times = np.concatenate([*sides, (sides[1][:-1] + sides[1][1:]) / 2])
    return [np.sort(times).repeat(math.ceil(WIDTH / len(times)))]


@functools.lru_cache(maxsize=4)
def _probes(duration: float, count: int) -> list[Floats]:
    """Batches of rising times, at most duration/count apart, and closer at early times."""
    exponent = math.floor(math.log10(duration / count) + 1e-9)
    steps = (float(f"{digit}e{exponent}") for digit in (5, 2, 1))
    step = next(step for step in steps if step * count <= duration * (1 + 1e-8))
    early = [np.arange(1, 100) * float(f"1e{exponent - k}") for k in range(6)]
    times = np.concatenate([*early, np.arange(1, duration / step) * step])
    # Of two times that differ by rounding alone, one will do.
    times = np.sort(times[times < duration * (1 - 1e-12)]) * (1 + _JUST)
    times = times[np.diff(times, prepend=0) > 1e-9 * times]
    return np.array_split(times, math.ceil(len(times) / _BATCH))


@kernel
def _missed(
    edges: Floats, coefficients: Floats, errors: Floats, times: Floats, values: Floats, slack: float
) -> Flags:
    """Where the values at rising times are farther from the pieces than their errors explain."""
    missed, first = np.zeros(len(times), np.bool_), 0
    for piece in range(len(errors)):
        start, end = edges[piece], edges[piece + 1]
        size = abs(coefficients[piece, 0]) + abs(coefficients[piece, 1]) * end / (end - start)
        limit = slack + 8 * errors[piece] + 1e-13 * size
        while first < len(times) and times[first] < end:
            at = min(first, len(times) - WIDTH)
            place = (load(times, at) - start) * (2 / (end - start)) - 1.0
            total = later = fill(0.0)
            for n in range(coefficients.shape[1] - 1, -1, -1):
                rest = fma(later, -FALL[n + 1], coefficients[piece, n])
                total, later = fma(RISE[n] * place, total, rest), total
            apart = abs(total - load(values, at))
            if times[at + WIDTH - 1] < end and not any_lane(apart > limit):
                first = at + WIDTH
            while first < at + WIDTH and times[first] < end:
                missed[first] = lane(apart, first - at) > limit
                first += 1
    return missed
