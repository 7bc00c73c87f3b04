"""The capacity of a channel, by the Blahut-Arimoto iteration (eq. 2.4).

With q = pW and D_a = Σ_s W(s|a)·ln(W(s|a)/q_s), the capacity lies between Σ p·D and max D for any
p. The iteration adds D to ln p. Nesterov's momentum shortens its slow end, and leaves those bounds.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hpcswarm.errors import InputError
from hpcswarm.futures.graphs import arrays_of, checked_matrix, normalised
from hpcswarm.futures.parameters import Precision
from hpcswarm.futures.paths import row_entropies
from hpcswarm.numerics import lanes
from hpcswarm.numerics.arrays import Floats
from hpcswarm.numerics.compiler import borrowing, kernel
from hpcswarm.numerics.lanes import WIDTH, fill, load, store
from hpcswarm.numerics.transcendental import exp, log
from hpcswarm.parallel.team import Comm, team_of

BIT = 0.6931471805599453
"""In nats."""

ROUNDING = 0.011
"""How far from 1 the sum of chances that were typed, such as 0.33 three times, may lie."""

# No input's weight falls further below the greatest than e to this, so each can soon come back.
_FLOOR = -60.0


class Capacity(NamedTuple):
    """A capacity, and the distribution of inputs that attains it.

    Attributes:
        bits, gap: The capacity lies between `bits` and `bits + gap`.
    """

    bits: float
    gap: float
    inputs: Floats
    iterations: int


def capacity(channel: Any, *, comm: Comm = None, **precision: Any) -> Capacity:
    """The greatest mutual information between a channel's input and its output.

    Args:
        channel: (inputs, outputs), dense or sparse. Each row holds the chances of the outputs.
        comm: As in `hpcswarm.run`. One core does the work.
        **precision: The fields of `Precision`.
    """
    limits, matrix = Precision(**precision), checked_matrix(channel, "a channel")
    for row in off_one(sums := matrix.sum(axis=1))[:1]:
        hint = "" if len(off_one(matrix.sum(axis=0))) else "; its columns do, so transpose it"
        raise InputError(f"row {row + 1} of the channel sums to {sums[row]:g}, not 1{hint}")
    with team_of(comm) as team:
        team.require_memory(0, 16.0 * matrix.shape[0] * (matrix.shape[1] + WIDTH))
    return solved(normalised(matrix), limits)


def off_one(sums: Floats) -> list[int]:
    """The places of the sums that are too far from 1 to be of chances."""
    return np.flatnonzero(abs(sums - 1) > ROUNDING).tolist()


def solved(channel: sparse.csr_array, limits: Precision) -> Capacity:
    """`capacity` of a channel that is known to be sound."""
    count, outputs = channel.shape
    shape = count, -(-outputs // WIDTH) * WIDTH
    rows = sparse.csr_array((channel.data, channel.indices, channel.indptr), shape).toarray()
    entropies = row_entropies(arrays_of(channel)[0], channel.data)
    low, high, inputs, done = _iterate(
        rows, entropies, limits.tolerance * BIT, limits.max_iterations
    )
    bits, gap = max(low / BIT, 0), max(high - low, 0) / BIT
    if high - low > limits.tolerance * BIT:
        raise InputError(
            f"tolerance = {limits.tolerance:g}: after {done} iterations the gap is still "
            f"{gap:.2g} bits; raise the tolerance or max_iterations"
        )
    return Capacity(bits, gap, inputs, done)


@kernel
def _iterate(
    rows: Floats, entropies: Floats, tolerance: float, most: int
) -> tuple[float, float, Floats, int]:
    count, room = len(rows), lanes.padded(len(rows))
    logits, earlier, weights = np.zeros(room), np.zeros(room), np.empty(room)
    gains, outputs = np.empty(count), np.empty(rows.shape[1])
    best, low, high, age, done = np.empty(count), -math.inf, math.inf, 0, 0
    while done < most and high - low > tolerance:
        for first in range(0, room, WIDTH):
            store(weights, first, exp(load(logits, first)))
        total = information = top = slope = 0.0
        for a in range(count):
            total += weights[a]
        for a in range(count):
            weights[a] /= total
        _divergences(rows, entropies, weights, outputs, gains)
        for a in range(count):
            information, top = information + weights[a] * gains[a], max(top, gains[a])
        high = min(high, top)
        if information > low:
            low = information
            for a in range(count):
                best[a] = weights[a]

        for a in range(count):
            gains[a] -= information
            slope += weights[a] * gains[a] * (logits[a] + gains[a] - earlier[a])
        # Momentum that has turned downhill is dropped.
        age, done, top = age + 1 if slope > 0 else 0, done + 1, -math.inf
        momentum = age / (age + 3)
        for a in range(count):
            plain = logits[a] + gains[a]
            logits[a], earlier[a] = plain + momentum * (plain - earlier[a]), plain
            top = max(top, logits[a])
        for a in range(count):
            logits[a], earlier[a] = max(logits[a] - top, _FLOOR), max(earlier[a] - top, _FLOOR)
    return low, high, best, done


@borrowing
def _divergences(
    rows: Floats, entropies: Floats, weights: Floats, outputs: Floats, gains: Floats
) -> None:
    """D of each input. `outputs` is room to work in."""
    for s in range(len(outputs)):
        outputs[s] = 1e-300
    for a in range(len(rows)):
        row, weight = rows[a], weights[a]
        for first in range(0, len(outputs), WIDTH):
            store(outputs, first, load(outputs, first) + weight * load(row, first))
    for first in range(0, len(outputs), WIDTH):
        store(outputs, first, log(load(outputs, first)))
    for a in range(len(rows)):
        row, total = rows[a], fill(0.0)
        for first in range(0, len(outputs), WIDTH):
            total += load(row, first) * load(outputs, first)
        gains[a] = -entropies[a] - lanes.total(total)
