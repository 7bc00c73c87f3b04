"""How far a walk must look ahead to find a maze's exit (§3.1.1)."""

import math
from typing import Any, NamedTuple

import numpy as np

from hpcswarm.futures import paths
from hpcswarm.futures.mazes import drawn, maze
from hpcswarm.futures.parameters import Maze
from hpcswarm.futures.sums import Links, add_neighbours, arranged
from hpcswarm.futures.walks import follows
from hpcswarm.futures.ways import least_horizon
from hpcswarm.numerics.arrays import Array, Integers
from hpcswarm.numerics.compiler import compiled, kernel


class Solution(NamedTuple):
    """The least horizon whose walk reaches the exit, or NaN, and the steps of the way there."""

    horizon: float
    length: int
    solved: bool


def solve_maze(**settings: Any) -> Solution:
    """Try each horizon in turn on `maze(**settings)`. A longer one may fail again."""
    plan = Maze(**settings)
    parents, starts, targets = drawn(plan, seed := plan.chosen_seed())
    way, most = _way_out(parents), plan.last_horizon
    if plan.measure == "paths":
        plain = paths.steps_within(paths.RANGE_BITS - 1, starts)
        horizon = _solve_by_sums(arranged(starts, targets), 1.0, way, most, plain)
    elif plan.measure == "path-entropy":
        horizon = _solve_by_sums(paths.for_entropy(arranged(starts, targets)), 0.0, way, most, most)
    elif plan.measure == "end-states":
        horizon = _solve_by_ends(starts, targets, way, most)
    else:
        horizon = least_horizon(maze(**settings | {"seed": seed}), way, plan.measure, most)
    return Solution(horizon, len(way) - 1, not math.isnan(horizon))


@kernel
def _way_out(parents: Integers) -> Integers:
    way, length = np.zeros(len(parents), np.int64), 1
    while way[length - 1] != len(parents) - 1:
        way[length], length = parents[way[length - 1]], length + 1
    return way[:length]


@kernel
def _solve_by_sums(links: Links, first: float, way: Integers, most: int, plain: int) -> float:
    """From the height `first` at horizon 0. The sums cannot overflow within `plain` steps."""
    count, walk = len(links.starts) - 1, np.empty_like(way)
    counts, sums, logs = np.full(count, first), np.empty(count), np.zeros(count)
    powers, new_powers = np.zeros(count, np.int32), np.zeros(count, np.int32)
    for horizon in range(1, most + 1):
        if horizon <= plain:
            add_neighbours(links, counts, sums)
        else:
            paths.add_neighbours_widely(links, counts, powers, sums, new_powers)
            for node in range(way[-1] + 1):
                logs[node] = paths.log_count(sums[node], new_powers[node])
        counts, sums, powers, new_powers = sums, counts, new_powers, powers
        if follows(links.starts, links.targets, counts if horizon <= plain else logs, way, walk):
            return horizon
    return math.nan


@kernel
def _solve_by_ends(starts: Array, targets: Array, way: Integers, most: int) -> float:
    """A node that is reached in t steps is reached in t + 2 too, so first arrivals tell all.

    Those of walks that pass the gate are the exit's own, delayed by the distance to the exit.
    """
    count, cells, last = len(starts) - 1, way[-1] + 1, len(way) - 1
    outside = _arrivals(starts, targets, way[-1], count, most)
    inside = _arrivals(starts, targets, way[-1], cells, most)
    settled = 0
    while settled < most and outside[settled]:
        settled += 1
    # Beyond this, the counts only alternate.
    most = min(most, settled + len(way) + 2)
    # Only the way and its neighbours matter.
    nodes, delays = np.empty(4 * len(way), np.int64), np.empty(4 * len(way), np.int64)
    nodes[0], delays[0], needed = 0, last, 1
    for k in range(last):
        for node in targets[starts[way[k]] : starts[way[k] + 1]]:
            if not k or node != way[k - 1]:
                nodes[needed] = node
                delays[needed], needed = last - k + (-1 if node == way[k + 1] else 1), needed + 1
    ends = np.empty((needed, most + 1), np.int32)
    for k in range(needed):
        own = _arrivals(starts, targets, nodes[k], cells, most)
        for steps in range(delays[k], most + 1):
            own[steps] += outside[steps - delays[k]] - inside[steps - delays[k]]
        for steps in range(most + 1):
            ends[k, steps] = own[steps] + (ends[k, steps - 2] if steps >= 2 else 0)
    heights, walk = np.zeros(count), np.empty_like(way)
    for horizon in range(1, most + 1):
        for k in range(needed):
            heights[nodes[k]] = ends[k, horizon]
        if follows(starts, targets, heights, way, walk):
            return horizon
    return math.nan


@compiled
def _arrivals(starts: Array, targets: Array, source: int, count: int, most: int) -> Array:
    """Per number of steps, the nodes below `count` that no fewer steps of its parity reach."""
    arrivals, queue = np.zeros(most + 1, np.int32), np.empty(2 * count + 1, np.uint32)
    # Nodes beyond `count` are one node, which is seen already.
    seen = np.zeros((2, count + 1), np.bool_)
    queue[0], seen[0, source], seen[0, count], seen[1, count] = source, True, True, True
    head, tail = 0, 1
    for steps in range(most + 1):
        if head == tail:
            break
        arrivals[steps], level, head = tail - head, queue[head:tail], tail
        known = seen[(steps + 1) % 2]
        for node in level:
            for edge in range(np.uint64(starts[node]), np.uint64(starts[node + 1])):
                queue[tail] = other = np.uint64(min(targets[edge], count))
                tail += not known[other]
                known[other] = True
    return arrivals
