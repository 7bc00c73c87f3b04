"""Sampled actions, each followed by random roll-outs (Charlesworth 2019, §4.7.1)."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from hpcswarm.errors import InputError
from hpcswarm.flock.futures import Graph
from hpcswarm.numerics.arrays import Complexes, Floats, Integers
from hpcswarm.numerics.compiler import borrowing, kernel
from hpcswarm.numerics.elementary import direction
from hpcswarm.numerics.keyed import Purpose, absorb, key

if TYPE_CHECKING:
    from hpcswarm.flock.rules import Rules


def sampled_moves(rules: Rules, agents: ArrayLike, seed: int, step: int) -> Floats:
    """The turn in radians and the distance of these agents' first moves: (agents, samples, 2)."""
    if rules.actions != "sampled":
        raise InputError(f"actions = {rules.actions}: these are not sampled; see the flock's moves")
    indices = np.array(agents, np.int64, ndmin=1)
    return _draw(indices, 0, rules.samples, 1, 1, _ranges(rules), seed, step)[:, :, 0, 0]


def roll_outs(rules: Rules, agents: Integers, samples: range, seed: int, step: int) -> Floats:
    """Turns and distances, of shape (len(agents), len(samples), roll-outs, horizon, 2)."""
    shape = len(samples), rules.roll_outs, rules.horizon
    return _draw(agents, samples.start, *shape, _ranges(rules), seed, step)


def _ranges(rules: Rules) -> tuple[float, float, float]:
    return math.radians(rules.turn), float(rules.speed), float(rules.speed_change)


@kernel
def _draw(
    agents: Integers,
    first: int,
    samples: int,
    chains: int,
    horizon: int,
    ranges: tuple[float, float, float],
    seed: int,
    step: int,
) -> Floats:
    turn, speed, change = ranges
    moves = np.empty((len(agents), samples, chains, horizon, 2))
    of_step = absorb(key(seed, Purpose.ROLL_OUT.value), step)
    for row in range(len(agents)):
        for sample in range(samples):
            stream = absorb(absorb(of_step, agents[row]), first + sample)
            for chain in range(chains):
                for depth in range(horizon):
                    # A sample's roll-outs share their first move.
                    word = absorb(stream, chain << 8 | depth if depth else 0)
                    high, low = np.int32(word >> np.uint64(32)) + 0.5, np.int32(word) + 0.5
                    moves[row, sample, chain, depth, 0] = turn * (high / 2**31)
                    moves[row, sample, chain, depth, 1] = speed + change * (low / 2**31)
    return moves


def chain_graphs(moves: Floats, radius: float) -> tuple[Graph, Integers]:
    """Roll-outs as one graph per agent, end to end, and the first move of each root."""
    agents, samples, each, horizon, _ = moves.shape
    positions, headings, children = _chain(moves.reshape(agents, -1, horizon, 2), 1 / radius)
    levels = np.arange(horizon + 2) * samples * each
    graphs = Graph(positions, headings, np.zeros(len(headings)), levels, children)
    return graphs, np.repeat(np.arange(samples), each)[:, None].copy()


@kernel
def _chain(moves: Floats, per_length: float) -> tuple[Complexes, Floats, Integers]:
    agents, chains, horizon, _ = moves.shape
    positions = np.zeros(agents * (horizon + 1) * chains, np.complex128)
    headings = np.zeros(len(positions))
    children = np.empty((agents * horizon * chains, 1), np.uint32)
    ends, places = np.empty(chains, np.complex128), np.empty(chains, np.uint32)
    parents, turned = np.empty(chains, np.uint32), np.empty(chains)
    sizes = np.empty(chains + 2, np.uint32)
    for agent in range(agents):
        first_pose, first_edge = agent * (horizon + 1) * chains, agent * horizon * chains
        for chain in range(chains):
            parents[chain], ends[chain], turned[chain] = chain, 0, 0
        for depth in range(horizon):
            for chain in range(chains):
                turned[chain] += moves[agent, chain, depth, 0]
                distance = moves[agent, chain, depth, 1] * per_length
                ends[chain] += distance * direction(turned[chain])
            _rank_across(ends, sizes, places)
            for chain in range(chains):
                pose = (depth + 1) * chains + places[chain]
                positions[first_pose + pose] = ends[chain]
                headings[first_pose + pose] = turned[chain]
                children[first_edge + parents[chain], 0] = parents[chain] = pose
    return positions, headings, children


@borrowing
def _rank_across(ends: Complexes, sizes: Integers, places: Integers) -> None:
    """Roughly order poses from right to left, where they spread most, so that tiles are small."""
    low, high = np.inf, -np.inf
    for end in ends:
        low, high = min(low, end.imag), max(high, end.imag)
    for strip in range(len(sizes)):
        sizes[strip] = 0
    per_length = len(ends) / (high - low + 1e-100)
    for k in range(len(ends)):
        places[k] = int((ends[k].imag - low) * per_length)
        sizes[places[k] + 1] += 1
    for strip in range(1, len(sizes)):
        sizes[strip] += sizes[strip - 1]
    for k in range(len(ends)):
        strip = places[k]
        places[k] = sizes[strip]
        sizes[strip] += 1
