"""A small network that estimates the values of boards (figure 3.10)."""

import itertools
from typing import Any

import numpy as np

from hpcswarm.errors import InputError
from hpcswarm.futures.lava import rules
from hpcswarm.futures.lava.rules import BLOCKS, CELLS, GLOVED, SIDE, random_boards
from hpcswarm.futures.lava.values import TABLE_BYTES, judge_of, values_of
from hpcswarm.futures.parameters import Schooling, Valuation
from hpcswarm.learning import Learner, Network, shuffled
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.numerics.keyed import Purpose, uniforms
from hpcswarm.parallel.team import Comm, Team, team_of
from hpcswarm.parameters import Progress

INPUTS = 3 + 2 * BLOCKS
_HIDDEN, _GLOVED_PART = (32, 32), 0.9
_ORDERS = np.array([*itertools.permutations(range(BLOCKS))])
_PLACES = (np.array([*np.ndindex(SIDE, SIDE)], np.float32)[:, ::-1] - 2.5) / 2
# No user's seed is negative, so no network has been trained on this draw.
_TEST_BOARDS, _TEST_SEED = 10_000, -1


def train(
    *,
    comm: Comm = None,
    threads: int | None = None,
    progress: Progress | None = None,
    **schooling: Any,
) -> Network:
    """Fit sampled values of random boards.

    Args:
        comm, threads, progress: As in `hpcswarm.run`. All sample values, and rank 0 alone trains.
        **schooling: The fields of `Schooling`.
    """
    with team_of(comm, threads) as team:
        return team.lead(lambda: _trained(Schooling(**schooling), team, progress))


def _sampled_values(places: Integers, boards: Integers, plan: Schooling, seed: int) -> Floats:
    """Each rank makes its own tables, which are too large to send."""
    return values_of(places, boards, judge_of(plan, sampled=True), seed)


def _trained(plan: Schooling, team: Team, progress: Progress | None) -> Network:
    team.require_memory(0, TABLE_BYTES + 24 * plan.states, rank_0=60 * plan.states)
    learner = Learner(_HIDDEN, seed=(seed := plan.chosen_seed()), rate=3e-3)
    boards = random_boards(plan.states, _GLOVED_PART, seed)
    targets = team.map(_sampled_values, plan.states, boards, plan, seed)
    mean, spread, done = targets.mean(), targets.std(), 0
    for epoch in range(plan.epochs):
        orders = (len(_ORDERS) * uniforms(seed, Purpose.TRAINING, epoch, plan.states)).astype(int)
        for chunk in shuffled(plan.states, seed, epoch):
            learner.learn(features(boards[chunk], orders[chunk]), (targets[chunk] - mean) / spread)
            if progress:
                progress(done := done + len(chunk), plan.epochs * plan.states)
    weights, biases = zip(*learner.network.layers(), strict=True)
    return Network.of(
        [*weights[:-1], weights[-1] * spread], [*biases[:-1], biases[-1] * spread + mean]
    )


def features(boards: Integers, orders: Integers | int = 0) -> Array:
    """The agent's place, the offsets of the blocks, and whether it has the gloves.

    Training lists the blocks in random `orders`. The network then learns a smoother function, which
    peaks at a shelter. With the nearest block first it fits better, but peaks beside one.
    """
    blocks = rules.layouts()[boards[:, None] % GLOVED // CELLS, _ORDERS[orders]]
    agent = _PLACES[boards % CELLS]
    offsets = (_PLACES[blocks] - agent[:, None]).reshape(len(boards), -1)
    return np.hstack([agent, offsets, boards[:, None] >= GLOVED])


def misfit(network: Network, **valuation: Any) -> float:
    """The root mean square of a network's error against exact values, on random boards."""
    boards = random_boards(_TEST_BOARDS, _GLOVED_PART, _TEST_SEED)
    exact = values_of(np.arange(len(boards)), boards, judge_of(Valuation(**valuation)), 0)
    errors = network(features(boards))[:, 0] - exact
    return float(np.sqrt((errors * errors).mean()))


def require_fit(network: Network) -> None:
    """Refuse a network that was made for something else."""
    if (network.sizes[0], network.sizes[-1]) != (INPUTS, 1):
        raise InputError(
            f"a network with layers of {network.sizes.tolist()}: the lava game's has {INPUTS} "
            "inputs and 1 output; make one with hpcswarm futures train"
        )


def table_of(network: Network) -> Floats:
    """The network's value of every board."""
    return _table(network.sizes.tobytes(), network.values.tobytes())


@rules.shared
def _table(sizes: bytes, values: bytes) -> Floats:
    network = Network(
        np.frombuffer(sizes, np.int64).copy(), np.frombuffer(values, np.float32).copy()
    )
    chunks = np.array_split(np.arange(2 * GLOVED), 256)
    # No value is negative, which leaves such numbers to mark those that are unknown.
    return np.concatenate([network(features(chunk))[:, 0] for chunk in chunks], dtype=float).clip(0)
