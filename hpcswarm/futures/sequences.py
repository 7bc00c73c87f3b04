"""Empowerment: the capacity of the channel from n actions to the state after them (eq. 2.5)."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from hpcswarm.errors import InputError
from hpcswarm.futures.actions import Transitions, as_transitions, over_actions
from hpcswarm.futures.channels import BIT, solved
from hpcswarm.futures.graphs import Node, numbered
from hpcswarm.futures.landscapes import landscape
from hpcswarm.futures.parameters import Foresight, Precision
from hpcswarm.numerics.arrays import Array, Floats, Integers
from hpcswarm.numerics.elementary import logs
from hpcswarm.parallel.team import Comm, team_of

MOST_ENTRIES = 10**7
"""The limit on sequences whose outcomes differ, times actions, times the states that they reach."""


class Empowerment(NamedTuple):
    """The empowerment of one state.

    Attributes:
        bits, gap: It lies between `bits` and `bits + gap`.
        sequences: (sequences, horizon), the actions' names. Of those with one outcome, one is kept.
        chances: The distribution over those that attains it.
    """

    bits: float
    gap: float
    sequences: Array
    chances: Floats


def empowerment(
    table: Any, state: Node, horizon: int = 1, *, sensors: ArrayLike | None = None, **precision: Any
) -> Empowerment:
    """How many bits a sequence of actions, chosen in advance, can put into the later state.

    Args:
        table: `Transitions`, an array for them, or a `Graph`.
        state: Where the agent is.
        horizon: Actions in a sequence.
        sensors: What the agent reads in each state; by default it can tell all apart.
        **precision: The fields of `Precision`.
    """
    world = as_transitions(table)
    start, readings = world.graph.index(state), _readings(world, sensors)
    return _of_state(start, world, _checked(horizon), readings, Precision(**precision))


def empowerments(
    table: Any,
    horizon: int = 1,
    *,
    sensors: ArrayLike | None = None,
    comm: Comm = None,
    threads: int | None = None,
    **precision: Any,
) -> Floats:
    """The `empowerment` of every state in bits, which `climb` can follow."""
    with team_of(comm, threads) as team:

        def plan() -> Floats:
            world, limits, steps = as_transitions(table), Precision(**precision), _checked(horizon)
            states = len(world.graph)
            if sensors is None and world.is_certain:
                # Without noise, it is the logarithm of the number of end states (eq. 2.8).
                ends = landscape(over_actions(world.blind), "end-states", steps, comm=team)
                return logs(ends.heights) / BIT
            return team.map(_of_states, states, world, steps, _readings(world, sensors), limits)

        return team.lead(plan)


def _checked(horizon: int) -> int:
    return Foresight(horizon=horizon).horizon


def _readings(world: Transitions, sensors: ArrayLike | None) -> Integers | None:
    if sensors is not None and np.shape(sensors) != (len(world.graph),):
        raise InputError(f"sensors: give one reading for each of the {len(world.graph)} states")
    return None if sensors is None else numbered(np.asarray(sensors))[1]


def _of_states(states: Integers, *arguments: Any) -> Floats:
    return np.array([_of_state(state, *arguments).bits for state in states])


def _of_state(
    start: int, world: Transitions, horizon: int, readings: Integers | None, limits: Precision
) -> Empowerment:
    if world.is_certain:
        return _by_counting(start, world, horizon, readings)
    count = len(world.actions)
    states, outcomes, sequences = np.array([start]), np.ones((1, 1)), np.empty((1, 0), np.int32)
    for step in range(horizon):
        rows = world.blind[(count * states[:, None] + np.arange(count)).ravel()]
        before, (states, columns) = len(states), np.unique(rows.indices, return_inverse=True)
        if len(outcomes) * count * len(states) > MOST_ENTRIES:
            raise InputError(
                f"horizon = {horizon}: state {world.graph.label(start)} has too many sequences "
                f"with different outcomes; the most that can be had is {step}"
            )
        # A row for each state, with the outcomes of all actions side by side.
        columns += len(states) * np.repeat(np.arange(rows.shape[0]) % count, np.diff(rows.indptr))
        shape = count * len(states), before
        onwards = sparse.csc_array((rows.data, columns, rows.indptr[::count].copy()), shape)
        outcomes = (onwards @ outcomes.T).T.reshape(-1, len(states))
        # Rows that differ by rounding alone are one.
        rounded = np.rint(np.ascontiguousarray(outcomes) * 2.0**48)
        kept = _firsts(rounded.view(f"V{8 * len(states)}"))
        outcomes, sequences = outcomes[kept], np.c_[sequences[kept // count], kept % count]
    if readings is not None:
        seen = np.unique(readings[states], return_inverse=True)[1]
        merged = np.zeros((len(outcomes), seen.max() + 1))
        np.add.at(merged.T, seen, outcomes.T)
        outcomes = merged
    found = solved(sparse.csr_array(outcomes), limits)
    return Empowerment(found.bits, found.gap, world.actions[sequences], found.inputs)


def _by_counting(
    start: int, world: Transitions, horizon: int, readings: Integers | None
) -> Empowerment:
    """Without noise, one sequence for each reading is best, and all are equally likely."""
    count, nexts = len(world.actions), world.blind.indices.reshape(world.offered.shape)
    states, history = np.array([start]), []
    for _ in range(horizon):
        reached = nexts[states].ravel()
        history.append(_firsts(reached))
        states = reached[history[-1]]
    rows = _firsts(states if readings is None else readings[states])
    sequences = np.empty((len(rows), horizon), np.int32)
    for step in reversed(range(horizon)):
        rows, sequences[:, step] = np.divmod(history[step][rows], count)
    bits = float(logs(np.array([len(rows)], np.float64))[0] / BIT)
    return Empowerment(bits, 0.0, world.actions[sequences], np.full(len(rows), 1 / len(rows)))


def _firsts(values: Array) -> Integers:
    """Where each value first occurs, in order."""
    return np.sort(np.unique(values, return_index=True)[1])
