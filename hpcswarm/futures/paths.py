"""Path counts and path entropy, by sums over neighbours (eqs. 3.3 and 3.11). Aⁿ is never formed."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from hpcswarm.futures.graphs import Graph, arrays_of, as_graph
from hpcswarm.futures.parameters import Outlook
from hpcswarm.futures.sums import Links, arranged, summed
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.numerics.compiler import borrowing, inlined, kernel
from hpcswarm.numerics.elementary import log, logs
from hpcswarm.parallel.team import Team

RANGE_BITS = 960
"""A count is a float below 2^960, times a power of that. A sum of such floats cannot overflow."""

_RANGE, _LOG_RANGE = 2.0**RANGE_BITS, RANGE_BITS * 0.6931471805599453
# A digit of an exact count, and how far it can grow before a float would round it.
_DIGIT, _SPARE_BITS = 2.0**16, 36


@borrowing
def add_neighbours_widely(
    links: Links, counts: Floats, powers: Integers, sums: Floats, new_powers: Integers
) -> None:
    """`add_neighbours` for counts that each have their own power of the range."""
    for node in range(len(counts)):
        total, top = 0.0, 0
        for edge in range(np.uint64(links.starts[node]), np.uint64(links.starts[node + 1])):
            count, power = counts[links.targets[edge]], powers[links.targets[edge]]
            if power > top:
                total, top = total / _RANGE * (power == top + 1), power
            total += count if power == top else count / _RANGE * (power == top - 1)
        sums[node] = total / _RANGE if total >= _RANGE else total
        new_powers[node] = top + (total >= _RANGE)


@inlined
def log_count(count: float, power: int) -> float:
    """The logarithm of a count with its power of the range."""
    return log(count) + power * _LOG_RANGE if count else -math.inf


def steps_within(bits: int, starts: Array) -> int:
    """How many steps cannot make a count grow by more than so many bits."""
    return bits // max(int(np.diff(starts).max()) - 1, 1).bit_length()


def log_path_counts(graph: Graph, stints: Iterable[int]) -> Floats:
    """The logarithm of the number of paths from each node, with the steps of all the stints."""
    links, counts, shift = arranged(*arrays_of(graph.matrix)), np.ones(len(graph)), 0
    powers: Integers = np.zeros(len(graph), np.int32)

    def room() -> int:
        return steps_within(RANGE_BITS - _bits(counts.max()), links.starts)

    for steps in stints:
        # Plain floats with one exponent for all are fastest, and do until the counts drift apart.
        while steps and not powers.any():
            if room() < steps and counts.any():
                spare = _bits(counts[counts > 0].min()) - 1
                counts, shift = np.ldexp(counts, -spare), shift + spare
            if (plain := min(steps, room())) < 1:
                break
            counts, steps = summed(links, counts, plain), steps - plain
        counts, powers = _summed_widely(links, counts, powers, steps)
    return _log_counts(counts, powers) + shift * (_LOG_RANGE / RANGE_BITS)


def path_counts(graph: Any, horizon: int) -> Array:
    """The number of paths from each node, exactly: an array of Python's integers."""
    graph, horizon = as_graph(graph), Outlook(horizon=horizon).horizon
    links, digits = arranged(*arrays_of(graph.matrix)), [np.ones(len(graph))]
    stride = steps_within(_SPARE_BITS, links.starts)
    Team().require_memory(0, len(graph) * (horizon * _SPARE_BITS / stride + 100))
    for done in range(0, horizon, stride):
        lowest_last, digits, carry = digits[::-1], [], np.zeros(len(graph))
        while lowest_last or carry.any():
            total = carry
            if lowest_last:
                total = total + summed(links, lowest_last.pop(), min(stride, horizon - done))
            carry = np.floor(total / _DIGIT)
            digits.append(total - _DIGIT * carry)
    table = np.stack(digits, axis=1, dtype="<u2", casting="unsafe")
    words = table.view(f"V{2 * len(digits)}").ravel().tolist()
    return np.array([int.from_bytes(word, "little") for word in words], object)


def path_entropy(graph: Graph, stints: Iterable[int]) -> Floats:
    """The entropy of a random walk's paths from each node, in nats. See `log_path_counts`."""
    entropy = np.zeros(len(graph))
    if graph.is_even:
        links = for_entropy(arranged(*arrays_of(graph.matrix)))
        for steps in stints:
            entropy = summed(links, entropy, steps)
        return entropy
    of_one_step = row_entropies(arrays_of(graph.chain)[0], graph.chain.data)
    for steps in stints:
        for _ in range(steps):
            entropy = of_one_step + graph.chain @ entropy
    return entropy


def for_entropy(links: Links) -> Links:
    """Links whose sums add a step to the entropy of a walk that takes all edges alike."""
    degrees = np.arange(len(links.scales), dtype=np.float64).clip(1)
    return links._replace(offsets=logs(degrees), scales=1 / degrees)


@kernel
def row_entropies(starts: Array, chances: Floats) -> Floats:
    """The entropy of each row of a compressed sparse row matrix, in nats."""
    entropies = np.zeros(len(starts) - 1)
    for row in range(len(entropies)):
        for chance in chances[starts[row] : starts[row + 1]]:
            entropies[row] -= chance * log(chance) if chance else 0.0
    return entropies


def _bits(count: float) -> int:
    return math.frexp(count)[1]


@kernel
def _summed_widely(
    links: Links, counts: Floats, powers: Integers, steps: int
) -> tuple[Floats, Integers]:
    sums, new_powers = np.empty_like(counts), np.empty_like(powers)
    for _ in range(steps):
        add_neighbours_widely(links, counts, powers, sums, new_powers)
        counts, sums, powers, new_powers = sums, counts, new_powers, powers
    return counts, powers


@kernel
def _log_counts(counts: Floats, powers: Integers) -> Floats:
    for node in range(len(counts)):
        counts[node] = log_count(counts[node], powers[node])
    return counts
